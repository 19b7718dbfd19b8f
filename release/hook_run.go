package release

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// A hookRunner runs the hooks of one revision, one at a time. Hooks are not in the index: only their delete policies delete them.
type hookRunner struct {
	*members
	hooks   []hook
	tracker func() *discovery.Tracker
	// items has one for each hook that has run or was refused.
	items []wait.Item
	// wroteMember means that a hook has changed an object of the release that has its name.
	wroteMember bool
}

// newHookRunner has no hooks with Options.NoHooks. Its Tracker starts when it is needed, and stops with the session.
func (m *members) newHookRunner() *hookRunner {
	r := &hookRunner{members: m, tracker: sync.OnceValue(func() *discovery.Tracker {
		tracker := discovery.Start(m.ctx, m.newClient())
		m.background.Go(func() { <-m.ctx.Done(); tracker.Stop() })
		return tracker
	})}
	if !m.opts.NoHooks {
		r.hooks = m.in.hooks
	}
	return r
}

func (r *hookRunner) has(events ...wait.Hook) bool {
	return slices.ContainsFunc(events, func(event wait.Hook) bool { return len(hooksOf(r.hooks, event)) > 0 })
}

// run reports whether all hooks of the event have succeeded. It stops at the first that has not.
func (r *hookRunner) run(event wait.Hook) bool {
	var finished []record.Object
	defer func() { r.cleanUp(finished) }()
	for _, h := range hooksOf(r.hooks, event) {
		written, item := r.runOne(h, event)
		r.items = append(r.items, item)
		r.notify(item)
		code := r.opts.Apply.Wait.Summarize([]wait.Item{item}).ExitCode
		if code == wait.ExitUnknown || r.ctx.Err() != nil || code == wait.ExitNotYet && r.opts.Apply.Wait.Once {
			finished = nil // It may still be running, and need the others.
			return false
		}
		if written.UID != "" && r.mayDelete(h) && (code == wait.ExitOK && slices.Contains(h.policies, whenSucceeded) || code != wait.ExitOK && slices.Contains(h.policies, whenFailed)) {
			finished = append(finished, written)
		}
		if code != wait.ExitOK {
			return false
		}
	}
	return true
}

// mayDelete spares what holds data, unless the user has asked for that to go. Helm never deletes a CRD either.
func (r *hookRunner) mayDelete(h hook) bool {
	switch kind := h.GroupVersionKind().GroupKind(); kind.String() {
	case "Namespace":
		return r.opts.DeleteData && h.GetName() != r.name.Namespace
	case "PersistentVolumeClaim", "PersistentVolume":
		return r.opts.DeleteData
	default:
		return !crd.Is(kind)
	}
}

// runOne returns the hook's object, with a UID if its delete policies apply to it.
func (r *hookRunner) runOne(h hook, event wait.Hook) (record.Object, wait.Item) {
	o, live, item := r.find(h, event)
	member, listed := r.index.Objects[o.Ref()]
	switch {
	case item.Reason != "":
		return o, item
	case listed && !member.Left && !h.isTask() && (live != nil || event != wait.PostDelete):
		return o, r.runOnMember(h, member, live, item)
	// A task that an earlier run has left would not run again, whatever its policy.
	case live != nil && r.mayDelete(h) && (h.isTask() || slices.Contains(h.policies, beforeCreation)):
		o.UID = live.GetUID()
		if item.Verdict = r.deleteAndWait(h, o, live); item.Reason != "" {
			o.UID = ""
			return o, item
		}
	}
	stored, item := r.write(h, item, "")
	o.UID = ""
	if stored.Stored != nil {
		o = named(o, stored)
		o.Name, o.UID = stored.Stored.GetName(), stored.Stored.GetUID()
	}
	return o, item
}

// runOnMember is for a hook that shares its name with an object of the release, which it never deletes.
// Before the release is written, the object gets the hook's content. Afterwards it serves as it is, if the input has it.
func (r *hookRunner) runOnMember(h hook, member record.Object, live *unstructured.Unstructured, item wait.Item) wait.Item {
	inInput := slices.ContainsFunc(r.in.objects, func(obj manifest.Object) bool { return r.isEntryOf(member, obj) })
	if live != nil && inInput && item.Hook != wait.PreInstall && item.Hook != wait.PreUpgrade && item.Hook != wait.PreRollback {
		item.Verdict, item.Action = health.Verdict{State: health.Available, Reason: health.Exists, Message: "the release has it"}, wait.Unchanged
		return item
	}
	annotations := h.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool { return strings.HasPrefix(key, object.HelmHookAnnotation) })
	if h.Unstructured = h.DeepCopy(); len(annotations) == 0 {
		annotations = nil
	}
	h.SetAnnotations(annotations)
	_, item = r.write(h, item, r.name.ID())
	r.wroteMember = r.wroteMember || hasChanged(item)
	member.Manifest, member.Stored = "", ""
	r.recorded[member.Ref()] = member
	return item
}

// write applies the hook, and waits for it if it is a task.
func (r *hookRunner) write(h hook, planned wait.Item, applySet string) (applier.Object, wait.Item) {
	opts := r.sideOptions()
	opts.NoPreflight, opts.NoWait, opts.Wait.Skip = true, !h.isTask(), r.opts.Apply.Wait.Skip
	asHook := func(item wait.Item) wait.Item {
		if item.Hook = planned.Hook; item.Reason == apply.NotAwaited {
			item.Verdict = exists()
		}
		return item
	}
	if opts.Wait.OnChange != nil {
		opts.Wait.OnChange = func(e wait.Event) { r.notify(asHook(e.Item)) }
	}
	if opts.Wait.OnDrop != nil {
		opts.Wait.OnDrop = func(item wait.Item) { r.drop(asHook(item)) }
	}
	result, err := applier.Run(r.ctx, r.conn.Config(), []manifest.Object{h.Object}, opts, &applier.Release{ID: applySet, Inherits: r.inherits(), Discovery: r.tracker()})
	if len(result.Report.Items) == 0 {
		planned.Verdict = health.Verdict{State: health.Failed, Reason: applier.Invalid, Message: fmt.Sprint(err)}
		return applier.Object{}, planned
	}
	return result.Objects[0], asHook(result.Report.Items[0])
}

// deleteAndWait returns the zero Verdict once the object has gone. A Job that still runs goes only after its pods, so that two never run at once.
func (r *hookRunner) deleteAndWait(h hook, o record.Object, live *unstructured.Unstructured) health.Verdict {
	ctx, cancel := r.timeLeft(0)
	defer cancel()
	propagation := metav1.DeletePropagationBackground
	if active, _, _ := unstructured.NestedInt64(live.Object, "status", "active"); active > 0 {
		propagation = metav1.DeletePropagationForeground
	}
	err := r.deleteHook(ctx, o, propagation)
	if err != nil {
		v, _ := explain("delete the object of an earlier run", err)
		return v
	}
	if propagation == metav1.DeletePropagationBackground && len(live.GetFinalizers()) == 0 && o.Kind != "Pod" && o.Ref().Kind != namespaceKind {
		return health.Verdict{}
	}
	opts := r.sideOptions().Wait
	opts.Deleted, opts.OnChange, opts.OnDrop = true, nil, nil
	report, _ := wait.Until(r.ctx, r.conn.Config(), []wait.Target{wait.Object(h.GroupVersionKind(), o.Namespace, o.Name)}, opts) // The context's error is the session's.
	if report.ExitCode == wait.ExitOK || len(report.Items) == 0 {
		return health.Verdict{}
	}
	return report.Items[0].Verdict
}

func (r *hookRunner) deleteHook(ctx context.Context, o record.Object, propagation metav1.DeletionPropagation) error {
	_, err := retried(ctx, func() (struct{}, error) {
		err := r.conn.Delete(ctx, collectionOf(o), o.Name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(o.UID)), PropagationPolicy: &propagation})
		if kube.ObjectNotFound(err, o.Name) {
			err = nil
		}
		return struct{}{}, err
	})
	return err
}

// cleanUp deletes the hooks whose policies ask for that. One that stays does no harm, as the next run replaces it.
func (r *hookRunner) cleanUp(finished []record.Object) {
	ctx, cancel := r.finishing()
	defer cancel()
	errs := make([]error, len(finished))
	var group sync.WaitGroup
	for i, o := range finished {
		group.Go(func() { errs[i] = r.deleteHook(ctx, o, metav1.DeletePropagationBackground) })
	}
	group.Wait()
	for i, err := range errs {
		if err != nil {
			r.warnings = append(r.warnings, fmt.Sprintf("the hook %s could not be deleted: %s", finished[i].Ref(), kube.Describe(err)))
		}
	}
}
