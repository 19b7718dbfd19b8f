package member

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/diff"
)

// clockSlack allows for the difference between the member's clock and the agent's.
const clockSlack = time.Minute

// A plan is the write that an object needs.
type plan struct {
	// live is nil for a create.
	live   *unstructured.Unstructured
	owners owners
}

// examine reads the object, and either plans a write or settles the task.
func (p *pass) examine(ctx context.Context, t *task) {
	live, err := p.Conn.Find(ctx, t.collection(), t.ID.Name)
	if err != nil {
		if apierrors.IsNotFound(err) {
			p.Kinds.Doubt(t.kind)
		}
		t.fail(unread(err))
		return
	}
	switch gone := live == nil || live.GetDeletionTimestamp() != nil; {
	case p.diffOnly():
		p.reportDiff(ctx, t, live)
	case gone && p.ranItsCourse(t):
		return
	case live == nil:
		t.plan = &plan{}
	case gone:
		t.fail(delayed(health.Deleting, "the old object is still being deleted; it is made again once it has gone"))
	default:
		if s := p.claim(ctx, t, live); s != nil {
			t.fail(s)
		}
	}
	if t.plan == nil {
		p.follow(ctx, t, live, "")
	}
}

// claim decides about an object that exists.
func (p *pass) claim(ctx context.Context, t *task, live *unstructured.Unstructured) *setback {
	strategy := p.work.Strategy
	ours := p.owns(live) || p.ledger.find(t.ID.Key()).UID == live.GetUID()
	if !ours && strategy.WhenToTakeOver == api.Never {
		return refused(api.NotTakenOver, alreadyExists, "the object exists, and whenToTakeOver is Never; delete it on the member, or allow the take-over")
	}
	others, s := p.otherOwners(ctx, t, live)
	if s != nil {
		return s
	}
	if s := others.objection(strategy, ours); s != nil {
		return s
	}
	if !ours && strategy.WhenToTakeOver == api.IfNoDiff {
		differences, s := p.compare(ctx, t, live, p.work.Strategy.Comparison)
		if s != nil {
			s.Reason = api.FailedToTakeOver
			return s
		}
		if len(differences) > 0 {
			s := refused(api.FailedToTakeOver, alreadyExists, "the object exists with another "+differences[0].Path+", and whenToTakeOver is IfNoDiff; see diffDetails")
			s.Differences = differences
			return s
		}
	}
	// Whoever changes or removes a field takes it out of the Work's field set, so while that is whole nothing has drifted.
	if ours && t.uid == live.GetUID() && t.fields == p.fieldsOf(live) && len(others.leftBehind) == 0 {
		t.applied()
	} else {
		others.ours = ours
		t.plan = &plan{live, others}
	}
	return nil
}

func (p *pass) reportDiff(ctx context.Context, t *task, live *unstructured.Unstructured) {
	switch differences, s := p.compare(ctx, t, live, p.work.Strategy.Comparison); {
	case s != nil:
		t.fail(s)
	case live == nil:
		t.succeed(api.FoundDiff, "does not exist on the member", differences)
	case len(differences) > 0:
		t.succeed(api.FoundDiff, "differs on the member, first in "+differences[0].Path, differences)
	default:
		t.succeed(api.NoDiffFound, "is the same on the member", nil)
	}
}

// compare has the server work out what an apply would change, so that defaults are no difference.
func (p *pass) compare(ctx context.Context, t *task, live *unstructured.Unstructured, fields api.Comparison) ([]api.Difference, *setback) {
	if live == nil {
		return diff.Absent(), nil
	}
	wanted, unmerged := t.body(), false
	if fields != api.FullComparison {
		written, err := p.Conn.Apply(ctx, t.collection(), wanted, kube.WriteOptions{DryRun: true, Force: true, Manager: p.manager})
		if err == nil {
			wanted = written.Object
		} else if trouble, _ := ssa.Explain(err); trouble == ssa.Immutable {
			unmerged = true
		} else {
			return nil, failure(err)
		}
	}
	differences, err := diff.Between(wanted, live, unmerged)
	if err != nil {
		return nil, refused(api.ManifestApplyFailed, health.MalformedObject, err.Error())
	}
	return differences, nil
}

// ranItsCourse keeps a Job that deletes itself when it finishes from being run again and again.
func (p *pass) ranItsCourse(t *task) bool {
	ttl, hasTTL, _ := unstructured.NestedInt64(t.source.Object, "spec", "ttlSecondsAfterFinished")
	switch {
	case !hasTTL || t.ID.GroupKind().String() != "Job.batch":
		return false
	case t.Verdict.State == health.Available:
		return true
	case time.Now().Add(clockSlack).Before(t.created.Add(time.Duration(ttl) * time.Second)):
		return false // Its time cannot be up, so someone has deleted it.
	case t.watch.Judges():
		// The watch knows how it ended, or soon will, and prompts another pass if it was cut short.
		if t.watch.View().Verdict.State == health.Missing {
			return false
		}
		t.applied()
		t.checked = t.watch.View().Fingerprint
		return true
	case p.ledger.find(t.ID.Key()).UID == "" || !p.reportedAvailable(t.ID):
		return false
	}
	t.applied()
	t.Verdict = verdict(health.Available, health.Completed, "completed, and was deleted by its ttlSecondsAfterFinished")
	return true
}

// reportedAvailable asks the hub what an agent before this one has said of this generation.
func (p *pass) reportedAvailable(id api.Identifier) bool {
	s := api.ReadStatus(p.work.Object)
	all := meta.FindStatusCondition(s.Conditions, string(api.Available))
	return all != nil && all.ObservedGeneration == p.work.Generation && (meta.IsStatusConditionTrue(s.Conditions, all.Type) ||
		slices.ContainsFunc(s.Manifests, func(m api.ManifestStatus) bool {
			return m.Identifier == id && meta.IsStatusConditionTrue(m.Conditions, all.Type)
		}))
}
