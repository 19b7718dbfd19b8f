// Package cli is the upyet command line. A command parses its arguments, calls
// a library package and renders the result; it never judges anything itself.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/internal/cli/tty"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// Streams are a command's standard streams. Results go to Out, and all else to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// An app is one run of the program.
type app struct {
	Streams
	// stderr is what Err is.
	stderr  *lockedWriter
	cluster clusterFlags
	ci      ciState
	code    wait.ExitCode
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
	stderr := &lockedWriter{to: streams.Err}
	streams.Err = stderr
	a := &app{Streams: streams, stderr: stderr}
	root := &cobra.Command{
		Use: "upyet", Short: "Is it up yet?", Long: rootHelp, Version: version(),
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetVersionTemplate("upyet {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	a.cluster.bind(root.PersistentFlags())
	root.AddCommand(a.applyCommand(), a.waitCommand(), a.statusCommand(), a.apisCommand(), a.getCommand(), a.serveCommand(), a.agentCommand(), a.rulesCommand(), a.versionCommand())
	a.addCompletions(root)
	root.SetArgs(actAs(root, argv))

	switch err := root.ExecuteContext(ctx); {
	case err != nil && ctx.Err() != nil:
		a.code = wait.ExitInterrupted
		if a.say("interrupted"); a.ciWanted() {
			a.tellCI("interrupted", nil)
		}
	case err != nil:
		message := strings.Join(strings.Fields(err.Error()), " ")
		a.code = wait.ExitUsage
		a.say("error: " + message)
		a.tellCIOfError(err, message)
	}
	return a.code
}

func (a *app) say(message string) { _, _ = fmt.Fprintln(a.Err, sanitize.Line(message)) }

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.say("warning: " + warning)
	}
}

// A lockedWriter keeps the lines of several members apart.
type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}

// terminal is nil if the writer is none.
func (w *lockedWriter) terminal() *os.File {
	w.mu.Lock()
	defer w.mu.Unlock()
	return tty.Of(w.to)
}

func (w *lockedWriter) divert(to io.Writer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.to = to
}
