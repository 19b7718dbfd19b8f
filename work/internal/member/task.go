package member

import (
	"context"
	"crypto/sha256"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/follow"
	"github.com/upyet/upyet/work/internal/status"
)

type digest [sha256.Size]byte

// manifestState is what is kept of a manifest from one Reconcile to the next.
type manifestState struct {
	// Its Verdict is set only for a Job that has expired.
	status.Manifest
	// digest is of the manifest and the Work's strategy.
	digest digest
	// resource is empty unless the manifest is usable and its kind is served.
	resource apis.Resource

	watch *follow.Watch
	// fingerprint is of the object as it was last read or written.
	fingerprint follow.Fingerprint
	// uid, created and ownedFields are the object's after the last write.
	uid         types.UID
	created     time.Time
	ownedFields digest

	// blocksPrune means that it is not known which object the manifest is, or whether that is in place.
	blocksPrune bool
	retryAt     time.Time
	backoff     kube.Backoff

	// waitsFor is the ordinal of the manifest that must be available first, if there is one.
	waitsFor *int

	// repairs counts those that followed each other closely, and nextRepair is the earliest time for another.
	repairs    int
	nextRepair time.Time
}

// expired reports whether the manifest is a Job that has finished, and that its TTL has deleted.
func (m *manifestState) expired() bool { return m.Verdict.State != health.Unknown }

// edited reports whether the object has changed since it was last read or written.
func (m *manifestState) edited() bool {
	return m.watch != nil && m.watch.View().Fingerprint != m.fingerprint
}

func (m *manifestState) isDue(now time.Time) bool {
	return m.Reason == "" || m.waitsFor != nil || m.Why.Reason == ownedByOthers ||
		!m.retryAt.IsZero() && !now.Before(m.retryAt) || m.edited() && !now.Before(m.nextRepair)
}

// available reports whether the objects that depend on this one may be written.
func (m *manifestState) available() bool {
	return m.Reason == api.IsApplied && (m.expired() || wait.Options{}.Done(m.watch.View().Verdict.State))
}

// A task is a manifest during one Reconcile.
type task struct {
	manifestState
	// source is nil if the manifest does not decode.
	source *unstructured.Unstructured
	kind   apis.Kind
	due    bool
	// driftedUID is that of the Work's own object, if it was found to have drifted.
	driftedUID types.UID
	// pending is set if the object is to be written.
	pending        *pendingWrite
	startedWatches []*follow.Watch
}

// A pendingWrite is what was read about an object that needs a write.
type pendingWrite struct {
	// live is nil for a create.
	live   *unstructured.Unstructured
	owners owners
}

func (t *task) isPending() bool { return t.pending != nil }

func (t *task) collection() kube.Collection {
	return kube.Collection{Resource: t.resource.GroupVersionResource(), Kind: t.resource.Kind, Namespace: t.ID.Namespace}
}

// body returns the object as it is sent, but for its owner reference.
func (t *task) body() *unstructured.Unstructured {
	body := ssa.Body(t.source, t.ID.Namespace, t.resource.HasStatus)
	ssa.DropClusterLocal(body)
	return body
}

func (t *task) succeed(reason api.Reason, message string, differences []api.Difference) {
	t.Outcome, t.Verdict = status.Outcome{Reason: reason, Why: health.Verdict{Message: message}, Differences: differences}, health.Verdict{}
	t.blocksPrune, t.waitsFor, t.retryAt, t.backoff = false, nil, time.Time{}, kube.Backoff{}
}

func (t *task) fail(e *applyError) {
	t.Outcome, t.Verdict = e.Outcome, health.Verdict{}
	t.blocksPrune, t.waitsFor, t.retryAt = e.blocksPrune, nil, time.Time{}
	if t.resource.Kind == "" {
		t.watch = nil
	}
	if t.source != nil {
		t.Why.Message = ssa.Redact(t.Why.Message, t.body())
	}
	if e.retry != noRetry {
		t.backoff.First, t.backoff.Longest = e.retry.delays()
		t.retryAt = time.Now().Add(t.backoff.Next(e.err))
	}
}

// ensureWatch records the object as it is now, which is nil if there is none,
// and makes sure that it is watched: with verdicts, if it is applied. An action
// means that it has just been changed, so that no earlier verdict counts.
func (r *reconciler) ensureWatch(ctx context.Context, t *task, live *unstructured.Unstructured, action wait.Action) {
	t.fingerprint, t.Generation = r.Objects.Fingerprint(t.resource, live), 0
	if live != nil {
		t.Generation = live.GetGeneration()
	}
	judged := t.Reason == api.IsApplied && live != nil
	if t.watch != nil && t.watch.Judges() == judged && action == "" {
		return
	}
	t.watch = r.Objects.Watch(ctx, r.work.Name, wait.Subject{
		Resource: t.resource, Namespace: t.ID.Namespace, Name: t.ID.Name, Since: live, Action: action, Unjudged: !judged,
	})
	t.startedWatches = append(t.startedWatches, t.watch)
}
