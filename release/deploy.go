package release

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// A deploy applies one input under the session's lock, and records it.
type deploy struct {
	*members
	// target is the revision that a rollback returns to, and nil otherwise.
	target *record.Revision
	// found is the index before the deploy. previous is its last available revision, if that had other manifests.
	found    record.Index
	previous *record.Revision
	// begun means that the session's index has the deploy's objects, and added that its newest revision is this deploy's.
	begun, added bool
	// wrote means that the deploy may have changed an object.
	wrote bool
	// desired has the UIDs of the input's objects, as far as they are known.
	desired sets.Set[types.UID]
	// crds are the items of the chart's CRDs.
	crds, pruned []wait.Item
	// discovery is nil unless it has started early.
	discovery *discovery.Tracker

	hooks *hookRunner
	// pre and post are the deploy's events, or empty if it runs no hooks.
	pre, post    wait.Hook
	hooksSkipped bool
}

func (s *session) newDeploy(in input, target *record.Revision) *deploy {
	d := &deploy{members: s.newMembers(in), target: target, found: s.index.Clone(), desired: sets.New[types.UID]()}
	d.hooks = d.newHookRunner()
	if available := d.found.Last(record.IsAvailable); available != nil && available.Manifests.Digest != in.content.Digest {
		d.previous = available
	}
	switch {
	case target != nil:
		d.pre, d.post = wait.PreRollback, wait.PostRollback
	case d.found.IsInstalled():
		d.pre, d.post = wait.PreUpgrade, wait.PostUpgrade
	default:
		d.pre, d.post = wait.PreInstall, wait.PostInstall
	}
	return d
}

func (d *deploy) owner() *applier.Release {
	return &applier.Release{
		ID: d.name.ID(), Inherits: d.inherits(), PrunesFirst: d.opts.Prune == PruneBefore, RunsHooks: d.hooks.has(d.pre), Discovery: d.discovery,
		Leaving: d.leaving, Admit: d.admit, Recorded: d.match, Begin: d.begin,
	}
}

// planHooks keeps the hooks from running if the last run has succeeded with the same input, and no object changes.
func (d *deploy) planHooks(changes bool) {
	newest := d.found.Last(nil)
	if changes || d.opts.ForceHooks || d.adoptsHelm || d.found.Deleting || slices.ContainsFunc(d.crds, hasChanged) ||
		newest == nil || !record.HasSucceeded(*newest) || newest.Manifests.Digest != d.in.content.Digest || newest.NoHooks || d.hooks.lostAnObject() {
		return
	}
	d.hooksSkipped = slices.ContainsFunc(d.hooks.hooks, func(h hook) bool {
		return slices.ContainsFunc(h.events, func(e wait.Hook) bool {
			return e == d.pre || e == d.post || e == wait.PreInstall || e == wait.PostInstall
		})
	})
	d.pre, d.post = "", ""
}

// events returns those whose hooks run, in order.
func (d *deploy) events() []wait.Hook {
	if d.opts.Test && d.target == nil {
		return []wait.Hook{d.pre, d.post, wait.Test}
	}
	return []wait.Hook{d.pre, d.post}
}

func (d *deploy) run() (wait.Report, wait.Outcome) {
	var result applier.Result
	if d.applyCRDs() {
		result = d.applyObjects()
	}
	report := result.Report
	report.Release = &wait.Release{HooksSkipped: d.hooksSkipped}
	if d.previous != nil {
		report.Release.Previous = d.previous.Number
	}
	if !d.begun {
		d.index = d.found
		return d.withOthers(report), wait.OutcomeNotApplied
	}
	if d.adoptsHelm {
		d.adoptsHelm = false
		d.warnOfHelm()
	}

	if report.ExitCode == wait.ExitOK && !d.opts.Apply.NoWait && d.opts.Prune == PruneAfter && d.target == nil {
		d.failStranded(&report, result.Objects)
	}
	for _, event := range d.events()[1:] {
		if d.withOthers(report).ExitCode == wait.ExitOK {
			d.hooks.run(event)
		}
	}
	outcome := d.outcomeOf(report)
	d.recordWrites(result, outcome)
	succeeded := outcome == wait.OutcomeAvailable || outcome == wait.OutcomeApplied
	if succeeded && d.opts.Prune != PruneBefore {
		d.conclude(report.Items, outcome) // A run that is killed while it prunes has still deployed.
		d.pruneLeft()
		d.warnOfUnproven(report.Items)
	}
	d.wrote = d.hooks.wroteMember || slices.ContainsFunc(report.Items, hasChanged) || slices.ContainsFunc(d.pruned, hasChanged)
	report = d.withOthers(report)
	d.finish(report.Items, outcome, succeeded)
	if !d.wrote && !d.ranHooks() && slices.ContainsFunc(report.Items, func(item wait.Item) bool { return item.Action == wait.Rejected }) {
		outcome = wait.OutcomeNotApplied
	}
	if newest := d.index.Last(nil); !succeeded && !d.added && len(d.hooks.items) > 0 && newest != nil && record.IsAvailable(*newest) {
		outcome = wait.OutcomeNotApplied // Only a test has run, and the revision stays as it is.
	}
	if slices.Contains(d.events(), wait.Test) && !d.hooks.has(wait.Test) {
		d.warnings = append(d.warnings, "no test hook has run, so nothing was tested")
	}
	return report, outcome
}

// applyObjects allows for a chart that has only CRDs or hooks.
func (d *deploy) applyObjects() applier.Result {
	if len(d.in.objects) == 0 {
		ctx, cancel := d.timeLeft(0)
		defer cancel()
		d.begin(ctx, nil)
		return applier.Result{}
	}
	result, err := applier.Run(d.ctx, d.conn.Config(), d.in.objects, d.applyOptions(), d.owner())
	d.failInput(result.Report, err)
	return result
}

// withOthers adds the items that are not the input's objects.
func (d *deploy) withOthers(report wait.Report) wait.Report {
	return d.withItems(report, slices.Concat(d.crds, d.hooks.items, d.pruned))
}

// ranHooks leaves out the tests, which change nothing.
func (d *deploy) ranHooks() bool {
	return slices.ContainsFunc(d.hooks.items, func(item wait.Item) bool { return item.Hook != wait.Test && hasChanged(item) })
}

// failInput makes a problem of an error in the input that only discovery has shown.
func (s *session) failInput(report wait.Report, err error) {
	if report.ExitCode == wait.ExitUsage {
		s.fail(s.recordItem(health.Verdict{State: health.Failed, Reason: applier.Invalid, Message: err.Error()}))
	}
}

// hasChanged reports whether the run may have changed the item's object.
func hasChanged(item wait.Item) bool {
	switch item.Action {
	case wait.Unchanged, wait.Rejected, wait.NotApplied:
		return false
	case wait.Kept:
		return item.Reason == Released
	case wait.Pruned:
		return item.State == health.Missing // Or each run would add a revision for as long as a finalizer is stuck.
	default:
		return true
	}
}

func (d *deploy) outcomeOf(report wait.Report) wait.Outcome {
	switch code := d.withOthers(report).ExitCode; {
	case code == wait.ExitOK && d.opts.Apply.NoWait:
		return wait.OutcomeApplied
	case len(d.problems) > 0:
		return wait.OutcomeUnknown
	default:
		return outcomeOfCode(code)
	}
}

func outcomeOfCode(code wait.ExitCode) wait.Outcome {
	switch code {
	case wait.ExitOK:
		return wait.OutcomeAvailable
	case wait.ExitNotYet:
		return wait.OutcomeTimedOut
	case wait.ExitFailed:
		return wait.OutcomeFailed
	case wait.ExitInterrupted:
		return wait.OutcomeInterrupted
	}
	return wait.OutcomeUnknown
}
