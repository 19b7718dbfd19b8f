package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/wait"
)

type apisFlags struct {
	opts   rollout.APIOptions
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
	f.fleet.bindAtLeast(cmd.Flags())
	f.output.bind(cmd.Flags(), jsonlFormat)
	a.enableCIReport(cmd)
	return cmd
}

func (a *app) apis(ctx context.Context, f apisFlags, args []string) error {
	if f.opts.Timeout < 0 {
		return errors.New("--timeout cannot be negative; with --timeout 0 upyet looks once")
	}
	kinds := make([]apis.Kind, len(args))
	for i, arg := range args {
		var err error
		kinds[i], err = apis.ParseKind(arg)
		if err != nil {
			return err
		}
	}
	runner, err := a.newRunner(ctx, f.fleet)
	if err != nil {
		return err
	}
	f.opts.OnChange = func(rollout.APIItem) {}
	// stopProgress returns the elapsed time to show, which is zero without --wait.
	stopProgress := func() time.Duration { return 0 }
	// With no kinds, only failures are reported along the way, so the verdicts are written at the end.
	streamed := f.opts.Wait && len(kinds) > 0
	if f.opts.Wait {
		started := time.Now()
		p := a.startProgress(ctx, &runner, f.fleet.isSet(), printer.Text{}, f.output)
		f.opts.OnChange = p.apiListener()
		stopProgress = func() time.Duration {
			p.stop()
			return time.Since(started)
		}
	}

	if f.fleet.isSet() {
		stopDuplicateCheck := a.checkDuplicates(ctx, runner.Members)
		r, err := runner.CheckAPIs(ctx, kinds, f.opts)
		text := printer.Text{Elapsed: stopProgress()}
		stopDuplicateCheck()
		if err != nil {
			return err
		}
		result[rollout.FleetAPIReport, rollout.APIItem]{
			report: r, items: r.Items, code: wait.ExitCode(r.ExitCode), text: fleetText(runner, f.fleet, text).WriteAPIs, streamed: streamed,
			findings: func() []printer.Finding { return printer.APIFindings(r.Items) },
		}.write(a, f.output)
		return nil
	}

	m := runner.Members[0]
	f.opts.Cluster, f.opts.Namespace = m.Name, m.Namespace
	r, err := rollout.CheckAPIs(ctx, m.Config, kinds, f.opts)
	elapsed := stopProgress()
	if err != nil {
		return err
	}
	code := rollout.APIExitCode(r.State)
	if ctx.Err() != nil {
		code = wait.ExitInterrupted
	}
	r.ExitCode = int(code)
	result[rollout.APIReport, rollout.APIItem]{
		report: r, items: r.Items, code: code, streamed: streamed,
		text:     func(w io.Writer, r rollout.APIReport) error { return printer.APIs(w, r, elapsed) },
		findings: func() []printer.Finding { return printer.APIFindings(r.Items) },
	}.write(a, f.output)
	return nil
}
