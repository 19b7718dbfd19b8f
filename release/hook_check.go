package release

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/observer"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// check is the hooks' preflight. It reports whether all may run, and notes an item for each that may not. In a dry run it notes one for each.
func (r *hookRunner) check(events ...wait.Hook) bool {
	var items []wait.Item
	var hooks []hook
	for _, event := range events {
		for _, h := range hooksOf(r.hooks, event) {
			hooks, items = append(hooks, h), append(items, wait.Item{Hook: event})
		}
	}
	var group sync.WaitGroup
	for i, h := range hooks {
		group.Go(func() { items[i] = r.checkOne(h, items[i].Hook) })
	}
	group.Wait()
	refused := func(item wait.Item) bool { return item.Reason != apply.DryRun }
	for _, item := range items {
		if r.opts.Apply.DryRun || refused(item) {
			r.items = append(r.items, item)
			r.notify(item)
		}
	}
	return !slices.ContainsFunc(items, refused)
}

// lostAnObject reports whether a hook that every install and upgrade leaves behind has gone.
func (r *hookRunner) lostAnObject() bool {
	return slices.ContainsFunc(r.hooks, func(h hook) bool {
		has := func(a, b wait.Hook) bool { return slices.Contains(h.events, a) || slices.Contains(h.events, b) }
		if h.isTask() || h.GetName() == "" || slices.Contains(h.policies, whenSucceeded) || !has(wait.PreInstall, wait.PostInstall) || !has(wait.PreUpgrade, wait.PostUpgrade) {
			return false
		}
		_, live, _ := r.find(h, "")
		return live == nil
	})
}

// checkOne validates a hook as a new object, whatever has its name now. Only a refusal that nothing before the hook could cure counts.
func (r *hookRunner) checkOne(h hook, event wait.Hook) wait.Item {
	o, _, item := r.find(h, event)
	if item.Reason != "" {
		return item
	}
	if o.Resource != "" && object.IsBuiltIn(o.Ref().Kind) && (!r.opts.Apply.NoPreflight || r.opts.Apply.DryRun) {
		ctx, cancel := r.timeLeft(0)
		defer cancel()
		body := ssa.Body(h.Unstructured, o.Namespace, true)
		// The server validates an object before it finds that the name is taken.
		_, err := r.conn.Create(ctx, collectionOf(o), body, kube.WriteOptions{Manager: r.opts.Apply.FieldManager, DryRun: true})
		if err != nil && ssa.Explain(err).Class == ssa.Invalid {
			item.Verdict, item.Action = ssa.Explain(err).Verdict, wait.Rejected
			item.Message = ssa.Redact(item.Message, body)
			return item
		}
	}
	item.Verdict, item.Action = health.Verdict{State: health.Untrackable, Reason: apply.DryRun, Message: "would run"}, wait.Created
	return item
}

// find reads the object that has the hook's name. The item has a reason if that cannot be read, or is not the release's to replace.
func (r *hookRunner) find(h hook, event wait.Hook) (o record.Object, live *unstructured.Unstructured, item wait.Item) {
	ctx, cancel := r.timeLeft(0)
	defer cancel()
	o = r.entryOf(h.Object, 0)
	live, err := r.findLive(ctx, r.tracker(), &o, !h.isTask())
	item = wait.Item{Cluster: r.opts.Apply.Wait.Cluster, APIVersion: h.GetAPIVersion(), Kind: o.Kind, Namespace: o.Namespace, Name: o.Name + h.GetGenerateName(), Action: wait.NotApplied, Hook: event}
	_, listed := r.index.Objects[o.Ref()]
	switch {
	case err != nil:
		item.Verdict = observer.ErrorResult(err, false).Verdict
	case live == nil, r.opts.Adopt, listed && !r.isOthers(live):
	case r.isOthers(live):
		item.Verdict = refusal(r.otherRelease(ctx, live))
	case !object.IsHelmHook(live):
		item.Verdict = refusal("no release, and is no hook")
	}
	if item.State == health.Failed {
		item.Action = wait.Rejected
	}
	return o, live, item
}

func refusal(owner string) health.Verdict {
	return health.Verdict{State: health.Failed, Reason: apply.OtherRelease, Message: fmt.Sprintf("an object of its name belongs to %s; rename the hook, or replace that with --adopt", owner)}
}

func collectionOf(o record.Object) kube.Collection {
	return kube.Collection{Resource: o.Ref().Kind.WithVersion(o.Version).GroupVersion().WithResource(o.Resource), Kind: o.Kind, Namespace: o.Namespace}
}
