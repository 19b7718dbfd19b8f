package release

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// maxCause bounds what a revision records of why it failed.
const maxCause = 300

// begin records what is about to be written, and does what comes before the writes.
func (d *deploy) begin(ctx context.Context, objects []applier.Object) applier.Next {
	revision := record.Revision{Number: d.nextRevision(), Time: time.Now().UTC().Truncate(time.Second), Outcome: wait.OutcomePending, NoHooks: d.opts.NoHooks}
	newest := d.found.Last(nil)
	d.index.FieldManager, d.index.IgnoreFields = d.opts.Apply.FieldManager, nil
	for _, pattern := range d.opts.Apply.IgnoreFields {
		d.index.IgnoreFields = append(d.index.IgnoreFields, pattern.String())
	}
	takenIn, changes := d.list(objects, revision.Number)
	d.planHooks(changes)
	if !d.hooks.check(d.events()...) {
		return applier.Stop
	}
	prunes := slices.ContainsFunc(d.index.Sorted(), func(o record.Object) bool { return o.Left && d.mayPrune(o) })
	if changes || prunes || d.adoptsHelm || d.hooks.has(d.pre, d.post) || newest == nil || newest.Manifests.Digest != d.in.content.Digest || d.found.Deleting {
		if d.target != nil {
			revision.RollbackTo = d.target.Number
		}
		revision.User = d.user()
		d.added = d.try(ctx, "write the release's record", func() error { return d.add(ctx, revision, takenIn) })
		if !d.added {
			return applier.Stop
		}
	}
	d.begun = true
	if !d.hooks.run(d.pre) {
		return applier.Stop
	}
	if d.opts.Prune == PruneBefore {
		d.pruneLeft()
	}
	switch {
	case len(d.problems) > 0, d.opts.Apply.Wait.Summarize(d.pruned).ExitCode != wait.ExitOK:
		return applier.Stop
	case d.hooks.has(d.pre):
		return applier.ValidateAgain
	}
	return applier.Write
}

// list puts the input's objects in the index, and marks the others as having left.
// It returns the objects that are taken in, and reports whether the deploy may change any of the input.
func (d *deploy) list(objects []applier.Object, revision int) (takenIn []*unstructured.Unstructured, changes bool) {
	desired := sets.New[object.Ref]()
	for i, obj := range slices.DeleteFunc(objects, func(obj applier.Object) bool { return obj.Foreign }) {
		o, known := d.recorded[obj.Ref]
		switch live := obj.Before; {
		case live != nil && !d.isMember(o, live):
			o, takenIn = record.Object{Added: revision, TakenIn: true, Helm: object.HelmRelease(live)}, append(takenIn, live)
		case !known:
			o = record.Object{Added: revision}
		case obj.Replaces:
			o.UID = ""
		case live != nil:
			o.UID = live.GetUID()
		}
		if obj.Before == nil {
			o.Helm = object.HelmRelease(obj.Manifest)
		} else {
			d.desired.Insert(obj.Before.GetUID())
		}
		o.Ordinal, o.Left, o.Kept = i, false, false
		d.index.Objects[obj.Ref], changes = named(o, obj), changes || obj.Changes
		desired.Insert(obj.Ref)
	}
	for ref, o := range d.index.Objects {
		// An object that has become a hook is still in use, so it stays the release's.
		if !desired.Has(ref) && (o.Left || !slices.ContainsFunc(d.in.hooks, func(h hook) bool { return !h.isTask() && d.isEntryOf(o, h.Object) })) {
			o.Left, o.Manifest, o.Stored = true, "", ""
			d.index.Objects[ref] = o
		}
	}
	return takenIn, changes
}

func named(o record.Object, obj applier.Object) record.Object {
	o.Group, o.Version, o.Kind, o.Resource = obj.Ref.Kind.Group, obj.Resource.Version, obj.Ref.Kind.Kind, obj.Resource.Plural
	o.Namespace, o.Name = obj.Ref.Namespace, obj.Ref.Name
	return o
}

// add stores a pending revision. It can be called again after a failure.
func (d *deploy) add(ctx context.Context, revision record.Revision, takenIn []*unstructured.Unstructured) (err error) {
	if err := record.CheckSize(d.index); err != nil {
		return err
	}
	if err := d.storeAdopted(ctx); err != nil {
		return err
	}
	if len(takenIn) > 0 {
		before, err := record.NewContent(takenIn)
		if err != nil {
			return err
		}
		revision.TakenIn, err = d.store.Put(ctx, d.found, before)
		if err != nil {
			return err
		}
	}
	revision.Manifests, err = d.store.Put(ctx, d.found, d.in.content)
	if err != nil {
		return err
	}
	d.index.Revisions, d.index.Deleting = append(slices.Clone(d.found.Revisions), revision), false
	return d.store.Save(ctx, d.index)
}

// recordWrites puts what the server has stored in the index.
func (d *deploy) recordWrites(result applier.Result, outcome wait.Outcome) {
	for _, obj := range result.Objects {
		if obj.Stored == nil || obj.Foreign {
			continue
		}
		o := d.index.Objects[obj.Planned]
		delete(d.index.Objects, obj.Planned)
		if obj.Before != nil && !o.TakenIn && !d.isMember(o, obj.Before) && obj.Before.GetUID() == obj.Stored.GetUID() {
			o.TakenIn = true // It has appeared since the preflight.
		}
		o.TakenIn = o.TakenIn && (obj.Before != nil || o.UID == obj.Stored.GetUID())
		if manifest := d.manifestDigest(obj.Manifest); obj.Incomplete {
			o.Manifest, o.Stored = "", ""
		} else if !obj.AsRecorded {
			o.Manifest, o.Stored = manifest, storedDigest(obj.Stored)
		}
		o.UID, o.Helm, o.Unlabeled = obj.Stored.GetUID(), object.HelmRelease(obj.Stored), false
		o.Confirmed = o.Confirmed || outcome == wait.OutcomeAvailable || outcome == wait.OutcomeApplied
		d.index.Objects[obj.Ref] = named(o, obj)
		d.desired.Insert(o.UID)
	}
}

// conclude sets the outcome of the newest revision. One that has been available stays so, whatever a run that changes nothing sees.
func (d *deploy) conclude(items []wait.Item, outcome wait.Outcome) {
	newest := d.index.Last(nil)
	if d.added {
		newest.Counts = map[wait.Action]int{}
		for _, item := range items {
			if item.Action != "" && item.Hook == "" {
				newest.Counts[item.Action]++
			}
		}
	}
	settled := newest.Outcome == wait.OutcomeAvailable || outcome == wait.OutcomeUnknown || outcome == wait.OutcomeInterrupted ||
		outcome == wait.OutcomeApplied && newest.Outcome == wait.OutcomeFailed
	if d.added || !settled {
		newest.Outcome, newest.Cause = outcome, causeOf(items, d.opts.Apply.Wait, outcome)
		newest.HookFailed = slices.ContainsFunc(items, func(item wait.Item) bool { return item.Hook != "" && item.State != health.Available && !item.Skipped })
	}
}

// causeOf returns the first of the worst items, in one line and without its logs.
func causeOf(items []wait.Item, opts wait.Options, outcome wait.Outcome) string {
	worst := opts.Summarize(items).State
	i := slices.IndexFunc(items, func(item wait.Item) bool { return item.State == worst && !item.Skipped })
	if i < 0 || outcome == wait.OutcomeAvailable || outcome == wait.OutcomeApplied {
		return ""
	}
	name := items[i].String()
	if items[i].Hook != "" {
		name = string(items[i].Hook) + " hook " + name
	}
	cause := []rune(name + ": " + string(items[i].Reason) + ": " + items[i].Message)
	if len(items[i].Causes) > 0 {
		cause = append(cause, []rune("; "+items[i].Causes[0].Message)...)
	}
	return string(cause[:min(len(cause), maxCause)])
}

// finish stores the outcome, and deletes what the history no longer needs.
func (d *deploy) finish(items []wait.Item, outcome wait.Outcome, succeeded bool) {
	newest := d.found.Last(nil)
	switch {
	case !d.added || d.wrote || d.ranHooks():
		d.conclude(items, outcome)
	case !succeeded:
		d.index, d.added = d.found.Clone(), false // Nothing has happened.
	case newest != nil && newest.Manifests.Digest == d.in.content.Digest:
		d.index.Revisions, d.added = slices.Clone(d.found.Revisions), false
		d.conclude(items, outcome)
	default:
		d.conclude(items, outcome)
	}
	d.index.Trim(d.opts.HistoryMax)

	ctx, cancel := d.finishing()
	defer cancel()
	if len(d.index.Revisions) == 0 && len(d.index.Objects) == 0 {
		d.try(ctx, "remove the release's record", func() error { return d.store.Remove(ctx) })
	} else if d.save(ctx) {
		_ = d.store.Collect(ctx, d.index) // The next run deletes what is left.
	}
}
