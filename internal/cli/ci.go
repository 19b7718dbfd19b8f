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

// ciState is what a run needs to report to CI, which only the commands that give verdicts do.
type ciState struct {
	// command is empty until such a command runs.
	command string
	began   time.Time
	junit   string
	// input is what the manifests held.
	input []manifest.Object
}

// reportsToCI gives the command --junit.
func (a *app) reportsToCI(cmd *cobra.Command) {
	var path string
	cmd.Flags().StringVar(&path, "junit", "", "Also write a JUnit report to this `FILE`")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		a.ci.command, a.ci.began = cmd.CommandPath(), time.Now()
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

func (a *app) ciWanted() bool { return a.ci.command != "" && (a.ci.junit != "" || onGitHub()) }

// tellCI follows the exit code's being set.
func (a *app) tellCI(summary string, findings []printer.Finding) {
	o := printer.Outcome{Command: a.ci.command, ExitCode: a.code, Elapsed: time.Since(a.ci.began), Summary: summary, Findings: findings}
	if a.ci.junit != "" {
		if err := ci.WriteJUnit(a.ci.junit, o); err != nil {
			a.exit(a.code, fmt.Errorf("--junit %s: %w", a.ci.junit, err))
			o.ExitCode = a.code
		}
	}
	if !onGitHub() {
		return
	}
	_, _ = io.WriteString(a.Err, ci.Annotations(o, os.Getenv("GITHUB_WORKSPACE")))
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := ci.AppendSummary(path, o); err != nil {
			a.say(fmt.Sprintf("warning: write the job summary %s: %v", path, err))
		}
	}
}

func (a *app) tellCIOfError(err error, message string) {
	if !a.ciWanted() {
		return
	}
	f := printer.Finding{Kind: "upyet", Name: a.ci.command, Grade: printer.Untold, Mark: "✗", State: "Unknown", Reason: "BadInput", Message: message}
	if located := (*manifest.Error)(nil); errors.As(err, &located) {
		f.Source = located.Source
	}
	a.tellCI("nothing was sent", []printer.Finding{f})
}
