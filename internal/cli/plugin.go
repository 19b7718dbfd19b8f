package cli

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// These are the names under which kubectl runs a plugin, and asks it for completions.
const (
	pluginName    = "kubectl-upyet"
	completerName = "kubectl_complete-upyet"
)

var commandInExample = regexp.MustCompile(`(?m)(^ *|\| )upyet `)

// actAs fits the commands to the name that the program was started by, and gives the arguments to run them with.
func actAs(root *cobra.Command, argv []string) []string {
	args := append([]string{}, argv[1:]...) // For nil, cobra would take the process's own.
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
