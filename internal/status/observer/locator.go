package observer

import (
	"cmp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// A locator finds out where an entry's kind is served, and completes its Identity.
type locator struct {
	reader
	identity Identity
	kind     apis.Kind
	goal     Goal
	// resource, if set, came from the caller and spares asking discovery.
	resource apis.Resource
}

func identityOf(kind apis.Kind, namespace, name string) Identity {
	if len(kind.Versions) == 0 {
		return Identity{Kind: kind.String(), Namespace: namespace, Name: name}
	}
	return Identity{schema.GroupVersion{Group: kind.Group, Version: kind.Versions[0]}.String(), kind.Kind, namespace, name}
}

// locate returns the resource that serves the kind. If there is none to read, it returns false and the entry's Result.
func (l *locator) locate() (apis.Resource, Result, bool) {
	if l.skipped(l.resource) {
		return apis.Resource{}, SkippedResult(), false
	}
	if l.resource.Kind != "" {
		return l.resource, Result{}, true
	}
	answer := l.discover(l.kind)
	if answer.Reason == apis.VersionNotServed {
		l.kind.Versions = nil // The objects are the same in every version.
		answer = l.discover(l.kind)
	}
	v := answer.Verdict()
	switch {
	case answer.Asked.IsZero():
		return apis.Resource{}, pendingResult(), false
	case answer.State == apis.Absent:
		if l.goal == Deleted {
			v.Warnings = []string{"a misspelled type would look deleted too"}
		}
		return apis.Resource{}, Result{Verdict: v}, false
	case answer.State == apis.Unknown:
		return apis.Resource{}, Result{Verdict: v, Permanent: answer.Hopeless}, false
	}
	r := answer.Resource
	l.identity.APIVersion, l.identity.Kind = r.GroupVersionKind().ToAPIVersionAndKind()
	if !r.Namespaced {
		l.identity.Namespace = ""
	}
	if l.skipped(r) {
		return apis.Resource{}, SkippedResult(), false
	}
	return r, Result{}, true
}

// skipped goes by the kind alone if r is empty.
func (l *locator) skipped(r apis.Resource) bool {
	if l.o.opts.Skip == nil {
		return false
	}
	if r.Kind == "" {
		gvk := schema.FromAPIVersionAndKind(l.identity.APIVersion, l.kind.Kind)
		r = apis.Resource{Group: cmp.Or(gvk.Group, l.kind.Group), Version: gvk.Version, Kind: gvk.Kind}
	}
	return l.o.opts.Skip(r, l.identity.Name)
}

func (l *locator) collection(r apis.Resource) kube.Collection {
	return kube.Collection{
		Resource: r.GroupVersionResource(), Kind: r.Kind, Namespace: l.identity.Namespace,
		MetadataOnly: l.goal == Deleted || l.o.opts.Rules.Method(r.GroupVersionKind().GroupKind()).Data,
	}
}

// readFailed returns Unknown even for a 404: a starting server sends those, so
// only discovery may say that a kind has gone.
func (l *locator) readFailed(answer watchcache.Answer) Result {
	if apierrors.IsNotFound(answer.Err) {
		l.resource = apis.Resource{}
		l.discover(l.kind)
		l.o.tracker.Recheck(l.kind, answer.RequestedAt)
	}
	return ErrorResult(answer.Err, answer.Permanent)
}

// KindOf returns the apis.Kind for a kind whose version may be empty.
func KindOf(gvk schema.GroupVersionKind) apis.Kind {
	kind := apis.Kind{Group: gvk.Group, Kind: gvk.Kind}
	if gvk.Version != "" {
		kind.Versions = []string{gvk.Version}
	}
	return kind
}
