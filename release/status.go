package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// Query names a release whose objects are to be judged.
type Query struct {
	Namespace, Name string
	// Match also compares the objects with their stored manifests, as wait.Matching does.
	// That is always done for a revision that has not succeeded, as its writes may not have been made.
	Match bool
}

// Wait is wait.Until for the objects of a release's newest revision. It also waits for the release to exist.
func Wait(ctx context.Context, cfg *rest.Config, q Query, opts wait.Options) (wait.Report, error) {
	return judge(ctx, cfg, q, opts, wait.Until)
}

// Look is wait.Look for the objects of a release's newest revision.
func Look(ctx context.Context, cfg *rest.Config, q Query, opts wait.Options) (wait.Report, error) {
	opts.Once = true
	return judge(ctx, cfg, q, opts, wait.Look)
}

func judge(ctx context.Context, cfg *rest.Config, q Query, waitOpts wait.Options,
	run func(context.Context, *rest.Config, []wait.Target, wait.Options) (wait.Report, error),
) (wait.Report, error) {
	opts := Options{Name: q.Name}
	opts.Apply.Namespace, opts.Apply.Wait = q.Namespace, waitOpts
	if err := opts.complete(); err != nil {
		return usageError(err)
	}
	s, err := open(ctx, cfg, opts)
	if err != nil {
		return usageError(err)
	}
	defer s.close()
	newest := s.awaitRevision()
	switch {
	case len(s.problems) > 0:
		return s.report(wait.Report{}, wait.OutcomeUnknown)
	case newest == nil:
		return s.report(waitOpts.Summarize([]wait.Item{s.notFound()}), wait.OutcomeNotApplied)
	}
	targets, hasPostHooks, ok := s.targets(*newest, q.Match && !waitOpts.Deleted)
	if !ok {
		return s.report(wait.Report{}, newest.Outcome)
	}
	if s.index.Deleting {
		s.warnings = append(s.warnings, "a delete of the release has begun; run it again to finish it")
	}
	report, err := run(s.ctx, s.conn.Config(), targets, s.applyOptions().Wait)
	if report.ExitCode == wait.ExitUsage {
		return report, err
	}
	if report.ExitCode == wait.ExitOK && !waitOpts.Deleted && (hasPostHooks || newest.HookFailed) {
		newest = s.awaitHooks(newest)
	}
	return s.report(report, newest.Outcome)
}

// awaitHooks fails the run unless the revision has succeeded, as its objects may work while its hooks have not run. It returns the revision as it then is.
func (s *session) awaitHooks(r *record.Revision) *record.Revision {
	ctx, cancel := s.timeLeft(0)
	defer cancel()
	for r.Outcome == wait.OutcomePending && !s.opts.Apply.Wait.Once && s.pause(ctx) && s.load() {
		r = cmp.Or(s.index.Last(func(other record.Revision) bool { return other.Number == r.Number }), r)
	}
	v := health.Verdict{State: health.NotYet, Reason: HooksNotRun, Message: fmt.Sprintf("revision %d has not run all of its hooks; if no run is under way, apply it again", r.Number)}
	if r.HookFailed && r.Outcome == wait.OutcomeFailed {
		v.State, v.Message = health.Failed, fmt.Sprintf("revision %d has failed at its %s", r.Number, r.Cause)
	}
	if !record.HasSucceeded(*r) && len(s.problems) == 0 {
		s.fail(s.recordItem(v))
	}
	return r
}

// awaitRevision returns nil if there is no release by the end of the wait.
func (s *session) awaitRevision() *record.Revision {
	ctx, cancel := s.timeLeft(0)
	defer cancel()
	opts, shown := s.opts.Apply.Wait, false
	for s.load() && s.index.Last(nil) == nil && !opts.Once && !opts.Deleted {
		if !shown {
			s.notify(s.notFound())
			shown = true
		}
		if !s.pause(ctx) {
			return nil
		}
	}
	if shown {
		s.drop(s.notFound())
	}
	return s.index.Last(nil)
}

// pause waits between two reads of the record, and reports whether there is time for the next. One that is cut short would make the result Unknown.
func (s *session) pause(ctx context.Context) bool {
	return (s.deadline.IsZero() || time.Until(s.deadline) >= 2*lockRetry) && kube.Sleep(ctx, lockRetry, nil)
}

func (s *session) notFound() wait.Item {
	return s.recordItem(health.Verdict{State: health.Missing, Reason: ReleaseNotFound, Message: fmt.Sprintf("there is no release %s", s.name)})
}

func (s *session) targets(newest record.Revision, match bool) (targets []wait.Target, hasPostHooks, ok bool) {
	if match || !record.HasSucceeded(newest) && !s.opts.Apply.Wait.Deleted {
		in, ok := s.storedInput(newest)
		for _, obj := range in.objects {
			targets = append(targets, wait.Matching(obj.Unstructured, s.name.Namespace))
		}
		post := slices.Concat(hooksOf(in.hooks, wait.PostInstall), hooksOf(in.hooks, wait.PostUpgrade), hooksOf(in.hooks, wait.PostRollback))
		return targets, len(post) > 0 && !newest.NoHooks, ok
	}
	for _, o := range s.index.Sorted() {
		if !o.Left {
			targets = append(targets, wait.Object(schema.GroupVersionKind{Group: o.Group, Version: o.Version, Kind: o.Kind}, o.Namespace, o.Name))
		}
	}
	return targets, false, true
}
