package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

type deleteFlags struct {
	files    fileFlags
	release  releaseFlags
	verdicts verdictFlags
	fleet    fleetFlags
	dryRun   dryRunFlag
}

func (a *app) deleteCommand() *cobra.Command {
	var f deleteFlags
	cmd := &cobra.Command{
		Use:   "delete (--release NAME | -f PATH | -k DIR)",
		Short: "Delete a release, or objects that have none, and wait until they have gone",
		Example: `  upyet delete --release shop -n shop
  upyet delete --release shop --delete-data
  upyet delete -f deploy/ --dry-run=server`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.delete(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	f.files.bind(flags)
	f.release.bind(flags, "The `NAME` of the release")
	f.release.bindDeleteData()
	f.release.bindNoHooks()
	f.fleet.bindAtLeast(flags)
	f.dryRun.bind(flags, "With server, show what would be deleted and kept")
	flags.DurationVar(&f.verdicts.opts.Timeout, "timeout", defaultTimeout, "How long deleting and waiting may take")
	bindConcurrency(flags, &f.verdicts.opts)
	f.verdicts.output.bind(flags, jsonlFormat)
	a.enableCIReport(cmd)
	return cmd
}

func (a *app) delete(ctx context.Context, f deleteFlags, args []string) error {
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; use --release NAME, or -f for each file", args[0])
	case f.release.isSet() == f.files.isSet():
		return errors.New("give either --release NAME, or manifests with -f PATH or -k DIR")
	}
	ignoreBrokenPipes()
	f.verdicts.opts.Deleted = true
	inv, err := a.newInvocation(ctx, f.fleet, f.verdicts, f.files)
	if err != nil {
		return err
	}
	inv.text.DryRun, inv.showElapsed, inv.showProgress = bool(f.dryRun), true, !bool(f.dryRun)
	options := func(m fleet.Member, waitOpts wait.Options) release.Options {
		return f.release.options(m, apply.Options{DryRun: bool(f.dryRun)}, waitOpts)
	}
	inv.Do = func(ctx context.Context, m fleet.Member, waitOpts wait.Options) (wait.Report, error) {
		return release.Delete(ctx, m.Config, options(m, waitOpts))
	}
	if f.files.isSet() {
		objects, err := a.loadManifests(ctx, f.files, commonNamespace(inv.runner.Members))
		if err != nil {
			return err
		}
		inv.Do = func(ctx context.Context, m fleet.Member, waitOpts wait.Options) (wait.Report, error) {
			return release.DeleteObjects(ctx, m.Config, objects, options(m, waitOpts))
		}
	}
	return a.execute(ctx, inv)
}
