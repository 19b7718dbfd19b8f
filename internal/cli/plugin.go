package cli

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// The executable names under which kubectl runs a plugin, and requests its completions.
const (
	pluginName    = "kubectl-upyet"
	completerName = "kubectl_complete-upyet"
)

var commandInExample = regexp.MustCompile(`(?m)(^ *|\| )upyet `)

// configurePlugin adapts the commands if the program was started as a kubectl plugin. It returns
// the arguments to run them with.
func configurePlugin(root *cobra.Command, argv []string) []string {
	args := append([]string{}, argv[1:]...) // Given nil, cobra would use os.Args.
	switch strings.TrimSuffix(strings.ToLower(filepath.Base(argv[0])), ".exe") {
	case completerName:
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	case pluginName:
	default:
		return args
	}
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl upyet"}
	root.CompletionOptions.DisableDefaultCmd = true // kubectl's own script completes its plugins.
	eachCommand(root, func(cmd *cobra.Command) {
		cmd.Example = commandInExample.ReplaceAllString(cmd.Example, "${1}kubectl upyet ")
	})
	return args
}

func eachCommand(cmd *cobra.Command, do func(*cobra.Command)) {
	do(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, do)
	}
}
