package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/kube"
)

// writeFlags decide what is written, and so what diff shows.
type writeFlags struct {
	files   fileFlags
	chart   chartFlags
	release releaseFlags
	opts    apply.Options
}

// bind adds the flags that need no input. The caller has bound --release.
func (f *writeFlags) bind(flags *pflag.FlagSet) {
	f.release.bindPruning()
	flags.BoolVar(&f.opts.ForceConflicts, "force-conflicts", false, "Take fields over from other managers")
	flags.Var((*fieldPatterns)(&f.opts.IgnoreFields), "ignore-field", "A field to leave to whoever else has set it, such as deploy/web:spec.replicas; repeats")
	flags.Var((*patterns)(&f.opts.Recreate), "recreate", "Objects to delete and create again if an immutable field has changed, or a Job has failed; repeats")
	flags.BoolVar(&f.opts.CreateNamespace, "create-namespace", false, "Create the objects' namespaces if they do not exist")
	flags.StringVar(&f.opts.FieldManager, "field-manager", kube.FieldManager, "The `NAME` under which fields are owned")
}

// checkInput is for the commands that take manifests.
func (f *writeFlags) checkInput(args []string) error {
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; each file needs its own -f", args[0])
	case f.files.isSet() && f.chart.isSet():
		return errors.New("give a chart or manifests, not both; a chart's values go in --values FILE")
	case !f.files.isSet() && !f.chart.isSet():
		return errors.New("name the manifests with -f PATH or -k DIR, or a chart with --chart")
	case f.opts.FieldManager == "":
		return errors.New("--field-manager cannot be empty; leave it out to use " + kube.FieldManager)
	}
	return cmp.Or(f.chart.check(), f.release.check())
}

// dryRunFlag is the value of --dry-run.
type dryRunFlag bool

func (f *dryRunFlag) bind(flags *pflag.FlagSet, help string) {
	flags.VarPF(f, "dry-run", "", help).NoOptDefVal = "server"
}

func (f *dryRunFlag) Type() string { return "string" }

func (f *dryRunFlag) String() string {
	if *f {
		return "server"
	}
	return "none"
}

func (f *dryRunFlag) Set(value string) error {
	if value != "none" && value != "server" {
		return fmt.Errorf("--dry-run=%s is not supported; use server or none", value)
	}
	*f = value == "server"
	return nil
}

// deployFlags are those that apply and rollback share.
type deployFlags struct {
	writeFlags
	verdicts        verdictFlags
	fleet           fleetFlags
	dryRun          dryRunFlag
	preflight, wait bool
}

func (f *deployFlags) bind(flags *pflag.FlagSet) {
	f.writeFlags.bind(flags)
	f.release.bindHistoryMax()
	f.fleet.bindAtLeast(flags)
	f.fleet.bindWaves(flags)
	f.verdicts.bind(flags, "How long applying and waiting may take; with 0, everything is sent and looked at once")
	f.verdicts.bindSettle(flags)
	f.dryRun.bind(flags, "With server, validate every object and store none")
	flags.BoolVar(&f.preflight, "preflight", true, "Have the server validate every change before an existing object is changed")
	flags.BoolVar(&f.wait, "wait", true, "Wait until the objects are available; with false, exit 0 means only that the server accepted them")
}

// newDeploy completes f.opts. The caller must set the invocation's Do.
func (a *app) newDeploy(ctx context.Context, f *deployFlags) (invocation, error) {
	if !f.wait && (f.verdicts.opts.Strict || f.verdicts.probe.enabled || len(f.fleet.runner.Waves) > 0) {
		return invocation{}, errors.New("--strict, --probe and --waves need to know that the objects are available, so they cannot go with --wait=false")
	}
	ignoreBrokenPipes()
	f.opts.DryRun, f.opts.NoPreflight, f.opts.NoWait = bool(f.dryRun), !f.preflight, !f.wait
	inv, err := a.newInvocation(ctx, f.fleet, f.verdicts, f.files)
	inv.text.DryRun, inv.text.NoWait = f.opts.DryRun, f.opts.NoWait
	inv.showElapsed, inv.showProgress = true, !f.opts.DryRun
	inv.Options.Once = inv.Options.Once || f.opts.DryRun
	return inv, err
}

// ignoreBrokenPipes keeps a reader that exits early, such as head, from killing a deploy halfway through.
func ignoreBrokenPipes() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // It is never stopped, as stderr is written until the exit.
}
