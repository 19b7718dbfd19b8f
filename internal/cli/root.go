// Package cli is the upyet command line. A command parses its arguments, calls
// a library package and renders the result; it never judges anything itself.
package cli

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// Streams are a command's standard streams. Results go to Out, and everything else to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// app holds the state of one run of the program.
type app struct {
	Streams
	// stdout and stderr are behind Out and Err.
	stdout, stderr stream
	timeout        timeout
	cluster        clusterFlags
	ci             ciState
	code           wait.ExitCode
}

const rootHelp = `upyet applies manifests to Kubernetes and says truthfully when they are up.
What it could not find out is never reported as absent, or as available.

Exit codes:
  0    everything is available
  1    something is not available yet, missing, suspended or terminating
  2    bad usage or unreadable input; nothing was sent
  3    something failed or was rejected
  4    could not tell: the API server could not be asked, or would not say
  130  interrupted`

// Run runs one command line, which begins with the program's name, and returns its exit code.
func Run(ctx context.Context, argv []string, streams Streams) wait.ExitCode {
	a := &app{}
	a.openStreams(ctx, streams)
	defer a.closeStreams(ctx)
	log.SetOutput(a.Err) // net/http logs in the middle of a request.
	root := a.rootCommand()
	args := configurePlugin(root, argv)
	root.SetArgs(args)

	var err error
	if isMemberChart(root, args) {
		err = a.memberChart(ctx, args)
	} else {
		err = root.ExecuteContext(ctx)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		a.code = wait.ExitInterrupted
		a.log("interrupted")
		if a.ciEnabled() {
			a.reportToCI("interrupted", nil)
		}
	case err != nil:
		message := strings.Join(strings.Fields(err.Error()), " ")
		a.code = wait.ExitUsage
		a.log("error: " + message)
		a.reportErrorToCI(err, message)
	}
	return a.code
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "upyet", Short: "Is it up yet?", Long: rootHelp, Version: version(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { a.timeout = startTimeout(cmd.Flags()) },
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetVersionTemplate("upyet {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	a.cluster.bind(root.PersistentFlags())
	root.AddCommand(a.applyCommand(), a.diffCommand(), a.waitCommand(), a.statusCommand(),
		a.rollbackCommand(), a.deleteCommand(), a.historyCommand(), a.releasesCommand(),
		a.apisCommand(), a.getCommand(), a.serveCommand(), a.agentCommand(), a.rulesCommand(), a.versionCommand())
	a.addCompletions(root)
	return root
}

// log writes one sanitized line to stderr.
func (a *app) log(message string) { _, _ = fmt.Fprintln(a.Err, sanitize.Line(message)) }

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.log("warning: " + warning)
	}
}
