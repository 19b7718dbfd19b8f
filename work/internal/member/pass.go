package member

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/work/internal/api"
)

// maxRounds is for the manifests whose CRD the first round brings, and those that lose a race.
const maxRounds = 3

// A pass is one Sync.
type pass struct {
	*Cluster
	work    *api.Work
	manager string
	before  Placement
	result  *Placement

	tasks []*task
	// ledger is nil for a Work that is only compared, and if unrecorded is set.
	ledger     *ledger
	unrecorded *setback
	// kinds are all that the pass has asked about.
	kinds []apis.Kind
}

func (p *pass) diffOnly() bool { return p.work.Strategy.Type == api.ReportDiff }

func (p *pass) use(kinds ...apis.Kind) {
	p.kinds = append(p.kinds, kinds...)
	p.Kinds.Use(p.work.Name, kinds...)
}

func (p *pass) decline() {
	p.result.summary.Unsupported = p.work.Unsupported
	for i, raw := range p.work.Manifests {
		t := &task{}
		_ = t.decode(i, raw) // It names the manifest as far as it can.
		t.fail(refused(api.ManifestApplyFailed, unsupportedOption, p.work.Unsupported))
		p.tasks = append(p.tasks, t)
	}
}

func (p *pass) place(ctx context.Context) error {
	if p.result.summary.DiffOnly = p.diffOnly(); !p.diffOnly() {
		if err := p.Hub.Hold(ctx, p.work); err != nil {
			return err
		}
	}
	p.readTasks()
	if !p.diffOnly() {
		p.ledger, p.unrecorded = p.openLedger(ctx)
	}
	if p.ledger != nil && p.ledger.UID != p.result.ledger {
		p.result.ledger = p.ledger.UID
		for _, t := range p.tasks {
			t.due, t.fields = true, digest{} // Their owner references are to the one before.
		}
	}
	for range maxRounds {
		if !p.round(ctx) {
			break
		}
	}
	if !p.diffOnly() {
		p.prune(ctx)
	}
	return nil
}

// readTasks carries over what is known of each manifest that has not changed, wherever it has moved.
func (p *pass) readTasks() {
	known := map[digest]item{}
	for _, it := range slices.Backward(p.before.items) {
		known[it.digest] = it
	}
	now := time.Now()
	for i, raw := range p.work.Manifests {
		id := digest(sha256.Sum256(fmt.Appendf(nil, "%+v%s", p.work.Strategy, raw)))
		it, found := known[id]
		if delete(known, id); !found || !it.Succeeded() && p.before.summary.Generation != p.work.Generation {
			it = item{digest: id}
		}
		t := &task{item: it, due: it.isDue(now)}
		if s := t.decode(i, raw); s != nil {
			t.fail(s)
		} else {
			p.use(t.kind)
		}
		p.tasks = append(p.tasks, t)
	}
}

// round reports whether another would get further.
func (p *pass) round(ctx context.Context) bool {
	for _, t := range p.tasks {
		t.plan = nil
	}
	p.resolve(ctx)
	due := those(p.tasks, func(t *task) bool { return t.due && t.resource.Kind != "" })
	each(due, func(t *task) {
		if t.due = false; p.unrecorded != nil {
			t.fail(p.unrecorded)
		} else {
			p.examine(ctx, t)
		}
	})
	p.holdBack(ctx, due)
	writes := those(due, func(t *task) bool { return t.plan != nil })
	if len(writes) == 0 {
		return false
	}
	if s := p.recordIntents(ctx, writes); s != nil {
		each(writes, func(t *task) { t.fail(s) })
		return false
	}
	for stage := ssa.Definitions; stage <= ssa.Admission; stage++ {
		each(those(writes, func(t *task) bool { return ssa.StageOf(t.ID.GroupKind()) == stage }), func(t *task) { p.write(ctx, t) })
	}
	return p.awaitDefined(ctx, writes) || slices.ContainsFunc(writes, func(t *task) bool { return t.due })
}

// awaitDefined gives discovery a moment to list the kinds whose CRDs have just been written, and reports whether any is needed.
func (p *pass) awaitDefined(ctx context.Context, writes []*task) (needed bool) {
	ctx, cancel := context.WithTimeout(ctx, kube.StartupGrace)
	defer cancel()
	unserved := those(p.tasks, func(t *task) bool { return t.source != nil && t.resource.Kind == "" })
	for _, w := range writes {
		if !w.Succeeded() || !crd.Is(w.ID.GroupKind()) {
			continue
		}
		d := crd.Read(w.source)
		for _, t := range unserved {
			if t.ID.GroupKind() == d.GroupKind && slices.Contains(d.Served, t.ID.Version) {
				p.Kinds.Await(ctx, t.kind)
				needed = true
			}
		}
	}
	return needed
}

func (p *pass) finish(ctx context.Context) *Placement {
	for _, t := range p.tasks {
		for _, watch := range t.started {
			if watch != t.watch {
				watch.Stop(ctx)
			}
		}
		p.result.items = append(p.result.items, t.item)
		if p.result.again(t.retry); t.edited() && time.Now().Before(t.calm) {
			p.result.again(t.calm)
		}
	}
	p.Kinds.Keep(p.work.Name, p.kinds...)
	return p.result
}

func verdict(state health.State, reason health.Reason, message string) health.Verdict {
	return health.Verdict{State: state, Reason: reason, Message: message}
}
