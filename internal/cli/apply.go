package cli

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

// heapBallast is never touched. It keeps the collector from running a dozen times while the heap is still small, which takes a tenth of a short run.
const heapBallast = 24 << 20

func (a *app) applyCommand() *cobra.Command {
	var f deployFlags
	cmd := &cobra.Command{
		Use:   "apply (-f PATH | -k DIR | --chart CHART) [--release NAME]",
		Short: "Apply manifests in dependency order, then wait until they are up",
		Example: `  upyet apply -f deploy/ -R
  upyet apply -f deploy/ --release shop -n shop --rollback-on-failure
  upyet apply --release shop --chart ./chart --values prod.yaml --set image.tag=1.4
  helm template shop ./chart | upyet apply -f - --release shop
  upyet apply -k overlays/prod --dry-run=server
  upyet apply -f deploy/ --contexts 'prod-*' --waves 1,25%,100%`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.apply(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	f.files.bind(flags)
	f.chart.bind(flags)
	f.release.bind(flags, "Deploy as the release of this `NAME`: record the objects, and prune those that leave the input")
	f.bind(flags)
	flags.BoolVar(&f.release.opts.RollbackOnFailure, "rollback-on-failure", false, "Return to the last revision that was available if the deploy fails or times out")
	flags.BoolVar(&f.release.opts.Test, "test", false, "Also run Helm's test hooks; their failure fails the deploy")
	flags.DurationVar(&f.release.opts.RollbackTimeout, "rollback-timeout", 0, "How long that rollback may take (default as --timeout)")
	a.enableCIReport(cmd)
	return cmd
}

func (a *app) apply(ctx context.Context, f deployFlags, args []string) error {
	if err := f.checkInput(args); err != nil {
		return err
	}
	if f.chart.isSet() && !f.release.isSet() {
		return errors.New("a chart is rendered for a release; name that with --release NAME")
	}
	rollsBack := f.release.opts.RollbackOnFailure && !bool(f.dryRun)
	if rollsBack && (!f.wait || f.verdicts.opts.Timeout == 0) {
		return errors.New("--rollback-on-failure needs to see the deploy fail, so it cannot go with --wait=false or --timeout 0")
	}
	defer runtime.KeepAlive(make([]byte, heapBallast))
	f.release.opts.RollbackTimeout = cmp.Or(f.release.opts.RollbackTimeout, f.verdicts.opts.Timeout)
	inv, err := a.newDeploy(ctx, &f)
	if err != nil {
		return err
	}
	src, err := a.loadSource(ctx, f.writeFlags, inv.runner.Members)
	if err != nil {
		return err
	}
	inv.Objects = src.objects
	hint := a.crdHint(src)
	inv.Do = func(ctx context.Context, m fleet.Member, waitOpts wait.Options) (wait.Report, error) {
		opts := f.release.options(m, f.opts, waitOpts)
		opts.Apply.Wait.OnChange = func(e wait.Event) {
			if hint(e.Item); waitOpts.OnChange != nil {
				waitOpts.OnChange(e)
			}
		}
		switch {
		case src.chart != nil:
			return release.ApplyChart(ctx, m.Config, src.chart, opts)
		case f.release.isSet():
			return release.Apply(ctx, m.Config, src.objects, opts)
		}
		return apply.Run(ctx, m.Config, src.objects, opts.Apply)
	}
	if rollsBack {
		inv.Undo = func(ctx context.Context, m fleet.Member, waitOpts wait.Options, report wait.Report) wait.Report {
			return undo(ctx, m, f.release.options(m, f.opts, waitOpts), report)
		}
	}
	return a.execute(ctx, inv)
}
