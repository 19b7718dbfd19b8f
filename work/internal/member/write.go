package member

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work/internal/api"
)

const (
	// noSuchVersion makes an apply a create: the server ignores a resource version
	// when there is no object, and no object has this one.
	noSuchVersion = "1"

	// After freeRepairs that follow each other within longestCalm, the agent
	// leaves growing gaps, so that a fight with another controller stays slow.
	freeRepairs = 3
	longestCalm = 30 * time.Second
)

// write lands only on what examine saw: on nothing, on the object that is ours, or on that version of another's.
func (p *pass) write(ctx context.Context, t *task) {
	live, others := t.plan.live, t.plan.owners
	if others.ours && len(others.foreign) == 0 && p.work.Strategy.Forces() {
		var err error
		if live, err = p.monopolize(ctx, t.collection(), live); err != nil {
			t.fail(p.failedWrite(t, err))
			p.follow(ctx, t, t.plan.live, "")
			return
		}
		t.plan.live = live
	}
	body := t.body()
	body.SetOwnerReferences([]metav1.OwnerReference{p.ledger.reference()})
	switch {
	case live == nil:
		body.SetResourceVersion(noSuchVersion)
	case others.ours && len(others.works) == 0:
		body.SetUID(live.GetUID())
	default:
		body.SetUID(live.GetUID())
		body.SetResourceVersion(live.GetResourceVersion())
	}
	obj, s := p.apply(ctx, t, body)
	if s == nil && len(others.leftBehind) > 0 {
		var err error
		if obj, err = p.disown(ctx, t.collection(), obj, others.leftBehind...); err != nil {
			s = p.failedWrite(t, err)
		}
	}
	if s != nil {
		t.fail(s)
		p.follow(ctx, t, live, "")
		return
	}

	action, changed := p.classify(t, obj)
	if changed != "" {
		p.Changed(p.work.Name, action, t.ID)
		if action == Repaired {
			t.noteRepair(time.Now())
		}
	}
	t.uid, t.created, t.fields = obj.GetUID(), obj.GetCreationTimestamp().Time, p.fieldsOf(obj)
	t.applied()
	p.follow(ctx, t, obj, changed)
}

func (p *pass) apply(ctx context.Context, t *task, body *unstructured.Unstructured) (*unstructured.Unstructured, *setback) {
	forces, others := p.work.Strategy.Forces(), t.plan.owners
	opts := kube.WriteOptions{Manager: p.manager, Force: forces && len(others.works) == 0}
	written, err := p.Conn.Apply(ctx, t.collection(), body, opts)
	if conflicts := ssa.Conflicts(err); len(conflicts) > 0 {
		opts.Force = true
		for _, c := range conflicts {
			if rival := others.rival(c, t); rival != "" {
				message := fmt.Sprintf("the Work %s sets another value for %s; make the two agree", rival, c.Field)
				return nil, refused(api.ManifestApplyFailed, apply.Conflict, message).retried(seldom)
			}
			// A Work that has let go, or wants the same now, is not asked.
			opts.Force = opts.Force && (forces || strings.HasPrefix(c.Manager, managerPrefix))
		}
		if opts.Force {
			written, err = p.Conn.Apply(ctx, t.collection(), body, opts)
		}
	}
	if err == nil {
		return written.Object, nil
	}
	return nil, p.failedWrite(t, err)
}

// failedWrite leaves a task that has lost a race due for the next round.
func (p *pass) failedWrite(t *task, err error) *setback {
	trouble, _ := ssa.Explain(err)
	if t.due = trouble == ssa.Race; trouble == ssa.KindNotFound {
		p.Kinds.Doubt(t.kind)
	}
	return failure(err)
}

// classify gives an empty wait.Action for a write that changed nothing.
func (p *pass) classify(t *task, obj *unstructured.Unstructured) (Action, wait.Action) {
	switch live := t.plan.live; {
	case live == nil && t.uid != "":
		return Repaired, wait.Created
	case live == nil:
		return Created, wait.Created
	case !t.plan.owners.ours:
		return TakenOver, wait.Configured
	case p.Objects.Fingerprint(t.resource, live) == p.Objects.Fingerprint(t.resource, obj):
		return "", ""
	case t.uid != "":
		return Repaired, wait.Configured
	}
	return Configured, wait.Configured
}

func (t *task) noteRepair(now time.Time) {
	if now.Sub(t.calm) > longestCalm {
		t.repairs = 0
	}
	t.repairs, t.calm = t.repairs+1, now
	if beyond := t.repairs - freeRepairs; beyond > 0 {
		t.calm = now.Add(min(250*time.Millisecond<<min(beyond, 8), longestCalm))
	}
}

func (t *task) applied() {
	t.succeed(api.IsApplied, "applied", nil)
	if t.repairs > 2*freeRepairs && time.Since(t.calm) < longestCalm {
		t.Why.Message = "applied, but something on the member kept changing it; leave that field out of the manifest"
	}
}
