package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/quorum"
	"github.com/upyet/upyet/internal/report"
	"github.com/upyet/upyet/internal/served"
	"github.com/upyet/upyet/wait"
)

type apisFlags struct {
	opts   served.Options
	fleet  fleetFlags
	output format
}

func (a *app) apisCommand() *cobra.Command {
	var f apisFlags
	cmd := &cobra.Command{
		Use:   "apis [KIND.GROUP[/VERSION]...]",
		Short: "Say which APIs are served, or wait until they are",
		Example: `  upyet apis
  upyet apis HTTPRoute.gateway.networking.k8s.io/v1
  upyet apis certificates.cert-manager.io issuers.cert-manager.io --wait
  upyet apis HTTPRoute.gateway.networking.k8s.io --contexts 'prod-*'`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.apis(cmd.Context(), f, args) },
	}
	cmd.Flags().BoolVar(&f.opts.Wait, "wait", false, "Wait until all of them are served")
	cmd.Flags().DurationVar(&f.opts.Timeout, "timeout", defaultTimeout, "How long to wait; with 0, look once")
	f.fleet.bindQuorum(cmd.Flags())
	f.output.bind(cmd.Flags(), jsonlFormat)
	a.reportsToCI(cmd)
	return cmd
}

func (a *app) apis(ctx context.Context, f apisFlags, args []string) error {
	if f.opts.Timeout < 0 {
		return errors.New("--timeout cannot be negative; with --timeout 0 upyet looks once")
	}
	kinds := make([]apis.Kind, len(args))
	for i, arg := range args {
		var err error
		if kinds[i], err = apis.ParseKind(arg); err != nil {
			return err
		}
	}
	plan, err := a.plan(ctx, f.fleet)
	if err != nil {
		return err
	}
	f.opts.OnChange = func(served.Item) {}
	// end gives the time to show, which is none for a look.
	end := func() time.Duration { return 0 }
	// A listing tells of nothing but trouble on the way, so its verdicts are written at the end.
	streamed := f.opts.Wait && len(kinds) > 0
	if f.opts.Wait {
		began, p := time.Now(), a.showProgress(ctx, &plan, f.fleet.given(), report.Text{}, f.output)
		f.opts.OnChange, end = p.apiListener(), func() time.Duration { p.end(); return time.Since(began) }
	}

	if f.fleet.given() {
		endTwins := a.pointOutTwins(ctx, plan.Members)
		r, err := plan.AskAPIs(ctx, kinds, f.opts)
		text := report.Text{Elapsed: end()}
		if endTwins(); err != nil {
			return err
		}
		result[quorum.APIs, served.Item]{
			report: r, items: r.Items, code: wait.ExitCode(r.ExitCode), text: fleetText(plan, f.fleet, text).WriteAPIs, streamed: streamed,
			findings: func() []report.Finding { return report.APIFindings(r.Items) },
		}.deliver(a, f.output)
		return nil
	}

	m := plan.Members[0]
	f.opts.Cluster, f.opts.Namespace = m.Name, m.Namespace
	r, err := served.Ask(ctx, m.Config, kinds, f.opts)
	elapsed := end()
	if err != nil {
		return err
	}
	code := quorum.APIExitCode(r.State)
	if ctx.Err() != nil {
		code = wait.ExitInterrupted
	}
	r.ExitCode = int(code)
	result[served.Report, served.Item]{
		report: r, items: r.Items, code: code, streamed: streamed,
		text:     func(w io.Writer, r served.Report) error { return report.APIs(w, r, elapsed) },
		findings: func() []report.Finding { return report.APIFindings(r.Items) },
	}.deliver(a, f.output)
	return nil
}
