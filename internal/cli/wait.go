package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

type waitFlags struct {
	targets  targetFlags
	verdicts verdictFlags
	fleet    fleetFlags
	goal     string
}

func (a *app) waitCommand() *cobra.Command {
	var f waitFlags
	cmd := &cobra.Command{
		Use:   "wait (-f PATH | -k DIR | TYPE[/NAME]... | --release NAME)",
		Short: "Wait until objects are up, without changing anything",
		Example: `  upyet wait deploy/web job/migrate
  upyet wait deploy,sts -l app=shop -n shop
  upyet wait httproute/web --probe
  upyet wait -k overlays/prod --match
  upyet wait -f deploy/ --for=deleted
  upyet wait deploy/web --contexts 'prod-*' --at-least 90%`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.wait(cmd.Context(), f, args) },
	}
	f.targets.bind(cmd.Flags())
	f.fleet.bindAtLeast(cmd.Flags())
	f.verdicts.bind(cmd.Flags(), "How long to wait; with 0, look once")
	f.verdicts.bindSettle(cmd.Flags())
	cmd.Flags().StringVar(&f.goal, "for", "available", "What to wait for: available or deleted")
	a.enableCIReport(cmd)
	return cmd
}

func (a *app) wait(ctx context.Context, f waitFlags, args []string) error {
	switch f.goal {
	case "available":
	case "deleted", "delete": // The second is kubectl's spelling.
		f.verdicts.opts.Deleted = true
	default:
		return fmt.Errorf("--for=%s is not supported; use available or deleted, as upyet knows each kind's conditions itself", f.goal)
	}
	if f.verdicts.opts.Deleted && (f.verdicts.probe.enabled || f.targets.match) {
		return errors.New("--for=deleted has nothing to --probe or to --match")
	}
	inv, err := a.newInvocation(ctx, f.fleet, f.verdicts, f.targets.fileFlags)
	if err != nil {
		return err
	}
	inv.Do, err = a.waitFunc(ctx, f.targets, args, inv.runner.Members)
	if err != nil {
		return err
	}
	inv.showElapsed, inv.showProgress = true, true
	return a.execute(ctx, inv)
}

func (a *app) waitFunc(ctx context.Context, f targetFlags, args []string, members []fleet.Member) (rollout.MemberFunc, error) {
	if f.release.isSet() {
		return f.releaseFunc(args, release.Wait)
	}
	targets, err := a.targets(ctx, f, args, members)
	return targets.memberFunc(wait.Until), err
}
