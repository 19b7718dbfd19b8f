package cli

import (
	"context"
	"errors"
	"time"

	"github.com/upyet/upyet/internal/quorum"
	"github.com/upyet/upyet/internal/report"
	"github.com/upyet/upyet/wait"
)

// A judgement is an apply, a wait or a look, on one cluster or on many.
type judgement struct {
	quorum.Question
	plan   quorum.Plan
	fleet  fleetFlags
	output format
	text   report.Text
	// timed shows how long it took, and live what happens meanwhile.
	timed, live bool
}

func (a *app) judge(ctx context.Context, j judgement) error {
	began := time.Now()
	j.text.Done = j.Options.Done
	if j.fleet.given() {
		return a.judgeFleet(ctx, j, began)
	}
	m := j.plan.Members[0]
	if j.Options.Cluster = m.Name; j.live {
		j.Options.OnChange = j.text.Progress(a.Err, began)
	}
	r, err := j.Ask(ctx, m, j.Options)
	if j.timed {
		j.text.Elapsed = time.Since(began)
	}
	return a.conclude(r, err, j.output, j.text)
}

func (a *app) judgeFleet(ctx context.Context, j judgement, began time.Time) error {
	if p := j.Options.Probe; p != nil && p.Address+p.TLSAddress != "" && len(j.plan.Members) > 1 {
		return errors.New("one address would answer the probes of every cluster; leave --probe-address and --probe-tls-address out, or run on one cluster")
	}
	if j.live {
		j.Options.OnChange = a.fleetProgress(&j.plan, j.text).Change
	}
	endTwins := a.pointOutTwins(ctx, j.plan.Members)
	v, err := j.plan.Judge(ctx, j.Question)
	if j.timed {
		j.text.Elapsed = time.Since(began)
	}
	if endTwins(); err != nil {
		return err
	}
	a.warn(v.Warnings)
	a.exit(v.ExitCode, render(a.Out, j.output, v, fleetText(j.plan, j.fleet, j.text).Write))
	return nil
}

// conclude prints a report and takes its exit code. An interrupt comes with a report, too.
func (a *app) conclude(r wait.Report, err error, output format, text report.Text) error {
	if err != nil && r.ExitCode != wait.ExitInterrupted {
		return err
	}
	a.warn(r.Warnings)
	a.exit(r.ExitCode, render(a.Out, output, r, text.Write))
	return nil
}
