package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/cli/ci"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/cli/tty"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

const markdownFormat format = "markdown"

type diffFlags struct {
	writeFlags
	fleet  fleetFlags
	output format
}

func (a *app) diffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff (-f PATH | -k DIR | --chart CHART) [--release NAME]",
		Short: "Show what apply would create and change, and write nothing",
		Long: `Show what apply would create and change, as the server would store it. Nothing is written.

It exits 0 if nothing would change, 1 if something would, 3 if the apply would be refused, and 4 if it could not tell.`,
		Example: `  upyet diff -f deploy/ -R
  upyet diff --release shop --chart ./chart --values prod.yaml
  upyet diff -k overlays/prod -o markdown > comment.md
  upyet diff -f deploy/ --contexts 'prod-*'`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.diff(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	f.files.bind(flags)
	f.chart.bind(flags)
	f.release.bind(flags, "Compare with the release of this `NAME`, and also show what would be pruned")
	f.bind(flags)
	f.fleet.bind(flags)
	f.output.bind(flags, markdownFormat)
	flags.DurationVar(&f.opts.Wait.Timeout, "timeout", defaultTimeout, "The most that the comparison may take")
	bindConcurrency(flags, &f.opts.Wait)
	return cmd
}

func (a *app) diff(ctx context.Context, f diffFlags, args []string) error {
	if err := f.checkInput(args); err != nil {
		return err
	}
	if f.opts.Wait.Timeout < 0 || f.opts.Wait.Concurrency < 1 {
		return errors.New("--timeout cannot be negative, and --concurrency must be at least 1")
	}
	runner, err := a.newRunner(ctx, f.fleet)
	if err != nil {
		return err
	}
	src, err := a.loadSource(ctx, f.writeFlags, runner.Members)
	if err != nil {
		return err
	}
	hint := a.crdHint(src)
	compare := func(ctx context.Context, m fleet.Member) (apply.DiffReport, error) {
		opts := f.release.options(m, f.opts, wait.Options{Cluster: m.Name, Timeout: a.timeout.left(), Concurrency: f.opts.Wait.Concurrency})
		opts.Apply.Wait.OnChange = func(e wait.Event) { hint(e.Item) }
		switch {
		case src.chart != nil && f.release.isSet():
			return release.DiffChart(ctx, m.Config, src.chart, opts)
		case src.chart != nil:
			return diffWithoutRelease(ctx, m, src.chart, opts.Apply)
		case f.release.isSet():
			return release.Diff(ctx, m.Config, src.objects, opts)
		}
		return apply.Diff(ctx, m.Config, src.objects, opts.Apply)
	}
	if f.fleet.isSet() {
		report, err := runner.Diff(ctx, src.objects, compare)
		if err == nil {
			printDiff(a, f, report, report.DiffReport)
		}
		return err
	}
	report, err := compare(ctx, runner.Members[0])
	if err != nil && report.ExitCode != wait.ExitInterrupted {
		return err
	}
	printDiff(a, f, report, report)
	return nil
}

// printDiff prints the report, or the document that holds it for -o json, and sets the exit code.
func printDiff[T any](a *app, f diffFlags, document T, report apply.DiffReport) {
	a.warn(report.Warnings)
	a.awaitStderr()
	var err error
	switch f.output {
	case jsonFormat:
		err = printer.JSON(a.Out, document)
	case markdownFormat:
		_, err = io.WriteString(a.Out, ci.DiffComment(printer.GroupDiffs(report.Items), f.fleet.isSet()))
	default:
		_, err = io.WriteString(a.Out, printer.Diff(printer.GroupDiffs(report.Items), f.fleet.isSet(), tty.SupportsColor(a.Out)))
	}
	if err != nil && report.ExitCode == wait.ExitNotYet {
		report.ExitCode = wait.ExitUnknown // A pipeline takes 1 for a diff that it can show.
	}
	a.setExitCode(report.ExitCode, err)
}
