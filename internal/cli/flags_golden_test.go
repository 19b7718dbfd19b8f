package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/upyet/upyet/internal/testing/golden"
)

// TestGoldenFlags holds every command and flag, the hidden ones too. Help texts are free to change.
func TestGoldenFlags(t *testing.T) {
	root := new(app).rootCommand()
	// Cobra adds these only when it runs a command.
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()

	var got strings.Builder
	describeCommand(&got, root)
	golden.Check(t, "testdata/flags.golden", got.String())
}

// describeCommand starts each line with the command, so that a diff needs no context.
func describeCommand(w io.Writer, cmd *cobra.Command) {
	line := func(words ...string) { _, _ = fmt.Fprintln(w, cmd.CommandPath()+strings.Join(words, "")) }
	line(textIf(len(cmd.Aliases) > 0, " aliases="+strings.Join(cmd.Aliases, ",")), textIf(cmd.Hidden, " hidden"))
	cmd.InitDefaultHelpFlag()
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		line(" --"+f.Name,
			textIf(f.Shorthand != "", " -"+f.Shorthand),
			fmt.Sprintf(" type=%s default=%q", f.Value.Type(), f.DefValue),
			textIf(f.NoOptDefVal != "", " bare="+f.NoOptDefVal),
			textIf(cmd.PersistentFlags().Lookup(f.Name) != nil, " inherited"),
			textIf(f.Hidden, " hidden"),
		)
	})
	for _, sub := range cmd.Commands() {
		describeCommand(w, sub)
	}
}

func textIf(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}
