package member

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/status"
)

const (
	// longestPruneRetry is the longest gap between two looks at what has not gone yet.
	longestPruneRetry = 10 * time.Second
	// finalizerPatience is how long an object that is being deleted holds up those
	// that its finalizer may need. It may just as well be waiting for them to go.
	finalizerPatience = 5 * time.Minute
	// removalTries covers a delete, the look after it, and a lost race.
	removalTries = 4
)

// A leftover is a recorded object that the Work no longer wants.
type leftover struct {
	api.Record
	// why is empty once it has gone, or is no longer the Work's.
	why string
	// patient means that it holds up nothing else.
	patient bool
}

// kind asks by the resource's name, for any version.
func (l *leftover) kind() apis.Kind { return apis.Kind{Group: l.Group, Kind: l.Resource} }

// turn is the reverse of the order of writes, with custom objects before the workloads that may be their operators.
func (l *leftover) turn() int {
	stage := ssa.StageOf(l.GroupKind())
	turn := 2 * int(ssa.Admission-stage)
	if stage == ssa.Workloads && new(health.Rules).Method(l.GroupKind()).DecidedBy != health.BuiltIn {
		turn--
	}
	return turn
}

// prune completes the records, and removes what has left the Work.
func (p *pass) prune(ctx context.Context) {
	if p.ledger == nil {
		p.remain(p.before.summary.Remains)
		return
	}
	wanted, inUse := sets.New[api.Key](), sets.New[types.UID]()
	for _, t := range p.tasks {
		if wanted.Insert(t.ID.Key()); t.Reason == api.IsApplied && t.uid != "" {
			p.ledger.records[t.ID.Key()] = api.Record{Identifier: t.ID, UID: t.uid}
			inUse.Insert(t.uid)
		}
	}
	var leftovers []*leftover
	for _, r := range p.ledger.sorted() {
		switch {
		case wanted.Has(r.Key()):
		case inUse.Has(r.UID):
			delete(p.ledger.records, r.Key()) // Two groups serve it, and the manifest has moved to the other.
		default:
			leftovers = append(leftovers, &leftover{Record: r})
		}
	}
	if i := slices.IndexFunc(p.tasks, func(t *task) bool { return t.blind }); i >= 0 && len(leftovers) > 0 {
		p.result.summary.Remains = fmt.Sprintf("nothing is pruned until %s is applied or removed; so far that keeps %s",
			status.Name(p.tasks[i].ID), listed(leftovers))
		leftovers = nil
	}
	p.removeAll(ctx, leftovers)
}

// cleanUp removes all that a deleted Work has on the member, and then lets it go.
func (p *pass) cleanUp(ctx context.Context) error {
	if p.result.summary.Deleting = true; !slices.Contains(p.work.Finalizers, api.Finalizer) {
		return nil
	}
	p.use(LedgerKind())
	l, err := p.readLedger(ctx, p.work.Name)
	switch {
	case apierrors.IsNotFound(err) && p.Kinds.Fresh(ctx, LedgerKind()).State == apis.Absent:
	case err != nil:
		p.remain("read the AppliedWork: " + kube.Describe(err))
	case l != nil && l.Spec.WorkNamespace == p.Hub.Namespace:
		p.ledger = l
		p.prune(ctx)
		p.deleteLedger(ctx)
	}
	if p.result.summary.Remains != "" {
		return nil
	}
	return p.Hub.Release(ctx, p.work)
}

func (p *pass) deleteLedger(ctx context.Context) {
	if p.result.summary.Remains != "" {
		return
	}
	err := p.Conn.Delete(ctx, ledgers(), p.ledger.Name, onlyIf(p.ledger.UID, p.ledger.ResourceVersion))
	if err != nil && !kube.ObjectNotFound(err, p.ledger.Name) {
		p.remain("delete the AppliedWork: " + kube.Describe(err))
		return
	}
	p.tenants.forget(p.ledger.Name)
}

func onlyIf(uid types.UID, version string) metav1.DeleteOptions {
	return metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &uid, ResourceVersion: &version},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
}

func (p *pass) remain(why string) {
	p.result.summary.Remains = why
	p.result.again(time.Now().Add(p.result.pruning.Next(nil)))
}

func (p *pass) removeAll(ctx context.Context, leftovers []*leftover) {
	turns := sets.New[int]()
	for _, l := range leftovers {
		turns.Insert(l.turn())
		p.use(l.kind())
	}
	var remaining []*leftover
	for _, turn := range sets.List(turns) {
		now := those(leftovers, func(l *leftover) bool { return l.turn() == turn })
		if !slices.ContainsFunc(remaining, func(l *leftover) bool { return !l.patient }) {
			each(now, func(l *leftover) { p.remove(ctx, l) })
			now = slices.DeleteFunc(now, func(l *leftover) bool {
				if l.why == "" {
					delete(p.ledger.records, l.Key())
				}
				return l.why == ""
			})
		}
		remaining = append(remaining, now...)
	}
	if s := p.saveLedger(ctx); s != nil {
		p.remain(s.Why.Message)
	} else if len(remaining) > 0 {
		p.remain(fmt.Sprintf("%s: %s", listed(remaining), remaining[0].why))
	}
}

func listed(leftovers []*leftover) string {
	name := status.Name(leftovers[0].Identifier)
	if more := len(leftovers) - 1; more > 0 {
		return fmt.Sprintf("%s (and %d more)", name, more)
	}
	return name
}

func (p *pass) remove(ctx context.Context, l *leftover) {
	answer := p.Kinds.Answer(ctx, l.kind())
	if answer.State == apis.Absent {
		answer = p.Kinds.Fresh(ctx, l.kind())
	}
	if answer.State != apis.Present {
		if answer.State == apis.Unknown {
			l.why = answer.Message
		}
		return
	}
	col := collection(answer.Resource, l.Namespace)
	col.MetadataOnly = true
	for range removalTries {
		live, err := p.Conn.Find(ctx, col, l.Name)
		var settled bool
		if l.why = ""; err == nil {
			settled, err = p.removeOnce(ctx, l, col, live)
		}
		switch {
		case settled:
			return
		case err == nil, apierrors.IsConflict(err), kube.ObjectNotFound(err, l.Name):
			l.why = "it keeps changing"
		default:
			if l.why = kube.Describe(err); apierrors.IsNotFound(err) {
				p.Kinds.Doubt(l.kind())
			}
			return
		}
	}
}

// removeOnce acts on one version of the object, so that of two Works that let go at once, one sees that it is the last.
func (p *pass) removeOnce(ctx context.Context, l *leftover, col kube.Collection, live *unstructured.Unstructured) (settled bool, err error) {
	if live == nil {
		return true, nil
	}
	refs := those(live.GetOwnerReferences(), p.isOurs)
	ours := l.UID == live.GetUID() || l.UID == "" && len(refs) > 0
	if !ours || len(refs) < len(live.GetOwnerReferences()) || immortal(l.Key()) {
		if len(refs) > 0 {
			if _, err = p.disown(ctx, col, live, refs...); err == nil {
				p.Changed(p.work.Name, Released, l.Identifier)
			}
		}
		return err == nil, err
	}
	if since := live.GetDeletionTimestamp(); since != nil {
		l.why, l.patient = health.Judge(live, health.Env{}).Message, time.Since(since.Time) > finalizerPatience
		return true, nil
	}
	if l.why, err = p.tenantOf(ctx, l.Key()); l.why != "" || err != nil {
		return err == nil, err
	}
	if err = p.Conn.Delete(ctx, col, l.Name, onlyIf(live.GetUID(), live.GetResourceVersion())); err == nil {
		p.Changed(p.work.Name, Deleted, l.Identifier)
	}
	return false, err
}

// immortal reports a namespace that the server refuses to delete.
func immortal(key api.Key) bool {
	return key == namespaceKey(key.Name) && slices.Contains([]string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}, key.Name)
}
