package cli

import (
	"context"
	"errors"
	"time"

	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/wait"
)

// A judgement is an apply, a wait or a look, on one cluster or on many.
type judgement struct {
	rollout.Question
	plan   rollout.Plan
	fleet  fleetFlags
	output format
	text   printer.Text
	// timed shows how long it took, and live what happens meanwhile.
	timed, live bool
}

func (a *app) judge(ctx context.Context, j judgement) error {
	if p := j.Options.Probe; p != nil && p.Address+p.TLSAddress != "" && len(j.plan.Members) > 1 {
		return errors.New("one address would answer the probes of every cluster; leave --probe-address and --probe-tls-address out, or run on one cluster")
	}
	began, endProgress := time.Now(), func() {}
	j.text.Done, j.text.Strict, j.text.NoLogs = j.Options.Done, j.Options.Strict, j.Options.NoLogs
	if j.live {
		p := a.showProgress(ctx, &j.plan, j.fleet.given(), j.text, j.output)
		j.Options.OnChange, j.Options.OnDrop, endProgress = p.objectChanged, p.board.Drop, p.end
	}
	end := func() {
		if endProgress(); j.timed {
			j.text.Elapsed = time.Since(began)
		}
	}

	if !j.fleet.given() {
		m := j.plan.Members[0]
		j.Options.Cluster = m.Name
		r, err := j.Ask(ctx, m, j.Options)
		if end(); err != nil && r.ExitCode != wait.ExitInterrupted { // An interrupt comes with a report.
			return err
		}
		a.conclude(r, j)
		return nil
	}

	endTwins := a.pointOutTwins(ctx, j.plan.Members)
	v, err := j.plan.Judge(ctx, j.Question)
	end()
	if endTwins(); err != nil {
		return err
	}
	a.warn(v.Warnings)
	result[rollout.Verdicts, wait.Item]{
		report: v, items: v.Items, code: v.ExitCode, text: fleetText(j.plan, j.fleet, j.text).Write, streamed: j.live,
		findings: func() []printer.Finding { return j.text.Findings(v.Items, a.ci.input) },
	}.deliver(a, j.output)
	return nil
}

// conclude delivers the report on one cluster, or on a dump.
func (a *app) conclude(r wait.Report, j judgement) {
	a.warn(r.Warnings)
	result[wait.Report, wait.Item]{
		report: r, items: r.Items, code: r.ExitCode, text: j.text.Write, streamed: j.live,
		findings: func() []printer.Finding { return j.text.Findings(r.Items, a.ci.input) },
	}.deliver(a, j.output)
}
