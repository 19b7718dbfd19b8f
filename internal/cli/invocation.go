package cli

import (
	"context"
	"errors"
	"time"

	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/wait"
)

// An invocation is one run of apply, wait or status, on one cluster or on a fleet.
type invocation struct {
	rollout.Operation
	runner rollout.Runner
	fleet  fleetFlags
	output format
	text   printer.Text

	showElapsed, showProgress bool
}

// newInvocation resolves the flags that apply, wait and status share. The caller must set Do.
func (a *app) newInvocation(ctx context.Context, fleet fleetFlags, verdicts verdictFlags, files fileFlags) (invocation, error) {
	runner, err := a.newRunner(ctx, fleet)
	if err != nil {
		return invocation{}, err
	}
	opts, err := a.waitOptions(ctx, verdicts, files)
	if err != nil {
		return invocation{}, err
	}
	return invocation{
		Operation: rollout.Operation{Options: opts}, runner: runner, fleet: fleet, output: verdicts.output,
		text: printer.Text{Done: opts.Done, Deleted: opts.Deleted, Strict: opts.Strict, NoLogs: opts.NoLogs},
	}, nil
}

// execute runs the invocation, prints its report and sets the exit code.
func (a *app) execute(ctx context.Context, inv invocation) error {
	if p := inv.Options.Probe; p != nil && p.Address+p.TLSAddress != "" && len(inv.runner.Members) > 1 {
		return errors.New("one address would answer the probes of every cluster; leave --probe-address and --probe-tls-address out, or run on one cluster")
	}
	if len(inv.runner.Waves) == 0 { // Each wave has the whole timeout.
		inv.Options.Timeout = a.timeout.left()
	}
	started, stopProgress := time.Now(), func() {}
	if inv.showProgress {
		p := a.startProgress(ctx, &inv.runner, inv.fleet.isSet(), inv.text, inv.output)
		inv.Options.OnChange, inv.Options.OnDrop, stopProgress = p.objectChanged, p.view.Remove, p.stop
	}
	finish := func() {
		stopProgress()
		if inv.showElapsed {
			inv.text.Elapsed = a.timeout.reading + time.Since(started)
		}
	}

	if !inv.fleet.isSet() {
		m := inv.runner.Members[0]
		inv.Options.Cluster = m.Name
		r, err := inv.Do(ctx, m, inv.Options)
		finish()
		if err != nil && r.ExitCode != wait.ExitInterrupted { // An interrupted run still has a report.
			return err
		}
		a.printReport(r, inv)
		return nil
	}

	stopDuplicateCheck := a.checkDuplicates(ctx, inv.runner.Members)
	r, err := inv.runner.Run(ctx, inv.Operation)
	finish()
	stopDuplicateCheck()
	if err != nil {
		return err
	}
	a.warn(r.Warnings)
	result[rollout.FleetReport, wait.Item]{
		report: r, items: r.Items, code: r.ExitCode, text: fleetText(inv.runner, inv.fleet, inv.text).Write, streamed: inv.showProgress,
		findings: func() []printer.Finding { return inv.text.Findings(r.Items, a.ci.input) },
	}.write(a, inv.output)
	return nil
}

// printReport prints the report on one cluster, or on a dump.
func (a *app) printReport(r wait.Report, inv invocation) {
	a.warn(r.Warnings)
	result[wait.Report, wait.Item]{
		report: r, items: r.Items, code: r.ExitCode, text: inv.text.Write, streamed: inv.showProgress,
		findings: func() []printer.Finding { return inv.text.Findings(r.Items, a.ci.input) },
	}.write(a, inv.output)
}
