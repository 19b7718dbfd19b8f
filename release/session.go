package release

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/lease"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// finishTimeout is the least time that a run has to prune, and to record its outcome. An interrupted one has less.
const (
	finishTimeout      = 10 * time.Second
	interruptedTimeout = 3 * time.Second
)

// A session is one call's connection to a release, with its lock and its record.
type session struct {
	opts Options
	name record.Name
	// ctx also ends when the lock is lost.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// direct is the connection. conn shares it, and once the lock is held, its writes wait while that cannot be renewed.
	direct, conn *kube.Conn
	mutex        *lease.Mutex
	user         func() string
	// waited means that another run has held the lock first.
	waited     bool
	background sync.WaitGroup

	// input is that of an apply or a diff. If there is a chart, it is what that has rendered for an Info.
	input       input
	chart       Chart
	renderedFor Info
	// usageErr is an error in the input that has shown only after the first request.
	usageErr error
	// adoptsHelm means that the index has Helm's release added. adopted is the content of its revision, until that is stored.
	adoptsHelm, helmHasValues bool
	adopted                   *record.Content

	store *record.Store
	index record.Index
	// deadline is zero if there is none.
	deadline time.Time

	// notifying keeps the calls of OnChange and OnDrop apart.
	notifying sync.Mutex
	// problems are the items for a lock or a record that has ended the run.
	problems []wait.Item
	warnings []string
}

// open sends no request. The caller must close the session.
func open(ctx context.Context, cfg *rest.Config, opts Options) (*session, error) {
	direct, err := kube.ConnectBounded(cfg, cmp.Or(max(opts.Apply.Wait.Concurrency, 0), wait.DefaultConcurrency))
	if err != nil {
		return nil, err
	}
	s := &session{opts: opts, name: opts.name(), direct: direct, conn: direct}
	s.store = record.NewStore(direct, s.name)
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.startClock(opts.Apply.Wait.Timeout)
	return s, nil
}

func (s *session) close() {
	s.unlock()
	s.cancel(nil)
	s.background.Wait()
	s.direct.Close()
}

func (s *session) newClient() *apis.Client {
	client, _ := apis.NewClient(s.direct.Config(), apis.Options{Namespaces: []string{s.name.Namespace}}) // The same configuration has connected before.
	return client
}

func (s *session) startClock(timeout time.Duration) {
	s.deadline = time.Time{}
	if timeout > 0 {
		s.deadline = time.Now().Add(timeout)
	}
}

// timeLeft returns a context that ends at the deadline, or after atLeast if that is later.
func (s *session) timeLeft(atLeast time.Duration) (context.Context, context.CancelFunc) {
	if s.deadline.IsZero() {
		return context.WithCancel(s.ctx)
	}
	return context.WithTimeout(s.ctx, max(time.Until(s.deadline), atLeast))
}

// finishing returns the context in which the outcome is recorded. It outlasts an interrupt.
func (s *session) finishing() (context.Context, context.CancelFunc) {
	if s.ctx.Err() != nil {
		return context.WithTimeout(context.WithoutCancel(s.ctx), interruptedTimeout)
	}
	return s.timeLeft(finishTimeout)
}

// applyOptions returns those for the time that is left.
func (s *session) applyOptions() applier.Options {
	opts := applier.Options(s.opts.Apply)
	if !s.deadline.IsZero() {
		opts.Wait.Timeout = max(time.Until(s.deadline), time.Nanosecond)
	}
	if opts.Wait.OnChange != nil {
		opts.Wait.OnChange = func(e wait.Event) { s.notify(e.Item) }
	}
	if opts.Wait.OnDrop != nil {
		opts.Wait.OnDrop = s.drop
	}
	return opts
}

func (s *session) notify(item wait.Item) {
	s.notifying.Lock()
	defer s.notifying.Unlock()
	if onChange := s.opts.Apply.Wait.OnChange; onChange != nil {
		onChange(wait.Event{Time: time.Now(), Item: item})
	}
}

func (s *session) drop(item wait.Item) {
	s.notifying.Lock()
	defer s.notifying.Unlock()
	if onDrop := s.opts.Apply.Wait.OnDrop; onDrop != nil {
		onDrop(item)
	}
}

// recordItem returns an item that stands for the release's record.
func (s *session) recordItem(v health.Verdict) wait.Item {
	return wait.Item{Cluster: s.opts.Apply.Wait.Cluster, APIVersion: "v1", Kind: "Secret", Namespace: s.name.Namespace, Name: s.name.Parent(), Verdict: v}
}

// fail ends the run with an item that says why.
func (s *session) fail(item wait.Item) bool {
	s.problems = append(s.problems, item)
	s.notify(item)
	return false
}

// sideOptions are applyOptions for hooks and a chart's CRDs, which the user's patterns are not about.
func (s *session) sideOptions() applier.Options {
	all := s.applyOptions()
	all.Wait.Skip, all.Wait.Probe, all.Wait.Strict = nil, nil, false
	return applier.Options{Wait: all.Wait, Namespace: all.Namespace, FieldManager: all.FieldManager, NoPreflight: all.NoPreflight}
}

// load reads the record, and makes any other reads meanwhile. A run that holds the lock knows that a pending revision is a killed run's.
func (s *session) load(others ...func(context.Context) error) bool {
	return s.tryRead("read the release's record", func(ctx context.Context) (err error) {
		var group errgroup.Group
		for _, read := range others {
			group.Go(func() error { return read(ctx) })
		}
		s.index, err = s.store.Load(ctx)
		if err = cmp.Or(err, group.Wait()); err != nil {
			return err
		}
		newest := s.index.Last(nil)
		if newest != nil && newest.Outcome == wait.OutcomePending && s.mutex != nil {
			newest.Outcome, newest.Cause = wait.OutcomeInterrupted, "its run ended without recording an outcome"
		}
		for _, r := range []*record.Revision{newest, s.index.Last(record.IsAvailable)} {
			if r != nil && err == nil {
				err = s.store.Verify(ctx, r.Manifests)
			}
		}
		return err
	})
}

// useRecordedOptions makes a rollback or a delete treat fields as the last deploy did, unless the caller has said otherwise.
func (s *session) useRecordedOptions() {
	opts := &s.opts.Apply
	if opts.FieldManager == kube.FieldManager {
		opts.FieldManager = cmp.Or(s.index.FieldManager, kube.FieldManager)
	}
	if len(opts.IgnoreFields) > 0 {
		return
	}
	for _, text := range s.index.IgnoreFields {
		if pattern, err := applier.ParseFieldPattern(text); err == nil {
			opts.IgnoreFields = append(opts.IgnoreFields, pattern)
		}
	}
}

func (s *session) save(ctx context.Context) bool {
	return s.try(ctx, "write the release's record", func() error { return s.store.Save(ctx, s.index) })
}

// report returns the Report for these items and the session's problems.
func (s *session) report(report wait.Report, outcome wait.Outcome) (wait.Report, error) {
	if s.usageErr != nil {
		return usageError(s.usageErr)
	}
	opts := s.opts.Apply.Wait
	lost := errors.Is(context.Cause(s.ctx), lease.ErrLost)
	if lost {
		s.problems = []wait.Item{s.lockItem(health.Verdict{Reason: LockLost, Message: "the lock could not be renewed, and " + lease.ErrLost.Error() + "; run this again"})}
	}
	if len(s.problems) > 0 {
		report.Items = append(report.Items, s.problems...)
		summary := opts.Summarize(report.Items)
		report.State, report.ExitCode = summary.State, max(summary.ExitCode, wait.ExitNotYet)
	}
	if report.Items == nil {
		report.Items = []wait.Item{}
	}
	report.Warnings = slices.Concat(s.input.warnings, report.Warnings, s.warnings)
	if report.Release == nil {
		report.Release = &wait.Release{}
	}
	report.Release.Name, report.Release.Namespace, report.Release.Outcome = s.name.Name, s.name.Namespace, outcome
	if newest := s.index.Last(nil); newest != nil {
		report.Release.Revision = newest.Number
	}
	err := s.ctx.Err()
	switch {
	case lost:
		report.ExitCode, report.Release.Outcome, err = wait.ExitUnknown, wait.OutcomeUnknown, nil
	case errors.Is(err, context.Canceled):
		report.ExitCode = wait.ExitInterrupted
	}
	return report, err
}

func usageError(err error) (wait.Report, error) { return wait.Report{ExitCode: wait.ExitUsage}, err }
