package applier

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
)

// Release is the owner of a run's objects. With one, the run labels what it writes, writes only
// what it has read, and puts back what was changed by hand. Any field may be empty, as for a hook.
type Release struct {
	// ID is the value of object.ApplySetLabel.
	ID string
	// Inherits are the field managers whose fields are taken over.
	Inherits []string
	// PrunesFirst means that Begin deletes what is Leaving. RunsHooks means that it may create what the objects need.
	PrunesFirst, RunsHooks bool
	// Discovery is what Discover has returned, or any other Tracker.
	Discovery *discovery.Tracker
	// Foreign has the manifests that are not the release's.
	Foreign sets.Set[*unstructured.Unstructured]

	// Leaving returns the objects that the release has, and that are not among these.
	Leaving func(desired sets.Set[object.Ref]) []object.Ref
	// Admit is called, concurrently, with each object that exists. It returns a warning, or an error if the object is another release's.
	Admit func(ctx context.Context, live *unstructured.Unstructured) (warning string, err error)
	// Recorded compares a manifest and its object, which may be nil, with the release's last write of it. It is called concurrently.
	Recorded func(ref object.Ref, manifest, live *unstructured.Unstructured) Match
	// Begin is called between the preflight and the first write.
	Begin func(ctx context.Context, objects []Object) Next
}

// Next is what a run does after Begin.
type Next int

// The next steps.
const (
	Stop Next = iota
	Write
	// ValidateAgain means that the cluster may have changed since the preflight.
	ValidateAgain
)

// Match is how much is as a release has recorded it.
type Match int

// The matches.
const (
	OtherManifest Match = iota
	// SameManifest means that the object has changed, or has gone.
	SameManifest
	// SameObject means that there is no need to send the manifest.
	SameObject
)

// Object is one object of a run.
type Object struct {
	// Planned is the Ref that Begin has had. Ref differs only if a kind that was not served then has no namespace.
	Ref, Planned object.Ref
	// Resource has only a group, a version and a kind, and the name that the input defines, until it is served.
	Resource apis.Resource
	Manifest *unstructured.Unstructured
	// Foreign means that it is not the release's, or that the run creates it without its being in the input.
	Foreign bool

	// Before is the object as it was read, if it exists.
	Before *unstructured.Unstructured
	// Changes means that the run may change it, and Replaces that it may then have another UID.
	Changes, Replaces bool
	// Stored is the object as the run has left it. It is nil unless the server has accepted it.
	Stored *unstructured.Unstructured
	// AsRecorded means that the Release has known it to be unchanged.
	AsRecorded bool
	// Incomplete means that Stored lacks some of the manifest's content, so that later runs have to send it again.
	Incomplete bool
}

func (all nodes) objects() []Object {
	objects := make([]Object, len(all))
	for i, n := range all {
		o := Object{
			Ref: n.Ref, Planned: n.Ref, Resource: n.resource, Manifest: n.Manifest, Foreign: n.foreign, Before: n.check.before,
			Changes: n.changes(), Stored: n.stored, AsRecorded: n.stored != nil && n.stored == n.check.before && n.check.asRecorded, Incomplete: n.outcome.scaledByHand != "",
		}
		o.Ref.Namespace, o.Replaces = n.namespace(), o.Changes && (n.check.state != accepted || n.check.recreates || o.Before == nil)
		if n.stored != nil {
			o.Before = n.before
		}
		if gvk := n.Manifest.GroupVersionKind(); o.Resource.Kind == "" {
			o.Resource = apis.Resource{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind}
			if n.CRD != nil {
				o.Resource.Plural = crd.Read(n.CRD.Manifest).Plural
			}
		}
		objects[i] = o
	}
	return objects
}

// leaving returns nothing for a nil Release.
func (r *Release) leaving(all nodes) []object.Ref {
	if r == nil || r.Leaving == nil {
		return nil
	}
	desired := sets.New[object.Ref]()
	for _, n := range all {
		desired.Insert(n.Ref)
	}
	return r.Leaving(desired)
}

// admit asks the release whether it may write over live, which may be nil.
func (w *writer) admit(live *unstructured.Unstructured) error {
	if w.release == nil || w.release.Admit == nil || live == nil || w.n.foreign {
		return nil
	}
	warning, err := w.release.Admit(w.writeCtx, live)
	if err != nil {
		return applyError{Verdict: failed(OtherRelease, err.Error())}
	}
	if warning != "" && live == w.before {
		w.admission = []string{warning}
	}
	return nil
}

func (w *writer) recorded(live *unstructured.Unstructured) Match {
	if w.release == nil || w.release.Recorded == nil {
		return OtherManifest
	}
	return w.release.Recorded(w.n.Ref, w.n.Manifest, live)
}

// begin reports whether to write.
func (r *run) begin() bool {
	switch {
	case r.release == nil:
		return true
	case r.isAborted():
		return false
	case r.release.Begin == nil:
		return true
	}
	next := r.release.Begin(r.writeCtx, r.nodes.objects())
	if next != ValidateAgain {
		return next == Write
	}
	r.listings, r.hooksHaveRun = newListings(r.nodes), true
	for _, n := range r.nodes {
		n.check, n.read, n.excused = check{}, reading{}, ""
	}
	return r.preflight()
}

// isAsRecorded reports whether the release knows that a write would change nothing.
func (w *writer) isAsRecorded(live *unstructured.Unstructured) bool {
	return live != nil && w.recorded(live) == SameObject &&
		(!w.n.matches(w.opts.Recreate) || !isJob(live, health.Failed))
}

// keepMarks copies into the body what says that live belongs to a release, or a write of the same field manager would remove it.
func (w *writer) keepMarks(live *unstructured.Unstructured) {
	if live == nil {
		return
	}
	keep := func(field, key string) {
		value, marked, _ := unstructured.NestedString(live.Object, "metadata", field, key)
		if _, set, _ := unstructured.NestedFieldNoCopy(w.body.Object, "metadata", field, key); marked && !set {
			_ = unstructured.SetNestedField(w.body.Object, value, "metadata", field, key) // What is no map is for the server to refuse.
		}
	}
	keep("labels", object.ApplySetLabel)
	if w.release != nil && object.HelmRelease(live) != "" {
		keep("labels", object.ManagedByLabel)
		keep("annotations", object.HelmNameAnnotation)
		keep("annotations", object.HelmNamespaceAnnotation)
	}
}
