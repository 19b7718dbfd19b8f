package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/internal/cli/printer"
)

type buildInfo struct {
	Version   string `json:"version"`
	GoVersion string `json:"goVersion"`
	Platform  string `json:"platform"`
}

func (a *app) versionCommand() *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			info := buildInfo{Version: version(), GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
			if output == jsonFormat {
				return printer.JSON(a.Out, info)
			}
			_, err := fmt.Fprintf(a.Out, "upyet %s (%s, %s)\n", info.Version, info.GoVersion, info.Platform)
			return err
		},
	}
	output.bind(cmd.Flags())
	return cmd
}

// releaseVersion is set by the linker, for a build that has no Go module version.
var releaseVersion string

// version returns the release, or else the tag or pseudo-version that the Go toolchain recorded, or else "devel".
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
