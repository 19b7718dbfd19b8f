package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

// listFlags are those of the commands that list what records hold.
type listFlags struct {
	fleet   fleetFlags
	output  format
	timeout time.Duration
}

func (f *listFlags) bind(cmd *cobra.Command) {
	f.fleet.bind(cmd.Flags())
	f.output.bind(cmd.Flags())
	cmd.Flags().DurationVar(&f.timeout, "timeout", defaultTimeout, "The most that a cluster may take")
}

func (a *app) historyCommand() *cobra.Command {
	var f listFlags
	var name releaseFlags
	cmd := &cobra.Command{
		Use: "history --release NAME", Short: "List the revisions of a release", Args: cobra.NoArgs,
		Example: `  upyet history --release shop -n shop`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := name.require(); err != nil {
				return err
			}
			return listRecords(cmd.Context(), a, f, printer.History, func(ctx context.Context, m fleet.Member) (rows []rollout.RevisionItem, err error) {
				revisions, err := release.History(ctx, m.Config, m.Namespace, name.opts.Name)
				for _, r := range revisions {
					rows = append(rows, rollout.RevisionItem{Cluster: m.Name, Name: name.opts.Name, Namespace: m.Namespace, Revision: r})
				}
				return rows, err
			})
		},
	}
	name.bind(cmd.Flags(), "The `NAME` of the release")
	f.bind(cmd)
	return cmd
}

func (a *app) releasesCommand() *cobra.Command {
	var f listFlags
	var allNamespaces bool
	cmd := &cobra.Command{
		Use: "releases", Short: "List releases, each with its newest revision", Args: cobra.NoArgs,
		Example: `  upyet releases -A --contexts 'prod-*'`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return listRecords(cmd.Context(), a, f, printer.Releases, func(ctx context.Context, m fleet.Member) (rows []rollout.ReleaseItem, err error) {
				if allNamespaces {
					m.Namespace = ""
				}
				releases, err := release.List(ctx, m.Config, m.Namespace)
				for _, r := range releases {
					rows = append(rows, rollout.ReleaseItem{Cluster: m.Name, Summary: r})
					if r.Err != nil {
						err = errors.Join(err, fmt.Errorf("the release %s/%s: %w", r.Namespace, r.Name, r.Err))
					}
				}
				return rows, err
			})
		},
	}
	cmd.Flags().BoolVarP(&allNamespaces, "all-namespaces", "A", false, "Look in all namespaces")
	f.bind(cmd)
	return cmd
}

// listRecords prints the rows of every member, and an error for each that it could not read in full.
func listRecords[T any](ctx context.Context, a *app, f listFlags, table func(rows []T, fleet bool) string, read func(context.Context, fleet.Member) ([]T, error)) error {
	runner, err := a.newRunner(ctx, f.fleet)
	if err != nil {
		return err
	}
	report, err := rollout.List(ctx, runner.Members, f.timeout, read)
	if err != nil {
		return err
	}
	for _, c := range report.Clusters {
		if c.Message != "" && f.fleet.isSet() {
			a.log("error: " + c.Name + ": " + c.Message)
		} else if c.Message != "" {
			a.log("error: " + c.Message)
		}
	}
	if len(report.Items) == 0 && report.ExitCode == wait.ExitOK {
		a.log("no releases found")
	}
	a.awaitStderr()
	if f.output == jsonFormat {
		err = printer.JSON(a.Out, report)
	} else {
		_, err = io.WriteString(a.Out, table(report.Items, f.fleet.isSet()))
	}
	a.setExitCode(report.ExitCode, err)
	return nil
}
