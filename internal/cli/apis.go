package cli

import (
	"context"
	"errors"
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
	f.output.bind(cmd.Flags())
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
	if f.opts.OnChange = func(served.Item) {}; f.fleet.given() {
		return a.apisOfFleet(ctx, f, plan, kinds)
	}

	began, m := time.Now(), plan.Members[0]
	f.opts.Cluster, f.opts.Namespace = m.Name, m.Namespace
	if f.opts.Wait {
		f.opts.OnChange = report.APIProgress(a.Err, began)
	}
	r, err := served.Ask(ctx, m.Config, kinds, f.opts)
	if err != nil {
		return err
	}
	code := quorum.APIExitCode(r.State)
	if ctx.Err() != nil {
		code = wait.ExitInterrupted
	}
	r.ExitCode = int(code)

	switch {
	case f.output == jsonFormat:
		err = report.JSON(a.Out, r)
	case f.opts.Wait:
		err = report.APIs(a.Out, r, time.Since(began))
	default:
		err = report.APIs(a.Out, r, 0)
	}
	a.exit(code, err)
	return nil
}

func (a *app) apisOfFleet(ctx context.Context, f apisFlags, plan quorum.Plan, kinds []apis.Kind) error {
	began, text := time.Now(), report.Text{}
	if f.opts.Wait {
		f.opts.OnChange = a.fleetProgress(&plan, text).APIChange
	}
	endTwins := a.pointOutTwins(ctx, plan.Members)
	r, err := plan.AskAPIs(ctx, kinds, f.opts)
	if f.opts.Wait {
		text.Elapsed = time.Since(began)
	}
	if endTwins(); err != nil {
		return err
	}
	a.exit(wait.ExitCode(r.ExitCode), render(a.Out, f.output, r, fleetText(plan, f.fleet, text).WriteAPIs))
	return nil
}
