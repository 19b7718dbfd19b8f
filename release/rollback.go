package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// Target selects the revision to return to.
type Target struct {
	// To is its number. With 0, it is the last that was available and has other manifests than the newest.
	To int
	// From, if set, must still be the newest revision.
	From int
}

// Rollback applies the stored objects of an earlier revision as a new one, as Apply would. What
// a later revision only took in or adopted is put back as it was and released, and never deleted.
//
// An error other than the context's means that there is no such release or revision, or that
// the options are unusable. No object has been written then.
func Rollback(ctx context.Context, cfg *rest.Config, target Target, opts Options) (wait.Report, error) {
	opts.RollbackOnFailure = false
	if err := opts.complete(); err != nil {
		return usageError(err)
	}
	s, err := open(ctx, cfg, opts)
	if err != nil {
		return usageError(err)
	}
	defer s.close()
	state := locked
	if !opts.Apply.DryRun {
		state = s.lock()
	}
	if state == notLocked || state == locked && !s.loadWithHelm(false) {
		return s.report(wait.Report{}, wait.OutcomeNotApplied)
	}
	revision, err := target.find(s.index)
	if err != nil {
		return usageError(fmt.Errorf("the release %s: %w", s.name, err))
	}
	s.useRecordedOptions()
	in, ok := s.storedInput(revision)
	if !ok {
		return s.report(wait.Report{}, wait.OutcomeNotApplied)
	}
	if !record.IsAvailable(revision) {
		s.warnings = append(s.warnings, fmt.Sprintf("revision %d has never been seen to be available", revision.Number))
	}
	d := s.newDeploy(in, &revision)
	if opts.Apply.DryRun {
		return s.report(d.preview(applier.Run).Report, wait.OutcomeNotApplied)
	}
	report, outcome := d.run()
	report.Release.To = revision.Number
	return s.report(report, outcome)
}

func (t Target) find(x record.Index) (record.Revision, error) {
	newest := x.Last(nil)
	switch {
	case newest == nil:
		return record.Revision{}, ErrNotFound
	case t.From != 0 && t.From != newest.Number:
		return record.Revision{}, fmt.Errorf("revision %d has followed revision %d", newest.Number, t.From)
	}
	found := x.Last(func(r record.Revision) bool {
		if t.To != 0 {
			return r.Number == t.To
		}
		// After a delete or a drift repair that has failed, the same manifests are the way back.
		return record.IsAvailable(r) && (r.Manifests.Digest != newest.Manifests.Digest || !record.IsAvailable(*newest) || x.Deleting)
	})
	switch {
	case found != nil:
		return *found, nil
	case t.To != 0:
		return record.Revision{}, fmt.Errorf("its history has no revision %d; see upyet history", t.To)
	}
	return record.Revision{}, errors.New("no earlier revision with other manifests was available; see upyet history, and name one with --to")
}

// whyNoRollback returns "" if the deploy's failure calls for a rollback.
func (d *deploy) whyNoRollback(report wait.Report, outcome wait.Outcome) string {
	newest := d.found.Last(nil)
	// A run that only waits for what a killed one has written finishes that one's job.
	resumed := d.begun && newest != nil && newest.Manifests.Digest == d.in.content.Digest && (newest.Outcome == wait.OutcomeInterrupted || newest.Outcome == wait.OutcomeUnknown)
	switch {
	case outcome == wait.OutcomeUnknown, outcome == wait.OutcomeInterrupted, len(d.problems) > 0:
		return "it is not known to have failed"
	case slices.ContainsFunc(report.Items, func(item wait.Item) bool { return item.Reason == wait.Superseded }):
		return "somebody else has changed its objects since"
	case !d.wrote && !resumed:
		return "this run has written nothing of the release"
	case d.found.Last(record.IsAvailable) == nil:
		return "no earlier revision was available, so it is left for inspection"
	case d.previous == nil:
		return "the last revision that was available has the same manifests"
	}
	return ""
}

// rollBack returns to the last available revision if the failure calls for that, adds how that went to the report, and returns the run's outcome.
func (d *deploy) rollBack(report *wait.Report, outcome wait.Outcome) wait.Outcome {
	if why := d.whyNoRollback(*report, outcome); why != "" {
		d.warnings = append(d.warnings, "the deploy is not rolled back: "+why)
		return outcome
	}
	s, target := d.session, *d.previous
	rollback := &wait.Rollback{From: s.index.Last(nil).Number, To: target.Number, ExitCode: wait.ExitUnknown, Items: []wait.Item{}}
	report.Release.Rollback = rollback
	s.startClock(s.opts.RollbackTimeout)
	for _, item := range report.Items {
		s.drop(item)
	}
	in, ok := s.storedInput(target)
	if !ok {
		return wait.OutcomeRollbackFailed
	}
	// The old revision has no claim on what another release has adopted since.
	s.opts.Adopt = false
	restored, restoredOutcome := s.newDeploy(in, &target).run()
	rollback.State, rollback.ExitCode, rollback.Items = restored.State, restored.ExitCode, restored.Items
	// The old revision is back even if a finalizer holds up the pruning.
	if restoredOutcome != wait.OutcomeAvailable || restored.ExitCode > wait.ExitNotYet || len(s.problems) > 0 {
		return wait.OutcomeRollbackFailed
	}
	return wait.OutcomeRolledBack
}
