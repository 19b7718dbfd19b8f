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
)

// twinGrace is how long a finished run waits to hear which of its members are one cluster.
const twinGrace = 250 * time.Millisecond

// fleetFlags name the members, and say how many must be up.
type fleetFlags struct {
	flags      *pflag.FlagSet
	contexts   []string
	workspaces string
	plan       rollout.Plan
}

func (f *fleetFlags) bind(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringSliceVar(&f.contexts, "contexts", nil, "Run on all of these contexts, given as `NAMES` or patterns such as 'prod-*'")
	flags.StringVar(&f.workspaces, "workspaces", "", "Run on the kcp workspace at this `PATH`, and on all below it")
}

func (f *fleetFlags) bindQuorum(flags *pflag.FlagSet) {
	f.bind(flags)
	flags.Func("at-least", "Succeed once `N|P%` of the clusters are up (default all)", func(value string) (err error) {
		f.plan.AtLeast, err = rollout.ParseCount(value)
		return err
	})
}

func (f *fleetFlags) bindWaves(flags *pflag.FlagSet) {
	flags.Func("waves", "Go through the clusters in waves that reach these `COUNTS`, such as 1,25%,100%", func(value string) (err error) {
		f.plan.Waves, err = rollout.ParseWaves(value)
		return err
	})
}

// given keeps an unset variable in --contexts "$ALL" from meaning the current context.
func (f *fleetFlags) given() bool {
	return f.flags.Changed("contexts") || f.flags.Changed("workspaces")
}

// plan has the one cluster of kubectl's flags as its member, unless a fleet is given.
func (a *app) plan(ctx context.Context, f fleetFlags) (plan rollout.Plan, err error) {
	plan = f.plan
	switch {
	case f.flags.Changed("contexts") && f.flags.Changed("workspaces"):
		return plan, errors.New("give --contexts or --workspaces, not both")
	case f.flags.Changed("contexts"):
		plan.Members, err = a.cluster.contexts(f.contexts)
	case f.flags.Changed("workspaces"):
		plan.Members, err = a.cluster.workspaces(ctx, f.workspaces)
		if slices.ContainsFunc(plan.Members, func(m fleet.Member) bool { return m.Err != nil }) {
			return plan, err // There may be more below that one, so no count is known to be too high.
		}
	case f.flags.Changed("at-least") || f.flags.Changed("waves"):
		return plan, errors.New("--at-least and --waves count clusters; name those with --contexts")
	default:
		var m fleet.Member
		m, err = a.cluster.load()
		plan.Members = []fleet.Member{m}
	}
	if err != nil {
		return plan, err
	}
	return plan, plan.Check()
}

// named is for commands whose output has the member's name in every row, also where there is no context.
func named(members []fleet.Member) []fleet.Member {
	members[0].Name = cmp.Or(members[0].Name, "current")
	return members
}

// commonNamespace is empty if the members have different ones.
func commonNamespace(members []fleet.Member) string {
	if slices.ContainsFunc(members, func(m fleet.Member) bool { return m.Namespace != members[0].Namespace }) {
		return ""
	}
	return members[0].Namespace
}

// pointOutTwins warns of members that are one cluster, in the background. The function that it gives ends that.
func (a *app) pointOutTwins(ctx context.Context, members []fleet.Member) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	asking.Go(func() {
		for _, names := range fleet.Twins(ctx, members) {
			a.say(fmt.Sprintf("warning: %s are the same cluster (their kube-system has one UID), and each counts as a member", rollout.Some(names)))
		}
	})
	return sync.OnceFunc(func() {
		defer time.AfterFunc(twinGrace, cancel).Stop()
		asking.Wait()
		cancel()
	})
}

func fleetText(plan rollout.Plan, f fleetFlags, text printer.Text) printer.Fleet {
	return printer.Fleet{Text: text, Needed: plan.Needed(), Contexts: f.flags.Changed("contexts")}
}
