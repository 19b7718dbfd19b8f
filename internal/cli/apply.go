package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/wait"
)

type applyFlags struct {
	files    fileFlags
	verdicts verdictFlags
	fleet    fleetFlags
	opts     apply.Options
	dryRun   string
}

func (a *app) applyCommand() *cobra.Command {
	var f applyFlags
	cmd := &cobra.Command{
		Use:   "apply (-f PATH | -k DIR)",
		Short: "Apply manifests in dependency order, then wait until they are up",
		Example: `  upyet apply -f deploy/ -R
  helm template shop ./chart | upyet apply -f - -n shop
  upyet apply -k overlays/prod --dry-run=server
  upyet apply -f deploy/ --contexts 'prod-*' --waves 1,25%,100%`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.apply(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	f.files.bind(flags)
	f.fleet.bindAtLeast(flags)
	f.fleet.bindWaves(flags)
	f.verdicts.bind(flags, "How long applying and waiting may take; with 0, everything is sent and looked at once")
	f.verdicts.bindSettle(flags)
	flags.StringVar(&f.dryRun, "dry-run", "none", "With server, validate every object and store none")
	flags.Lookup("dry-run").NoOptDefVal = "server"
	flags.BoolVar(&f.opts.ForceConflicts, "force-conflicts", false, "Take fields over from other managers")
	flags.Var((*patterns)(&f.opts.Recreate), "recreate", "Objects to delete and create again if an immutable field has changed; repeats")
	a.enableCIReport(cmd)
	return cmd
}

func (a *app) apply(ctx context.Context, f applyFlags, args []string) error {
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; each file needs its own -f", args[0])
	case !f.files.isSet():
		return errors.New("name the manifests with -f PATH or -k DIR")
	case f.dryRun != "none" && f.dryRun != "server":
		return fmt.Errorf("--dry-run=%s is not supported; use server or none", f.dryRun)
	}
	// A reader that exits early, such as head, must not kill a deploy halfway through.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // It is never stopped, as stderr is written until the exit.

	f.opts.DryRun = f.dryRun == "server"
	inv, err := a.newInvocation(ctx, f.fleet, f.verdicts, f.files)
	if err != nil {
		return err
	}
	inv.Objects, err = a.loadManifests(ctx, f.files, commonNamespace(inv.runner.Members))
	if err != nil {
		return err
	}
	inv.text.DryRun = f.opts.DryRun
	inv.showElapsed, inv.showProgress = true, !f.opts.DryRun
	inv.Options.Once = inv.Options.Once || f.opts.DryRun
	inv.Do = func(ctx context.Context, m fleet.Member, waitOpts wait.Options) (wait.Report, error) {
		opts := f.opts
		opts.Namespace, opts.Wait = m.Namespace, waitOpts
		return apply.Run(ctx, m.Config, inv.Objects, opts)
	}
	return a.execute(ctx, inv)
}
