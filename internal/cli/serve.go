package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/multicluster/server"
	"github.com/upyet/upyet/wait"
)

type serveFlags struct {
	fleet      fleetFlags
	kubeconfig string
	opts       server.Options
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve --write-kubeconfig FILE",
		Short: "Serve the names and metadata of many clusters as one Kubernetes API, on loopback",
		Example: `  upyet serve --contexts 'prod-*' --write-kubeconfig fleet.kubeconfig &
  kubectl --kubeconfig fleet.kubeconfig get certificates -A --watch`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	f.fleet.bind(flags)
	flags.StringVar(&f.kubeconfig, "write-kubeconfig", "", "Write the address and the token to this `FILE`, and remove it at the end")
	flags.Uint16Var(&f.opts.Port, "port", 0, "The port on 127.0.0.1 (default any free one)")
	flags.BoolVar(&f.opts.Partial, "partial", false, "Answer a list with a warning, not an error, when a cluster cannot be asked")
	return cmd
}

func (a *app) serve(ctx context.Context, f serveFlags) error {
	if f.kubeconfig == "" || f.kubeconfig == "-" {
		return errors.New("name a file with --write-kubeconfig; it is the only place where the token goes")
	}
	runner, err := a.newRunner(ctx, f.fleet)
	if err != nil {
		return err
	}
	members := withDefaultName(runner.Members)
	f.opts.OnStatus = func(resource string, s fleet.Status) {
		if s.State == apis.Unknown {
			a.log(fmt.Sprintf("warning: cannot ask %s for %s: %s", s.Cluster, resource, s.Message))
		} else {
			a.log(fmt.Sprintf("note: %s answers for %s again", s.Cluster, resource))
		}
	}
	srv, err := server.Listen(members, f.opts)
	if err != nil {
		return err
	}
	remove, err := server.WriteKubeconfig(srv.Kubeconfig(cmp.Or(commonNamespace(members), "default")), f.kubeconfig)
	if err != nil {
		srv.Close()
		return err
	}
	defer remove()
	a.log(fmt.Sprintf("serving at %s/clusters/*; use it with kubectl --kubeconfig %s", srv.URL(), f.kubeconfig))
	for _, m := range members {
		if m.Err != nil {
			a.log(fmt.Sprintf("warning: cannot ask %s: %v", m.Name, m.Err))
		}
	}
	defer a.checkDuplicates(ctx, members)()
	if err := srv.Run(ctx); err != nil {
		return err
	}
	a.code = wait.ExitInterrupted
	return nil
}
