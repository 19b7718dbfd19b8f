package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

// releaseFlags name a release, and say how it is deployed.
type releaseFlags struct {
	flags *pflag.FlagSet
	opts  release.Options
}

func (f *releaseFlags) bind(flags *pflag.FlagSet, help string) {
	f.flags, f.opts.HistoryMax = flags, release.DefaultHistoryMax
	flags.StringVar(&f.opts.Name, "release", "", help)
}

func (f *releaseFlags) bindDeleteData() {
	f.flags.BoolVar(&f.opts.DeleteData, "delete-data", false, "Also delete Namespaces, CRDs, claims, volumes and the owners of claims")
}

func (f *releaseFlags) bindNoHooks() {
	f.flags.BoolVar(&f.opts.NoHooks, "no-hooks", false, "Do not run Helm's hooks")
}

// bindPruning adds the flags of the commands that deploy a revision, or show one.
func (f *releaseFlags) bindPruning() {
	f.bindDeleteData()
	f.bindNoHooks()
	f.flags.BoolVar(&f.opts.ForceHooks, "force-hooks", false, "Run Helm's hooks even if nothing has changed")
	f.flags.BoolVar(&f.opts.Adopt, "adopt", false, "Take over the objects of other releases, Helm's included")
	f.flags.Var((*pruneFlag)(&f.opts.Prune), "prune", "When to delete what has left the release: after all that is new is available, before, or none")
}

func (f *releaseFlags) bindHistoryMax() {
	f.flags.IntVar(&f.opts.HistoryMax, "history-max", release.DefaultHistoryMax, "How many revisions to keep; the last that was available always stays")
}

// isSet tests for the flag and not for its value, so that an unset variable in --release "$NAME" is an error.
func (f *releaseFlags) isSet() bool { return f.flags.Changed("release") }

// check refuses the flags that mean nothing without a release.
func (f *releaseFlags) check() error {
	for _, name := range []string{"adopt", "delete-data", "prune", "history-max", "rollback-on-failure", "no-hooks", "force-hooks", "test"} {
		if f.flags.Changed(name) && !f.isSet() {
			return fmt.Errorf("--%s needs --release NAME; without a release, nothing is recorded or deleted", name)
		}
	}
	switch {
	case f.opts.NoHooks && (f.opts.ForceHooks || f.opts.Test):
		return errors.New("--no-hooks cannot go with --force-hooks or --test")
	case f.opts.HistoryMax < 1:
		return errors.New("--history-max must be at least 1")
	case f.flags.Changed("rollback-timeout") && (!f.opts.RollbackOnFailure || f.opts.RollbackTimeout <= 0):
		return errors.New("--rollback-timeout needs --rollback-on-failure, and must be positive")
	}
	return nil
}

func (f *releaseFlags) require() error {
	if !f.isSet() {
		return errors.New("name the release with --release NAME; upyet releases lists them")
	}
	return f.check()
}

// options returns those for one member.
func (f *releaseFlags) options(m fleet.Member, opts apply.Options, waitOpts wait.Options) release.Options {
	all := f.opts
	all.Apply = opts
	all.Apply.Namespace, all.Apply.Wait = m.Namespace, waitOpts
	return all
}

// undo rolls back a member that has succeeded in a wave that has failed, and adds how that went to its report.
func undo(ctx context.Context, m fleet.Member, opts release.Options, report wait.Report) wait.Report {
	deployed := *report.Release
	opts.Adopt, opts.Apply.Wait.Timeout = false, opts.RollbackTimeout
	restored, err := release.Rollback(ctx, m.Config, release.Target{To: deployed.Previous, From: deployed.Revision}, opts)
	if restored.ExitCode == wait.ExitUsage {
		report.Warnings = append(report.Warnings, fmt.Sprintf("the deploy is not rolled back: %v", err))
		return report
	}
	deployed.Rollback = &wait.Rollback{From: deployed.Revision, To: deployed.Previous, State: restored.State, ExitCode: restored.ExitCode, Items: restored.Items}
	deployed.Revision, deployed.Outcome = max(restored.Release.Revision, deployed.Revision), wait.OutcomeRolledBack
	if restored.ExitCode != wait.ExitOK {
		deployed.Outcome = wait.OutcomeRollbackFailed
	}
	report.Release = &deployed
	return report
}

// pruneFlag is the value of --prune.
type pruneFlag release.Prune

func pruneNames() []string {
	return []string{release.PruneAfter: "after", release.PruneBefore: "before", release.PruneNone: "none"}
}

func (p *pruneFlag) String() string { return pruneNames()[*p] }
func (p *pruneFlag) Type() string   { return "when" }

func (p *pruneFlag) Set(value string) error {
	i := slices.Index(pruneNames(), value)
	if i < 0 {
		return errors.New("use after, before or none")
	}
	*p = pruneFlag(i)
	return nil
}

// fieldPatterns is the value of --ignore-field.
type fieldPatterns []apply.FieldPattern

func (p *fieldPatterns) String() string { return "" }
func (p *fieldPatterns) Type() string   { return "[TYPE[/NAME]:]PATH" }

func (p *fieldPatterns) Set(value string) error {
	pattern, err := apply.ParseFieldPattern(value)
	*p = append(*p, pattern)
	return err
}
