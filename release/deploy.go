package release

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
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
	pruned  []wait.Item
}

func (s *session) newDeploy(in input, target *record.Revision) *deploy {
	d := &deploy{members: &members{session: s, in: in, recorded: maps.Clone(s.index.Objects)}, target: target, found: s.index.Clone(), desired: sets.New[types.UID]()}
	if available := d.found.Last(record.IsAvailable); available != nil && available.Manifests.Digest != in.content.Digest {
		d.previous = available
	}
	return d
}

func (d *deploy) run() (wait.Report, wait.Outcome) {
	result, err := applier.Run(d.ctx, d.conn.Config(), d.in.objects, d.applyOptions(), d.owner(d.begin))
	report := result.Report
	d.failInput(report, err)
	report.Release = &wait.Release{}
	if d.previous != nil {
		report.Release.Previous = d.previous.Number
	}
	if !d.begun {
		d.index = d.found
		return report, wait.OutcomeNotApplied
	}

	if report.ExitCode == wait.ExitOK && !d.opts.Apply.NoWait && d.opts.Prune == PruneAfter && d.target == nil {
		d.failStranded(&report, result.Objects)
	}
	outcome := d.outcomeOf(report)
	d.recordWrites(result, outcome)
	succeeded := outcome == wait.OutcomeAvailable || outcome == wait.OutcomeApplied
	if succeeded && d.opts.Prune != PruneBefore {
		d.conclude(report.Items, outcome) // A run that is killed while it prunes has still deployed.
		d.pruneLeft()
		d.warnOfUnproven(report.Items)
	}
	report = d.withPruned(report, d.pruned)
	d.wrote = slices.ContainsFunc(report.Items, hasChanged)
	d.finish(report.Items, outcome, succeeded)
	if !d.wrote && slices.ContainsFunc(report.Items, func(item wait.Item) bool { return item.Action == wait.Rejected }) {
		outcome = wait.OutcomeNotApplied
	}
	return report, outcome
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
	switch code := d.withPruned(report, d.pruned).ExitCode; {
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
