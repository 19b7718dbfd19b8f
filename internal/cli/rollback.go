package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

type rollbackFlags struct {
	deployFlags
	to int
}

func (a *app) rollbackCommand() *cobra.Command {
	var f rollbackFlags
	cmd := &cobra.Command{
		Use:   "rollback --release NAME [--to REVISION]",
		Short: "Apply an earlier revision of a release again, and wait until it is up",
		Example: `  upyet rollback --release shop -n shop
  upyet rollback --release shop --to 4 --dry-run=server`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.rollback(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	f.release.bind(flags, "The `NAME` of the release")
	f.bind(flags)
	flags.IntVar(&f.to, "to", 0, "The `REVISION` to return to (default the last that was available, and has other manifests)")
	a.enableCIReport(cmd)
	return cmd
}

func (a *app) rollback(ctx context.Context, f rollbackFlags, args []string) error {
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; use --release NAME and --to REVISION", args[0])
	case f.release.flags.Changed("to") && f.to < 1:
		return errors.New("--to takes a revision's number; upyet history lists them")
	}
	if err := f.release.require(); err != nil {
		return err
	}
	inv, err := a.newDeploy(ctx, &f.deployFlags)
	if err != nil {
		return err
	}
	inv.Do = func(ctx context.Context, m fleet.Member, waitOpts wait.Options) (wait.Report, error) {
		return release.Rollback(ctx, m.Config, release.Target{To: f.to}, f.release.options(m, f.opts, waitOpts))
	}
	return a.execute(ctx, inv)
}
