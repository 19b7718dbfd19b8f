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
	"github.com/upyet/upyet/work/internal/diff"
	"github.com/upyet/upyet/work/internal/follow"
	"github.com/upyet/upyet/work/internal/status"
)

type digest [sha256.Size]byte

// An item is what is remembered of a manifest from one pass to the next.
type item struct {
	// Its Verdict is set only for a Job that has completed and gone.
	status.Manifest
	// digest is of the manifest and the Work's strategy.
	digest digest
	// resource is empty unless the manifest is usable and its kind is served.
	resource apis.Resource

	watch *follow.Watch
	// checked is the object as it was last read or written.
	checked follow.Fingerprint
	// uid and created are the object's, and fields a digest of those that the Work owned of it, after the last write.
	uid     types.UID
	created time.Time
	fields  digest

	// blind means that it is not known which object the manifest stands for, or how that is doing.
	blind   bool
	retry   time.Time
	backoff kube.Backoff

	// awaits is the place of the manifest that has to be available first, if there is one.
	awaits *int

	// repairs counts those that followed each other closely, and calm is when the next may be.
	repairs int
	calm    time.Time
}

func (it *item) edited() bool { return it.watch != nil && it.watch.View().Fingerprint != it.checked }

func (it *item) isDue(now time.Time) bool {
	return it.Reason == "" || it.awaits != nil || !it.retry.IsZero() && !now.Before(it.retry) || it.edited() && !now.Before(it.calm)
}

// A task is an item during a pass.
type task struct {
	item
	// source is nil if the manifest does not decode.
	source *unstructured.Unstructured
	kind   apis.Kind
	needs  []ssa.Reference
	due    bool
	// plan is set if the object is to be written.
	plan    *plan
	started []*follow.Watch
}

func (t *task) collection() kube.Collection { return collection(t.resource, t.ID.Namespace) }

func collection(r apis.Resource, namespace string) kube.Collection {
	return kube.Collection{Resource: r.GroupVersionResource(), Kind: r.Kind, Namespace: namespace}
}

func (t *task) body() *unstructured.Unstructured {
	body := ssa.Body(t.source, t.ID.Namespace, t.resource.HasStatus)
	diff.DropLocal(body)
	if t.ID.GroupKind().String() == "ClusterRole.rbac.authorization.k8s.io" && body.Object["aggregationRule"] != nil {
		delete(body.Object, "rules") // A controller fills them in, and that is no drift.
	}
	return body
}

func (t *task) succeed(reason api.Reason, message string, differences []api.Difference) {
	t.Outcome, t.Verdict = status.Outcome{Reason: reason, Why: health.Verdict{Message: message}, Differences: differences}, health.Verdict{}
	t.blind, t.awaits, t.retry, t.backoff = false, nil, time.Time{}, kube.Backoff{}
}

func (t *task) fail(s *setback) {
	t.Outcome, t.Verdict = s.Outcome, health.Verdict{}
	t.blind, t.awaits, t.retry = s.blind, nil, time.Time{}
	if t.resource.Kind == "" {
		t.watch = nil
	}
	if t.source != nil {
		t.Why.Message = ssa.Discreet(t.body(), t.Why.Message)
	}
	if s.pace != never {
		t.backoff.First, t.backoff.Longest = s.pace.steps()
		t.retry = time.Now().Add(t.backoff.Next(s.err))
	}
}

// follow notes the object as it is now, which is nil if there is none, and
// sees to it that a watch tells of its changes: with verdicts, if it is applied.
// An action means that it has just been changed, so that no earlier verdict counts.
func (p *pass) follow(ctx context.Context, t *task, live *unstructured.Unstructured, action wait.Action) {
	t.checked, t.Generation = p.Objects.Fingerprint(t.resource, live), 0
	if live != nil {
		t.Generation = live.GetGeneration()
	}
	judged := t.Reason == api.IsApplied && live != nil
	if t.watch != nil && t.watch.Judges() == judged && action == "" {
		return
	}
	t.watch = p.Objects.Watch(ctx, p.work.Name, wait.Subject{
		Resource: t.resource, Namespace: t.ID.Namespace, Name: t.ID.Name, Since: live, Action: action, Unjudged: !judged,
	})
	t.started = append(t.started, t.watch)
}
