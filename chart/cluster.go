package chart

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/manifest"
)

// A cluster is what one rendering knows of a cluster.
type cluster struct {
	ctx         context.Context
	conn        *kube.Conn
	kubeVersion common.KubeVersion
	resources   map[schema.GroupVersionKind]apis.Resource
	// unreadable has the group versions whose kinds are not known.
	unreadable map[schema.GroupVersion]error

	// failure is that of a lookup, which Helm would turn into text. secrets are those that lookups have returned.
	failure error
	secrets []*unstructured.Unstructured
}

func readCluster(ctx context.Context, conn *kube.Conn, namespace string) (*cluster, error) {
	c := &cluster{ctx: ctx, conn: conn, resources: map[schema.GroupVersionKind]apis.Resource{}, unreadable: map[schema.GroupVersion]error{}}
	client, err := apis.NewClient(conn.Config(), apis.Options{Namespaces: []string{namespace}})
	if err != nil {
		return nil, err
	}
	var entries []apis.Entry
	var group errgroup.Group
	group.Go(c.readVersion)
	group.Go(func() (err error) {
		entries, err = client.List(ctx)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.State != apis.Present {
			c.unreadable[schema.GroupVersion{Group: e.Kind.Group, Version: e.Kind.Versions[0]}] = e.Err
		}
		for _, version := range e.Versions {
			c.resources[schema.GroupVersionKind{Group: e.Kind.Group, Version: version, Kind: e.Kind.Kind}] = e.Resource
		}
	}
	return c, nil
}

func (c *cluster) readVersion() error {
	client, err := discovery.NewDiscoveryClientForConfig(c.conn.Config())
	if err != nil {
		return err
	}
	version, err := client.ServerVersionWithContext(c.ctx)
	if err == nil {
		c.kubeVersion = common.KubeVersion{Version: version.GitVersion, Major: version.Major, Minor: version.Minor}
	}
	return err
}

// capabilities is Helm's .Capabilities, with a Has that can fail.
type capabilities struct {
	*common.Capabilities
	APIVersions versionSet
}

// A versionSet has each GROUP/VERSION and each GROUP/VERSION/KIND. Templates also range over it, so it has to be a plain list.
type versionSet []string

const (
	// unknownKinds follows a group version in place of its kinds.
	unknownKinds = "/?"
	// unknownText begins the error of Has, which reaches Render only as text.
	unknownText = "it is not known whether the cluster serves "
)

// Has fails instead of saying no to a kind that may be served.
func (v versionSet) Has(apiVersion string) (bool, error) {
	if slices.Contains(v, path.Dir(apiVersion)+unknownKinds) {
		return false, errors.New(unknownText + apiVersion)
	}
	return slices.Contains(v, apiVersion), nil
}

// capabilities counts the chart's own CRDs as served, as they are applied before anything that is rendered.
func (c *cluster) capabilities(crds []manifest.Object) *capabilities {
	var set versionSet
	add := func(gvk schema.GroupVersionKind) {
		set = append(set, gvk.GroupVersion().String(), gvk.GroupVersion().String()+"/"+gvk.Kind)
	}
	for gvk := range c.resources {
		add(gvk)
	}
	for gv := range c.unreadable {
		set = append(set, gv.String(), gv.String()+unknownKinds)
	}
	for _, obj := range crds {
		if d := crd.Read(obj.Unstructured); crd.Is(obj.GroupVersionKind().GroupKind()) {
			for _, version := range d.Served {
				add(d.WithVersion(version))
			}
		}
	}
	slices.Sort(set)
	all := common.DefaultCapabilities.Copy()
	all.KubeVersion = c.kubeVersion
	return &capabilities{Capabilities: all, APIVersions: slices.Compact(set)}
}

// whyUnknown returns an error if a rendering has failed because the cluster could not tell.
func (c *cluster) whyUnknown(renderErr error) error {
	_, asked, found := strings.Cut(renderErr.Error(), unknownText)
	for gv, err := range c.unreadable {
		if found && strings.HasPrefix(asked, gv.String()+"/") {
			return fmt.Errorf("it asks for %s, and the kinds of %s cannot be read: %w", strings.Fields(asked)[0], gv, err)
		}
	}
	return c.failure
}

// lookup is the template function. It returns an empty map only if the server has said that there is no such object or kind.
func (c *cluster) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	found, err := c.read(gvk, namespace, name)
	if err != nil {
		c.failure = fmt.Errorf("it looks up a %s: %w", kind, err)
		return nil, c.failure
	}
	items := make([]any, len(found))
	for i, obj := range found {
		items[i] = obj.Object
		if ssa.IsSecret(obj) {
			c.secrets = append(c.secrets, obj.DeepCopy())
		}
	}
	_, served := c.resources[gvk]
	switch {
	case name == "" && served:
		return map[string]any{"apiVersion": apiVersion, "kind": kind + "List", "metadata": map[string]any{}, "items": items}, nil
	case len(found) == 0:
		return map[string]any{}, nil
	}
	return found[0].Object, nil
}

func (c *cluster) read(gvk schema.GroupVersionKind, namespace, name string) ([]*unstructured.Unstructured, error) {
	resource, served := c.resources[gvk]
	if !served {
		return nil, c.unreadable[gvk.GroupVersion()]
	}
	col := kube.Collection{Resource: gvk.GroupVersion().WithResource(resource.Plural), Kind: gvk.Kind}
	if resource.Namespaced {
		col.Namespace = namespace
	}
	if name == "" {
		objects, _, err := c.conn.List(c.ctx, col, kube.Filter{})
		return objects, err
	}
	if resource.Namespaced && namespace == "" {
		return nil, nil // Helm's request for that finds nothing.
	}
	obj, err := c.conn.Find(c.ctx, col, name)
	if obj == nil {
		return nil, err
	}
	return []*unstructured.Unstructured{obj}, nil
}
