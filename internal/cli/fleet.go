package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/phrase"
)

// duplicateCheckGrace is how long a finished run waits for the check for duplicate members.
const duplicateCheckGrace = 250 * time.Millisecond

// fleetFlags select the members of a fleet, and set how many of them must succeed.
type fleetFlags struct {
	flags      *pflag.FlagSet
	contexts   []string
	workspaces string
	runner     rollout.Runner
}

func (f *fleetFlags) bind(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringSliceVar(&f.contexts, "contexts", nil, "Run on all of these contexts, given as `NAMES` or patterns such as 'prod-*'")
	flags.StringVar(&f.workspaces, "workspaces", "", "Run on the kcp workspace at this `PATH`, and on all below it")
}

func (f *fleetFlags) bindAtLeast(flags *pflag.FlagSet) {
	f.bind(flags)
	flags.Func("at-least", "Succeed once `N|P%` of the clusters are up (default all)", func(value string) (err error) {
		f.runner.AtLeast, err = rollout.ParseCount(value)
		return err
	})
}

func (f *fleetFlags) bindWaves(flags *pflag.FlagSet) {
	flags.Func("waves", "Go through the clusters in waves that reach these `COUNTS`, such as 1,25%,100%", func(value string) (err error) {
		f.runner.Waves, err = rollout.ParseWaves(value)
		return err
	})
}

// isSet reports whether a fleet was requested. It tests for the flag and not for its value, so that
// an unset variable in --contexts "$ALL" does not select the current context.
func (f *fleetFlags) isSet() bool {
	return f.flags.Changed("contexts") || f.flags.Changed("workspaces")
}

// newRunner returns a Runner for the selected fleet. Without one, its only member is the cluster
// that kubectl's flags select.
func (a *app) newRunner(ctx context.Context, f fleetFlags) (runner rollout.Runner, err error) {
	runner = f.runner
	switch {
	case f.flags.Changed("contexts") && f.flags.Changed("workspaces"):
		return runner, errors.New("give --contexts or --workspaces, not both")
	case f.flags.Changed("contexts"):
		runner.Members, err = readKubeconfig(ctx, a, func() ([]fleet.Member, error) { return a.cluster.contexts(f.contexts) })
	case f.flags.Changed("workspaces"):
		var kcp fleet.Member
		kcp, err = readKubeconfig(ctx, a, a.cluster.load)
		if err != nil {
			return runner, err
		}
		runner.Members, err = workspaces(ctx, kcp, f.workspaces)
		if slices.ContainsFunc(runner.Members, func(m fleet.Member) bool { return m.Err != nil }) {
			return runner, err // More workspaces may be hidden below it, so --at-least cannot be validated.
		}
	case f.flags.Changed("at-least") || f.flags.Changed("waves"):
		return runner, errors.New("--at-least and --waves count clusters; name those with --contexts")
	default:
		var m fleet.Member
		m, err = readKubeconfig(ctx, a, a.cluster.load)
		runner.Members = []fleet.Member{m}
	}
	if err != nil {
		return runner, err
	}
	return runner, runner.Validate()
}

// withDefaultName names a member that has no context, for commands that print the name in every row.
func withDefaultName(members []fleet.Member) []fleet.Member {
	members[0].Name = cmp.Or(members[0].Name, "current")
	return members
}

// commonNamespace returns the members' default namespace, or "" if they differ.
func commonNamespace(members []fleet.Member) string {
	if slices.ContainsFunc(members, func(m fleet.Member) bool { return m.Namespace != members[0].Namespace }) {
		return ""
	}
	return members[0].Namespace
}

// checkDuplicates warns, in the background, about members that are the same cluster. The returned
// function waits briefly for the check, and then cancels it.
func (a *app) checkDuplicates(ctx context.Context, members []fleet.Member) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	wg.Go(func() {
		for _, names := range fleet.Twins(ctx, members) {
			a.log(fmt.Sprintf("warning: %s are the same cluster (their kube-system has one UID), and each counts as a member", phrase.List(names)))
		}
	})
	return sync.OnceFunc(func() {
		defer time.AfterFunc(duplicateCheckGrace, cancel).Stop()
		wg.Wait()
		cancel()
	})
}

func fleetText(runner rollout.Runner, f fleetFlags, text printer.Text) printer.Fleet {
	return printer.Fleet{Text: text, Needed: runner.Needed(), Contexts: f.flags.Changed("contexts")}
}
