package release

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/wait"
)

// Delete deletes the release's objects by the rules of pruning, waits until they have gone, and then deletes its
// record and its lock. What it keeps belongs to no release afterwards. A release that does not exist is only a warning.
func Delete(ctx context.Context, cfg *rest.Config, opts Options) (wait.Report, error) {
	opts.RollbackOnFailure, opts.Apply.Wait.Deleted = false, true
	if err := opts.complete(); err != nil {
		return usageError(err)
	}
	s, err := open(ctx, cfg, opts)
	if err != nil {
		return usageError(err)
	}
	defer s.close()
	state := locked
	if opts.Apply.DryRun {
		s.opts.Apply.Wait.Once = true
	} else {
		state = s.lock()
	}
	if state == notLocked || state == locked && !s.loadWithHelm(false) {
		return s.report(wait.Report{}, wait.OutcomeNotApplied)
	}
	if !s.store.Exists() {
		s.warnings = append(s.warnings, fmt.Sprintf("there is no release %s", s.name))
	}
	existed := s.store.Exists()
	s.useRecordedOptions()
	report, outcome := s.deleteAll(state == locked)
	if slices.ContainsFunc(report.Items, func(item wait.Item) bool { return item.Hook != "" && item.State == health.Failed }) {
		s.warnings = append(s.warnings, "to delete the release without its hooks, use --no-hooks")
	}
	if !existed && outcome == wait.OutcomeDeleted {
		outcome = wait.OutcomeNotApplied
	}
	return s.report(report, outcome)
}

// deleteHooks returns the hooks of the newest revision, and reports whether they have passed their preflight.
func (s *session) deleteHooks() (*hookRunner, bool) {
	in, ok := input{}, true
	if newest := s.index.Last(nil); newest != nil && !s.opts.NoHooks {
		in, ok = s.storedInput(*newest)
	}
	hooks := s.newMembers(in).newHookRunner()
	if s.index.Deleting {
		return hooks, ok && hooks.check(wait.PostDelete)
	}
	return hooks, ok && hooks.check(wait.PreDelete, wait.PostDelete)
}

func (s *session) deleteAll(hasNamespace bool) (wait.Report, wait.Outcome) {
	writes := hasNamespace && !s.opts.Apply.DryRun
	hooks, ok := s.deleteHooks()
	// A delete that has begun before has run the first hooks already.
	if !ok || writes && !s.index.Deleting && !hooks.run(wait.PreDelete) {
		return s.opts.Apply.Wait.Summarize(hooks.items), wait.OutcomeNotApplied
	}
	ctx, cancel := s.timeLeft(finishTimeout)
	defer cancel()
	s.index.Deleting = true
	if writes && s.store.Exists() && !s.save(ctx) {
		return wait.Report{}, wait.OutcomeNotApplied
	}
	// The release's own namespace has the lock and the record, so it goes after them.
	own := object.Ref{Kind: namespaceKind, Name: s.name.Namespace}
	var entries, last []inventory.Entry
	for _, o := range s.index.Sorted() {
		if o.Ref() == own && s.opts.DeleteData {
			last = append(last, o.Entry())
		} else {
			entries = append(entries, o.Entry())
		}
	}
	p := s.newPruning()
	p.final = true
	pruned := p.run(entries)
	if writes && s.ctx.Err() == nil && s.opts.Apply.Wait.Summarize(pruned).ExitCode == wait.ExitOK {
		hooks.run(wait.PostDelete)
	}
	items := slices.Concat(pruned, hooks.items)
	report := s.opts.Apply.Wait.Summarize(items)
	switch {
	case s.ctx.Err() != nil:
		return report, wait.OutcomeInterrupted
	case report.ExitCode != wait.ExitOK:
		return report, outcomeOfCode(report.ExitCode)
	case writes:
		ctx, cancel := s.finishing()
		defer cancel()
		if !s.try(ctx, "delete the release's record", func() error { return s.store.Remove(ctx) }) {
			return report, wait.OutcomeUnknown
		}
		s.unlock()
		s.conn, s.index.Revisions = s.direct, nil
	}
	for _, e := range entries {
		delete(s.index.Objects, e.Ref) // A dry run has left them there.
	}
	report = s.opts.Apply.Wait.Summarize(append(items, p.run(last)...))
	if !slices.ContainsFunc(report.Items, func(item wait.Item) bool { return item.Action != wait.Kept }) {
		report.State = health.Missing
	}
	if s.opts.Apply.DryRun {
		return report, wait.OutcomeNotApplied
	}
	return report, wait.OutcomeDeleted
}
