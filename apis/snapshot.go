package apis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/oncemap"
)

// A snapshot is one read of discovery. It fetches each document on first use, and never twice.
// A document that gets 404 has an empty value, not an error.
type snapshot struct {
	ctx  context.Context
	conn *kube.Conn

	groups   oncemap.Map[string, []string]
	versions oncemap.Map[schema.GroupVersion, []Resource]
}

func newSnapshot(ctx context.Context, conn *kube.Conn) *snapshot {
	return &snapshot{ctx: ctx, conn: conn}
}

// group starts fetching a group's versions, the preferred one first.
func (s *snapshot) group(name string) *oncemap.Entry[[]string] {
	return s.groups.Start(name, func() ([]string, error) {
		if name == "" {
			return []string{coreVersion}, nil
		}
		path := "/apis/" + name
		doc, err := kube.Document[metav1.APIGroup](s.ctx, s.conn, path, "")
		if err == nil && doc.Name != name {
			err = kube.ErrMalformed
		}
		return versionsOf(doc), s.translateError(path, err)
	})
}

// version starts fetching a group version's resources.
func (s *snapshot) version(gv schema.GroupVersion) *oncemap.Entry[[]Resource] {
	return s.versions.Start(gv, func() ([]Resource, error) {
		path := kube.VersionPath(gv)
		doc, err := kube.Document[metav1.APIResourceList](s.ctx, s.conn, path, "")
		if err == nil && doc.GroupVersion != gv.String() {
			err = kube.ErrMalformed
		}
		if err != nil {
			return nil, s.translateError(path, err)
		}
		return resourcesOf(gv, doc.APIResources), nil
	})
}

// fetched returns the resources that have been fetched of a group, in any version, with an error if a part is missing.
func (s *snapshot) fetched(group string) (all listing) {
	if entry := s.groups.Entries()[group]; entry != nil {
		_, all.err = entry.Wait()
	}
	for gv, entry := range s.versions.Entries() {
		if gv.Group == group {
			resources, err := entry.Wait()
			all.resources, all.err = append(all.resources, resources...), cmp.Or(all.err, err)
		}
	}
	return all
}

const (
	coreVersion = "v1"
	corePath    = "/api/" + coreVersion
)

// translateError turns a 404 into no error, and makes a 403 name the permission.
func (s *snapshot) translateError(path string, err error) error {
	switch {
	case apierrors.IsNotFound(err) && path != corePath:
		// Every cluster serves core v1. If that is not found either, the 404
		// came from something else, such as a proxy with no route.
		_, err = s.version(schema.GroupVersion{Version: coreVersion}).Wait()
		return err
	case apierrors.IsForbidden(err):
		return forbiddenPath(path, err)
	}
	return err
}

func forbiddenPath(path string, err error) error {
	status := kube.Status(err)
	status.Details = nil
	status.Message = fmt.Sprintf("RBAC forbids discovery: grant get on the non-resource URL %s, as the ClusterRole system:discovery does", path)
	return &apierrors.StatusError{ErrStatus: status}
}

func versionsOf(group metav1.APIGroup) []string {
	var versions []string
	for _, v := range append([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, group.Versions...) {
		if v.Version != "" && !slices.Contains(versions, v.Version) {
			versions = append(versions, v.Version)
		}
	}
	return versions
}

// resourcesOf leaves subresources out: they repeat their parent's kind.
func resourcesOf(gv schema.GroupVersion, listed []metav1.APIResource) []Resource {
	names := map[string]bool{}
	for _, r := range listed {
		names[r.Name] = true
	}
	var resources []Resource
	for _, r := range listed {
		if !strings.Contains(r.Name, "/") {
			resources = append(resources, Resource{
				Group: gv.Group, Version: gv.Version, Kind: r.Kind,
				Plural: r.Name, Singular: r.SingularName, ShortNames: r.ShortNames, Categories: r.Categories,
				Namespaced: r.Namespaced, HasStatus: names[r.Name+"/status"], Listable: slices.Contains(r.Verbs, "list"),
				Terminating: isTerminating(r.Verbs),
			})
		}
	}
	return resources
}
