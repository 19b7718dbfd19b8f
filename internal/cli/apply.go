package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// writeFlags are those of apply that decide what is written, and so what diff shows.
type writeFlags struct {
	files fileFlags
	opts  apply.Options
}

func (f *writeFlags) bind(flags *pflag.FlagSet) {
	f.files.bind(flags)
	flags.BoolVar(&f.opts.ForceConflicts, "force-conflicts", false, "Take fields over from other managers")
	flags.Var((*patterns)(&f.opts.Recreate), "recreate", "Objects to delete and create again if an immutable field has changed, or a Job has failed; repeats")
	flags.BoolVar(&f.opts.CreateNamespace, "create-namespace", false, "Create the objects' namespaces if they do not exist")
	flags.StringVar(&f.opts.FieldManager, "field-manager", kube.FieldManager, "The `NAME` under which fields are owned")
}

func (f *writeFlags) check(args []string) error {
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; each file needs its own -f", args[0])
	case !f.files.isSet():
		return errors.New("name the manifests with -f PATH or -k DIR")
	case f.opts.FieldManager == "":
		return errors.New("--field-manager cannot be empty; leave it out to use " + kube.FieldManager)
	}
	return nil
}

type applyFlags struct {
	writeFlags
	verdicts        verdictFlags
	fleet           fleetFlags
	dryRun          string
	preflight, wait bool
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
	f.bind(flags)
	f.fleet.bindAtLeast(flags)
	f.fleet.bindWaves(flags)
	f.verdicts.bind(flags, "How long applying and waiting may take; with 0, everything is sent and looked at once")
	f.verdicts.bindSettle(flags)
	flags.StringVar(&f.dryRun, "dry-run", "none", "With server, validate every object and store none")
	flags.Lookup("dry-run").NoOptDefVal = "server"
	flags.BoolVar(&f.preflight, "preflight", true, "Have the server validate every change before an existing object is changed")
	flags.BoolVar(&f.wait, "wait", true, "Wait until the objects are available; with false, exit 0 means only that the server accepted them")
	a.enableCIReport(cmd)
	return cmd
}

func (a *app) apply(ctx context.Context, f applyFlags, args []string) error {
	if err := f.check(args); err != nil {
		return err
	}
	switch {
	case f.dryRun != "none" && f.dryRun != "server":
		return fmt.Errorf("--dry-run=%s is not supported; use server or none", f.dryRun)
	case !f.wait && (f.verdicts.opts.Strict || f.verdicts.probe.enabled || len(f.fleet.runner.Waves) > 0):
		return errors.New("--strict, --probe and --waves need to know that the objects are available, so they cannot go with --wait=false")
	}
	// A reader that exits early, such as head, must not kill a deploy halfway through.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // It is never stopped, as stderr is written until the exit.

	f.opts.DryRun, f.opts.NoPreflight, f.opts.NoWait = f.dryRun == "server", !f.preflight, !f.wait
	inv, err := a.newInvocation(ctx, f.fleet, f.verdicts, f.files)
	if err != nil {
		return err
	}
	inv.Objects, err = a.loadManifests(ctx, f.files, commonNamespace(inv.runner.Members))
	if err != nil {
		return err
	}
	inv.text.DryRun, inv.text.NoWait = f.opts.DryRun, f.opts.NoWait
	inv.showElapsed, inv.showProgress = true, !f.opts.DryRun
	inv.Options.Once = inv.Options.Once || f.opts.DryRun
	inv.Do = func(ctx context.Context, m fleet.Member, waitOpts wait.Options) (wait.Report, error) {
		opts := f.opts
		opts.Namespace, opts.Wait = m.Namespace, waitOpts
		return apply.Run(ctx, m.Config, inv.Objects, opts)
	}
	return a.execute(ctx, inv)
}
