package observer

import (
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// Goal says what a target's verdicts are about.
type Goal int

const (
	// Healthy judges the object's health.
	Healthy Goal = iota
	// Deleted reports Missing once the object has gone, or another has its name, and NotYet or Terminating until then.
	Deleted
	// Exists reports Untrackable while the object exists.
	Exists
)

// Object is the Target for one named object.
type Object struct {
	// Kind may have no version. If its version is not served, any other will do.
	Kind apis.Kind
	// Resource, if set, spares asking discovery.
	Resource        apis.Resource
	Namespace, Name string
	Goal            Goal
	// Since, if set, is the object as the caller has written or read it. Nothing older counts.
	Since *unstructured.Unstructured
	// Configured means that the caller has just changed an object that existed. A Service is then checked
	// against its pods too: its EndpointSlices may still be for the old selector or port, and do not say so.
	Configured bool
	// Applied, if set, means that Since is the response to the caller's write. The object is Superseded if
	// another of its name replaces it, or a deploy tool changes a field that its Manager has in it.
	Applied *Applied
	// Manifest, if set, is content that the object must have. Until it does, the object is Outdated.
	Manifest *unstructured.Unstructured
	// Settle, if set, replaces the Observer's settle time for the object's own pods.
	Settle health.Settle
	// Peers is how many objects of this kind and namespace the caller expects to observe, if it knows.
	Peers int
}

// Applied describes the caller's write.
type Applied struct {
	// Manager is the field manager of the write.
	Manager string
	// NewGeneration means that it changed the spec of an object that existed.
	NewGeneration bool
	// AnyChanged means that the caller has created or changed some object, this one or another.
	AnyChanged bool
}

// An objectEntry observes an Object, or a member of a Selection.
type objectEntry struct {
	locator
	// status is the last that was reported.
	status Status
	// parent is set for a member of a Selection.
	parent *kindEntry
	peers  int
	// since is judged until the cache has caught up with it.
	since   *unstructured.Unstructured
	sinceAt time.Time

	judge      judge
	write      writeCheck
	match      matchCheck
	deletedJob deletedJob
	recheck    *time.Timer
	stopped    bool
}

func (t Object) start(o *Observer, key int, old root) root {
	e, reused := old.(*objectEntry)
	if !reused {
		o.Remove(key)
		e = newObjectEntry(o, ID{Key: key})
	}
	e.identity, e.kind, e.resource, e.goal = identityOf(t.Kind, t.Namespace, t.Name), t.Kind, t.Resource, t.Goal
	e.since, e.sinceAt, e.status.Last, e.peers = t.Since, time.Now(), t.Since, t.Peers
	e.write, e.match, e.deletedJob = newWriteCheck(t), matchCheck{manifest: t.Manifest}, deletedJob{}
	e.judge.reset(t, e.sinceAt)
	e.enqueue()
	return e
}

func newObjectEntry(o *Observer, id ID) *objectEntry {
	e := &objectEntry{status: Status{ID: id}}
	e.reader = reader{o, e}
	e.judge.reader = e.reader
	return e
}

func (e *objectEntry) objects() []*objectEntry { return []*objectEntry{e} }

func (e *objectEntry) stop() {
	e.stopped = true
	e.recheckAt(time.Time{})
	e.o.diagnoser.forget(e)
	e.enqueue() // A reconcile that reads nothing releases its watches and its probe.
}

func (e *objectEntry) reconcile() {
	defer e.o.probes.releaseUnused(e)
	if e.stopped {
		return
	}
	e.status.Object = nil
	result := e.observe()
	if e.parent != nil && result.State == health.Missing {
		e.parent.removeMember(e)
		return
	}
	if e.o.opts.Mode == Continuous && (result.State == health.Available || result.State == health.Untrackable) {
		switch {
		case e.o.cache.Unanswered():
			result = pendingResult() // No second read follows that could correct it.
		case e.judge.configured:
			e.judge.configured = false
			e.enqueue() // That releases the watch of the pods that the check needed.
		}
	}
	e.recheckAt(result.Recheck)
	result.Recheck = time.Time{}
	e.status.Identity, e.status.Result, e.status.Settled = e.identity, result, e.judge.settle.waited
	e.o.diagnoser.update(e)
	e.o.opts.OnStatus(e.status)
}

// observe returns the Result for what the cache holds. It sets the Object and Last of the status.
func (e *objectEntry) observe() Result {
	resource, result, ok := e.locate()
	if !ok {
		return result
	}
	if resource.Namespaced && e.identity.Namespace == "" {
		return ErrorResult(apierrors.NewBadRequest("a "+resource.Kind+" has a namespace, and none was given"), true)
	}
	query := watchcache.Query{Collection: e.collection(resource), Name: e.identity.Name}
	if e.parent != nil {
		query.Within, query.Selector = e.parent.query, e.parent.selection.Selector
	}
	if e.match.manifest != nil {
		query.MetadataOnly, query.ManagedFields = false, true
	}
	answer := e.o.cache.Read(e, query, e.peers)

	var obj *unstructured.Unstructured
	switch {
	case answer.Err != nil:
		return e.readFailed(answer)
	case e.since != nil && e.mayPredateSince(answer):
		obj = e.since
		e.o.cache.PollNow(query, e.sinceAt)
	case answer.RequestedAt.IsZero():
		return pendingResult()
	case len(answer.Objects) > 0:
		obj, e.since = answer.Objects[0], nil
	}
	e.status.Object = obj

	switch {
	case obj == nil && (e.goal != Healthy || e.status.Last == nil):
		return NotFoundResult()
	case obj == nil:
		result, e.status.Last = e.deletedJob.result(e.reader, query.Collection, e.status.Last, answer.Deleted)
		return result
	case e.goal == Exists:
		return Result{Verdict: health.Verdict{State: health.Untrackable, Reason: health.Exists, Message: "exists"}}
	case e.goal == Deleted:
		return e.deletionResult(obj)
	}

	e.status.Last, e.deletedJob = obj, deletedJob{}
	if result, ok := e.match.check(&e.judge, obj); !ok {
		return result
	}
	changes, ok := e.write.check(&e.locator, query, obj)
	if !ok {
		return changes
	}
	result = e.judge.result(obj, resource)
	result.Warnings = slices.Concat(result.Warnings, changes.Warnings)
	return result
}

// mayPredateSince reports whether the answer may be older than the caller's copy.
func (e *objectEntry) mayPredateSince(answer watchcache.Answer) bool {
	if answer.RequestedAt.After(e.sinceAt) {
		return false
	}
	order, err := resourceversion.CompareResourceVersion(answer.Version, e.since.GetResourceVersion())
	return err != nil || order < 0
}

// deletionResult returns the Result for an object that exists, where the goal is that it be Deleted.
func (e *objectEntry) deletionResult(obj *unstructured.Unstructured) Result {
	if last := e.status.Last; last != nil && last.GetUID() != obj.GetUID() && e.parent == nil {
		return MissingResult(Replaced, "was deleted, and a new object has its name")
	}
	e.status.Last = obj
	if obj.GetDeletionTimestamp() != nil {
		return Result{Verdict: health.Judge(obj, health.Env{})}
	}
	return Result{Verdict: health.Verdict{State: health.NotYet, Reason: StillExists, Message: "still exists"}}
}

// recheckAt replaces the time at which the entry is reconciled even if nothing changes. Zero is never.
func (e *objectEntry) recheckAt(at time.Time) {
	if e.recheck != nil {
		e.recheck.Stop()
		e.recheck = nil
	}
	if !at.IsZero() {
		r := e.reader
		e.recheck = time.AfterFunc(time.Until(at), func() { r.o.post(r.enqueue) })
	}
}
