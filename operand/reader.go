package operand

import (
	"cmp"
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/internal/status/observer"
	"github.com/upyet/upyet/route"
)

// A query is a get if it has a name, and otherwise a list.
type query struct {
	kind                    schema.GroupVersionKind
	namespace, name, labels string
	// involved selects the Events about an object.
	involved types.UID
	limit    int
}

type result struct {
	objects []*unstructured.Unstructured
	err     error
}

// A reader serves one Check, and sends no query twice.
type reader struct {
	ctx     context.Context
	client  client.Reader
	results map[query]result
}

// read returns no object, and no error, for a name that does not exist.
func (r *reader) read(q query) ([]*unstructured.Unstructured, error) {
	res, known := r.results[q]
	if !known {
		res.objects, res.err = r.send(q)
		r.results[q] = res
	}
	return res.objects, res.err
}

func (r *reader) send(q query) ([]*unstructured.Unstructured, error) {
	switch {
	case r.client == nil:
		return nil, errors.New("the operand.Checker has no Reader")
	case q.name == "":
		return r.list(q)
	}
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(q.kind)
	err := r.client.Get(r.ctx, client.ObjectKey{Namespace: q.namespace, Name: q.name}, obj)
	switch {
	case kube.ObjectNotFound(err, q.name):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return []*unstructured.Unstructured{obj}, nil
}

func (r *reader) list(q query) ([]*unstructured.Unstructured, error) {
	selector, err := labels.Parse(q.labels)
	if err != nil {
		return nil, err
	}
	opts := &client.ListOptions{Namespace: q.namespace, LabelSelector: selector, Limit: int64(q.limit)}
	if q.involved != "" {
		opts.FieldSelector = fields.OneTermEqualSelector("involvedObject.uid", string(q.involved))
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(q.kind.GroupVersion().WithKind(q.kind.Kind + "List"))
	if err := r.client.List(r.ctx, list, opts); err != nil {
		return nil, err
	}
	objects := make([]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return objects, nil
}

// related is a health.Related for one operand.
type related struct {
	*reader
	// outage is the first read, of outageOf, that failed with other than a 403.
	outage   error
	outageOf string
	// podsErr is why pods could not be read.
	podsErr error
}

func (r *related) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	read := query{kind: q.Kind, namespace: q.Namespace, name: q.Name, labels: kube.Labels(q.Selector)}
	isEvent := object.IsEvent(q.Kind.GroupKind())
	switch {
	case isEvent:
		read.involved = q.Owner
	case q.Kind.Kind == "Pod" && q.Owner != "" && q.Selector == nil:
		read.labels = observer.NotOfWorkloads
	}
	objects, err := r.read(read)
	switch {
	case meta.IsNoMatchError(err):
		return nil, nil
	case err != nil && isEvent:
		return nil, describedError{err}
	case err != nil:
		if q.Kind.Kind == "Pod" {
			r.podsErr = err
		}
		r.recordOutage("its "+q.Kind.Kind+" objects", err)
		return nil, describedError{err}
	}
	if q.Owner == "" || len(objects) == 0 {
		return objects, nil
	}
	return object.New(objects...).Find(q)
}

func (r *related) recordOutage(of string, err error) {
	if r.outage == nil && err != nil && !apierrors.IsForbidden(err) && !meta.IsNoMatchError(err) {
		r.outage, r.outageOf = err, of
	}
}

// readDefinition sets what the conventions need to know of a kind, from discovery's result and from its CRD.
// It returns an error if neither tells whether the kind has a status.
func (r *related) readDefinition(env *health.Env, obj *unstructured.Unstructured, served apis.Result) error {
	gvk := obj.GroupVersionKind()
	name := cmp.Or(served.Resource.Plural, kube.GuessResource(gvk).Resource) + "." + gvk.Group
	found, err := r.read(query{kind: schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}, name: name})
	r.recordOutage("its CRD", err)
	env.NoStatusSubresource = served.State == apis.Present && !served.Resource.HasStatus
	if len(found) > 0 {
		env.CRD, env.NoStatusSubresource = found[0], crd.Read(found[0]).LacksStatus(gvk.Version)
	}
	if served.State == apis.Present || meta.IsNoMatchError(err) {
		return nil
	}
	return err
}

// A routeSource is a route.Source. It may return too much, as route.Judge filters.
type routeSource struct{ *reader }

func (s routeSource) Find(q route.Query) ([]runtime.Object, error) {
	// Older releases of Gateway API serve ReferenceGrants and some routes in no other versions.
	for _, version := range []string{"v1", "v1beta1", "v1alpha2"} {
		found, err := s.read(query{kind: q.Kind.WithVersion(version), namespace: q.Namespace, name: q.Name, labels: q.Labels.String(), limit: q.Limit})
		if meta.IsNoMatchError(err) {
			continue
		}
		if err != nil {
			return nil, describedError{err}
		}
		objects := make([]runtime.Object, len(found))
		for i, obj := range found {
			objects[i] = obj
		}
		return objects, nil
	}
	return nil, route.ErrNotServed
}

// A describedError has a message that is the same each time, and so does not change a status.
type describedError struct{ error }

func (e describedError) Error() string { return health.OneLine(kube.DescribeAny(e.error)) }
func (e describedError) Unwrap() error { return e.error }

func unknown(what string, err error) health.Verdict {
	return health.Verdict{Reason: health.Reason(kube.Classify(err)), Message: "cannot read " + what + ": " + describedError{err}.Error()}
}
