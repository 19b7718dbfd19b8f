package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/observer"
	"github.com/upyet/upyet/internal/status/probe"
)

var errNoTargets = errors.New("there is nothing to wait for")

// A run is one call of Until, Look, Overview or Follow: an observer, the table that it fills, and a stop rule.
type run struct {
	opts     Options
	conn     *kube.Conn
	client   *apis.Client
	observer *observer.Observer
	table    *table
	skips    *skipMatcher
	rule     stopRule
	began    time.Time
}

// An input is what a run receives from its caller while it waits.
type input interface {
	// state reports whether more may come, and when the last came. That time is zero if none has.
	state() (open bool, last time.Time)
	// wait is observer.Observer.Wait, which also returns after an input.
	wait(ctx context.Context, deadline time.Time)
	// halt tells the caller that a failure is confirmed. It is called only while more may come.
	halt()
}

// noInput is the input of a run whose targets are all known at the start.
type noInput struct{ observer *observer.Observer }

func (noInput) state() (bool, time.Time)                       { return false, time.Time{} }
func (n noInput) wait(ctx context.Context, deadline time.Time) { n.observer.Wait(ctx, deadline) }
func (noInput) halt()                                          {}

// A strategy is how a run reads the cluster, and when it stops.
type strategy struct {
	mode   observer.Mode
	decide func(stopInput) (since time.Time, decided bool)
}

func (o Options) strategy() strategy {
	if o.Once {
		return strategy{observer.Once, whenRead}
	}
	return strategy{observer.Watch, whenFinished}
}

func snapshotStrategy() strategy { return strategy{observer.Snapshot, whenRead} }

// startRun returns a run with no targets yet. The caller must close it.
func startRun(ctx context.Context, cfg *rest.Config, opts Options, s strategy, namespace string) (*run, error) {
	r := &run{opts: opts, table: newTable(opts), skips: newSkipMatcher(opts.Skip), rule: stopRule{decide: s.decide}, began: time.Now()}
	if opts.Timeout > 0 {
		r.rule.deadline = r.began.Add(opts.Timeout)
	}
	observing := observer.Options{
		Mode: s.mode, Grace: opts.Grace, Settle: opts.Settle, Rules: opts.Rules, NoLogs: opts.NoLogs,
		Skip: r.skips.match, OnStatus: r.table.setObserved, OnGone: r.table.remove,
	}
	if opts.Probe != nil {
		if err := probe.Options(*opts.Probe).Check(); err != nil {
			return nil, err
		}
		observing.Prober = probe.New(probe.Options(*opts.Probe))
	}
	var err error
	r.conn, r.client, err = connect(cfg, cmp.Or(max(opts.Concurrency, 0), DefaultConcurrency), namespace)
	if err != nil {
		return nil, err
	}
	r.observer = observer.Start(ctx, r.conn, r.client, observing)
	return r, nil
}

// connect allows any number of requests in flight if inFlight is 0. The namespace is for apis.Options.
func connect(cfg *rest.Config, inFlight int, namespace string) (*kube.Conn, *apis.Client, error) {
	conn, err := kube.ConnectBounded(cfg, inFlight)
	if err != nil {
		return nil, nil, err
	}
	client, err := apis.NewClient(conn.Config(), apis.Options{Namespaces: []string{namespace}})
	if err != nil {
		conn.Close()
		return nil, nil, err
	}
	return conn, client, nil
}

func (r *run) close() {
	r.observer.Stop()
	r.conn.Close()
}

// runTargets waits for the targets, and reports on each object once.
func runTargets(ctx context.Context, cfg *rest.Config, targets []Target, opts Options, s strategy) (Report, error) {
	if len(targets) == 0 {
		return usageError(errNoTargets)
	}
	r, err := startRun(ctx, cfg, opts, s, firstNamespace(targets))
	if err != nil {
		return usageError(err)
	}
	defer r.close()
	if err := r.addTargets(ctx, targets, s.mode); err != nil {
		return usageError(err)
	}
	r.loop(ctx, noInput{r.observer})
	return r.report(ctx, unique(r.table.sorted()))
}

func usageError(err error) (Report, error) { return Report{ExitCode: ExitUsage}, err }

// loop does what the stop rule asks, until that says to stop.
func (r *run) loop(ctx context.Context, from input) {
	defer r.observer.StopReading()
	var state stopState
	for state.phase != phaseDone {
		r.observer.Sync()
		in := r.stopInput(ctx, state, from)
		var act action
		state, act = r.rule.next(state, in)
		switch act {
		case actResync:
			r.observer.Resync(state.cutoff(in.counts))
			from.wait(ctx, r.rule.wakeAt(state, in))
		case actWait:
			from.wait(ctx, r.rule.wakeAt(state, in))
		case actEndSettling:
			r.observer.EndSettling()
		case actHaltWriter:
			from.halt()
		case actAbandon:
			r.observer.Abandon(state.cutoff(in.counts))
			r.observer.Sync()
		case actCheck, actStop:
		}
	}
}

func (r *run) stopInput(ctx context.Context, state stopState, from input) stopInput {
	writing, lastInput := from.state()
	in := stopInput{
		now: time.Now(), counts: r.table.counts, lastChange: r.observer.LastChange(),
		lastInput: latest(r.began, lastInput), writing: writing, canceled: ctx.Err() != nil,
	}
	if state.phase != phaseWatching {
		in.unread = r.observer.Unread(state.cutoff(in.counts))
	}
	return in
}

// report diagnoses the rows, and returns their Report and the context's error.
func (r *run) report(ctx context.Context, rows []*row) (Report, error) {
	warnings := r.diagnose(rows)
	items := make([]Item, len(rows))
	for i, row := range rows {
		items[i] = row.item(r.opts.Cluster, row.status.Verdict)
	}
	// One item says why the run took longer than its pods did.
	settled := slices.IndexFunc(rows, func(row *row) bool { return row.status.Settled && row.status.State == health.Available })
	if settled >= 0 && !r.opts.Settle.AllPods {
		items[settled].Warnings = append(items[settled].Warnings, fmt.Sprintf(
			"the run waited to see that pods stay up for %s; a readiness probe on each container ends that wait, and --settle changes it", r.opts.Settle.Duration))
	}

	report := r.opts.Summarize(items)
	report.Warnings = warnings
	if report.State != health.Unknown {
		report.Warnings = append(report.Warnings, r.skips.warnings()...)
	}
	err := ctx.Err()
	switch {
	case errors.Is(err, context.Canceled):
		report.ExitCode = ExitInterrupted
	case err != nil && report.ExitCode == ExitOK:
		report.ExitCode = ExitUnknown // It looked done, but that was not confirmed.
	}
	return report, err
}

// diagnose adds logs, Events and owned objects to the rows' verdicts.
func (r *run) diagnose(rows []*row) (warnings []string) {
	if r.opts.Deleted {
		return nil
	}
	statuses := make([]*observer.Status, len(rows))
	for i, row := range rows {
		statuses[i] = &row.status
	}
	omitted := r.observer.Explain(statuses)
	if omitted == 0 {
		return nil
	}
	return []string{fmt.Sprintf("logs, Events and owned objects were read for %d objects, and not for the other %d", observer.MaxDiagnosed, omitted)}
}

func (o Options) goal() observer.Goal {
	if o.Deleted {
		return observer.Deleted
	}
	return observer.Healthy
}
