package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/internal/cli/ci"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/manifest"
)

// ciState holds what is needed to report to a CI system. Only commands that print verdicts use it.
type ciState struct {
	// command is empty until such a command runs.
	command string
	started time.Time
	junit   string
	// input holds the objects read from manifests, so that findings can point at their source.
	input []manifest.Object
}

// enableCIReport adds the --junit flag to cmd, and makes it report to GitHub Actions when run there.
func (a *app) enableCIReport(cmd *cobra.Command) {
	var path string
	cmd.Flags().StringVar(&path, "junit", "", "Also write a JUnit report to this `FILE`")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		a.ci.command, a.ci.started = cmd.CommandPath(), time.Now()
		if !cmd.Flags().Changed("junit") {
			return nil
		}
		if err := ci.PrepareJUnit(path, a.ci.command); err != nil {
			return fmt.Errorf("--junit %s: %w", path, err)
		}
		a.ci.junit = path
		return nil
	}
}

func onGitHub() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

func (a *app) ciEnabled() bool { return a.ci.command != "" && (a.ci.junit != "" || onGitHub()) }

// reportToCI writes the JUnit report, annotations and job summary. The exit code must already be set.
func (a *app) reportToCI(summary string, findings []printer.Finding) {
	o := printer.Outcome{Command: a.ci.command, ExitCode: a.code, Elapsed: time.Since(a.ci.started), Summary: summary, Findings: findings}
	if a.ci.junit != "" {
		if err := ci.WriteJUnit(a.ci.junit, o); err != nil {
			a.setExitCode(a.code, fmt.Errorf("--junit %s: %w", a.ci.junit, err))
			o.ExitCode = a.code
		}
	}
	if !onGitHub() {
		return
	}
	_, _ = io.WriteString(a.Err, ci.Annotations(o, os.Getenv("GITHUB_WORKSPACE")))
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := ci.AppendSummary(path, o); err != nil {
			a.log(fmt.Sprintf("warning: write the job summary %s: %v", path, err))
		}
	}
}

// reportErrorToCI reports a usage or input error as the run's only finding.
func (a *app) reportErrorToCI(err error, message string) {
	if !a.ciEnabled() {
		return
	}
	f := printer.Finding{Kind: "upyet", Name: a.ci.command, Severity: printer.SeverityUnknown, Mark: "✗", State: "Unknown", Reason: "BadInput", Message: message}
	if manifestErr := (*manifest.Error)(nil); errors.As(err, &manifestErr) {
		f.Source = manifestErr.Source
	}
	a.reportToCI("nothing was sent", []printer.Finding{f})
}
