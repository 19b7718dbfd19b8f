package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

const defaultTimeout = 5 * time.Minute

// patterns is the value of a repeatable flag that takes TYPE[/NAME].
type patterns []wait.Pattern

func (p *patterns) String() string { return "" }
func (p *patterns) Type() string   { return "TYPE[/NAME]" }

func (p *patterns) Set(value string) error {
	if strings.Contains(value, ",") {
		return errors.New("repeat the flag for each TYPE[/NAME]")
	}
	pattern, err := wait.ParsePattern(value)
	*p = append(*p, pattern)
	return err
}

// settleFlag is the value of --settle. When set explicitly, it applies to all pods.
type settleFlag health.Settle

func (s *settleFlag) String() string { return "" }
func (s *settleFlag) Type() string   { return "duration" }

func (s *settleFlag) Set(value string) error {
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return errors.New("give a duration such as 30s, or 0 to turn it off")
	}
	*s = settleFlag{Duration: cmp.Or(d, -1), AllPods: true}
	return nil
}

// verdictFlags configure how objects are judged and reported.
type verdictFlags struct {
	opts   wait.Options
	rules  ruleFlags
	probe  probeFlags
	output format
}

func (f *verdictFlags) bind(flags *pflag.FlagSet, timeoutHelp string) {
	flags.DurationVar(&f.opts.Timeout, "timeout", defaultTimeout, timeoutHelp)
	flags.DurationVar(&f.opts.Grace, "grace", health.DefaultGrace, "How long a pod or a custom object may fail before that counts")
	flags.Var((*patterns)(&f.opts.Skip), "skip", "Objects to leave out of the verdict; repeats")
	flags.BoolVar(&f.opts.AllowSuspended, "allow-suspended", false, "Count paused and suspended objects as done")
	flags.BoolVar(&f.opts.Strict, "strict", false, "Exit 4 if an object is untrackable")
	flags.BoolVar(&f.opts.NoLogs, "no-logs", false, "Keep containers' logs out of the report")
	bindConcurrency(flags, &f.opts)
	f.probe.bind(flags)
	f.rules.bind(flags)
	f.output.bind(flags, jsonlFormat)
}

func bindConcurrency(flags *pflag.FlagSet, opts *wait.Options) {
	flags.IntVar(&opts.Concurrency, "concurrency", wait.DefaultConcurrency, "The most requests in flight to one cluster, besides open watches")
}

// bindSettle adds --settle, for the commands that wait.
func (f *verdictFlags) bindSettle(flags *pflag.FlagSet) {
	f.opts.Settle = health.Settle{Duration: health.DefaultSettle}
	flags.Var((*settleFlag)(&f.opts.Settle), "settle", "How long a pod must have been ready; 0 turns it off (default "+
		health.DefaultSettle.String()+" where a container has no readiness probe, and 0 otherwise)")
}

// waitOptions validates the flags and converts them. Zero means "none" in a flag, but "the default"
// in wait.Options.
func (a *app) waitOptions(ctx context.Context, f verdictFlags, files fileFlags) (wait.Options, error) {
	opts := f.opts
	if opts.Timeout < 0 || opts.Grace < 0 {
		return opts, errors.New("--timeout and --grace cannot be negative; with --timeout 0 upyet looks once")
	}
	if opts.Concurrency < 1 {
		return opts, errors.New("--concurrency must be at least 1")
	}
	if opts.Grace == 0 {
		opts.Grace = -1
	}
	opts.Once = opts.Timeout == 0
	if slices.Contains(f.rules.paths, "-") && slices.Contains(files.input.Paths, "-") {
		return opts, errors.New("-f and --rules cannot both read stdin; put one of them in a file")
	}
	var err error
	opts.Probe, err = f.probe.options()
	if err != nil {
		return opts, err
	}
	opts.Rules, err = a.loadRules(ctx, f.rules)
	return opts, err
}
