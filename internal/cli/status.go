package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/internal/report"
	"github.com/upyet/upyet/wait"
)

type statusFlags struct {
	targets  targetFlags
	verdicts verdictFlags
}

func (a *app) statusCommand() *cobra.Command {
	var f statusFlags
	cmd := &cobra.Command{
		Use:   "status [-f PATH | -k DIR | TYPE[/NAME]...]",
		Short: "Take one look at objects, or at a whole namespace",
		Example: `  upyet status -n shop
  upyet status -A -o json
  upyet status deploy/web`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.status(cmd.Context(), f, args) },
	}
	f.targets.bind(cmd.Flags())
	f.verdicts.bind(cmd.Flags(), "The most that the look may take")
	return cmd
}

func (a *app) status(ctx context.Context, f statusFlags, args []string) error {
	c, err := a.cluster.load()
	if err != nil {
		return err
	}
	opts, err := f.verdicts.options(c)
	if err != nil {
		return err
	}
	result, err := a.look(ctx, c, f.targets, args, opts)
	return a.conclude(result, err, f.verdicts.output, report.Text{Done: opts.Done, All: true})
}

func (a *app) look(ctx context.Context, c cluster, f targetFlags, args []string, opts wait.Options) (wait.Report, error) {
	if f.empty(args) {
		namespace, selector, err := f.scope(c.namespace)
		if err != nil {
			return wait.Report{}, err
		}
		return wait.Overview(ctx, c.config, namespace, selector, opts)
	}
	targets, err := a.targets(ctx, f, args, c.namespace)
	if err != nil {
		return wait.Report{}, err
	}
	return wait.Look(ctx, c.config, targets, opts)
}
