package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/report"
	"github.com/upyet/upyet/internal/served"
	"github.com/upyet/upyet/wait"
)

type apisFlags struct {
	opts   served.Options
	output format
}

func (a *app) apisCommand() *cobra.Command {
	var f apisFlags
	cmd := &cobra.Command{
		Use:   "apis [KIND.GROUP[/VERSION]...]",
		Short: "Say which APIs are served, or wait until they are",
		Example: `  upyet apis
  upyet apis HTTPRoute.gateway.networking.k8s.io/v1
  upyet apis certificates.cert-manager.io issuers.cert-manager.io --wait`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.apis(cmd.Context(), f, args) },
	}
	cmd.Flags().BoolVar(&f.opts.Wait, "wait", false, "Wait until all of them are served")
	cmd.Flags().DurationVar(&f.opts.Timeout, "timeout", defaultTimeout, "How long to wait; with 0, look once")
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
	c, err := a.cluster.load()
	if err != nil {
		return err
	}

	began := time.Now()
	f.opts.Cluster, f.opts.Namespace, f.opts.OnChange = c.name, c.namespace, func(served.Item) {}
	if f.opts.Wait {
		f.opts.OnChange = report.APIProgress(a.Err, began)
	}
	r, err := served.Ask(ctx, c.config, kinds, f.opts)
	if err != nil {
		return err
	}
	code := map[apis.State]wait.ExitCode{apis.Present: wait.ExitOK, apis.Absent: wait.ExitNotYet, apis.Unknown: wait.ExitUnknown}[r.State]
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
