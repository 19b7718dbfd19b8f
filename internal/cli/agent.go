package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/install"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work"
)

type agentFlags struct {
	member string
	hub    clusterFlags
	rules  ruleFlags
	opts   work.Options
}

func (f *agentFlags) bindJudging(flags *pflag.FlagSet) {
	f.rules.bind(flags)
	flags.DurationVar(&f.opts.Grace, "grace", health.DefaultGrace, "How long a pod or a custom object may fail before it is reported as Failed")
	f.opts.Skip = new([]wait.Pattern)
	flags.Var((*patterns)(f.opts.Skip), "skip", "Objects to report as not trackable, whatever their health; repeats")
}

func (a *app) agentCommand() *cobra.Command {
	var f agentFlags
	cmd := &cobra.Command{
		Use:   "agent --hub-kubeconfig FILE --member NAME",
		Short: "Apply a hub's Work objects to this cluster, and report whether they are available",
		Example: `  upyet agent manifests hub --member prod-eu | upyet apply --context hub -f -
  upyet agent manifests member | upyet apply -f -
  upyet agent --hub-kubeconfig hub.kubeconfig --member prod-eu`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.agent(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.member, "member", "", "This cluster's `NAME`; its Works are in the hub's namespace fleet-member-NAME")
	flags.StringVar(&f.hub.kubeconfig, "hub-kubeconfig", "", "The kubeconfig `FILE` of the hub; the other connection flags are for this cluster")
	flags.StringVar(&f.hub.overrides.CurrentContext, "hub-context", "", "The context in that file, if not its current one")
	f.bindJudging(flags)
	flags.StringVar(&f.opts.Identity, "identity", "", "This replica's name in the election (default the host's, with a random suffix)")
	flags.DurationVar(&f.opts.LeaseDuration, "lease-duration", work.DefaultLeaseDuration, "How long a leader that has died keeps the others waiting")
	flags.StringVar(&f.opts.LeaseNamespace, "lease-namespace", metav1.NamespaceSystem, "The `NAMESPACE` of the Lease on this cluster, if the hub is a KubeFleet")
	flags.StringVar(&f.opts.HealthAddress, "health-address", "", "Serve /healthz and /readyz at this `HOST:PORT`")
	flags.StringVar(&f.opts.MetricsAddress, "metrics-address", "", "Serve /metrics at this `HOST:PORT`")
	cmd.AddCommand(a.agentManifestsCommand())
	return cmd
}

func (a *app) agent(ctx context.Context, f agentFlags) error {
	if f.member == "" || f.hub.kubeconfig == "" {
		return errors.New("name the hub with --hub-kubeconfig, and this cluster with --member")
	}
	hub, err := f.hub.loadFile()
	if err != nil {
		return fmt.Errorf("--hub-kubeconfig: %w", err)
	}
	return a.runAgent(ctx, hub, f)
}

func (a *app) agentLog() logr.Logger { return logr.FromSlogHandler(slog.NewTextHandler(a.Err, nil)) }

// runAgent runs the agent until it is interrupted.
func (a *app) runAgent(ctx context.Context, hub *rest.Config, f agentFlags) error {
	switch {
	case f.opts.Grace < 0:
		return errors.New("--grace cannot be negative")
	case f.opts.Grace == 0:
		f.opts.Grace = -1
	}
	member, err := readKubeconfig(ctx, a, a.cluster.load)
	if err != nil {
		return err
	}
	hub.Timeout, hub.UserAgent = member.Config.Timeout, member.Config.UserAgent
	f.opts.Rules, err = a.loadRules(ctx, f.rules)
	if err != nil {
		return err
	}
	f.opts.Logger = a.agentLog()
	if err := work.Run(ctx, hub, member.Config, f.member, f.opts); err != nil {
		return err
	}
	a.code = wait.ExitInterrupted
	return nil
}

func (a *app) agentManifestsCommand() *cobra.Command {
	var opts install.Options
	cmd := &cobra.Command{
		Use:   "manifests hub|member [--member NAME]",
		Short: "Print what the hub or a member needs for the agent",
		Long: `Print what the hub or a member needs for the agent, ready for upyet apply -f -.

With --member, the hub gets the Work CRD and that member's namespace, account and
roles; a member gets the AppliedWork CRD and the agent's account, role and
Deployment. Without it, only the CRD is printed.`,
		Example: `  upyet agent manifests hub --member prod-eu | upyet apply --context hub -f -
  upyet agent manifests member --member prod-eu --image registry.example.com/upyet:1.0 | upyet apply -f -`,
		ValidArgs: []string{string(install.Hub), string(install.Member)},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return errors.New("say which cluster they are for: upyet agent manifests hub, or upyet agent manifests member")
			case opts.Member == "" && (opts.NoCRD || cmd.Flags().Changed("image") || cmd.Flags().Changed("member")):
				return errors.New("name the member with --member; without it only the CRD is printed")
			}
			manifests, err := install.Manifests(install.Side(args[0]), opts)
			if err == nil {
				_, err = a.Out.Write(manifests)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Member, "member", "", "The member's `NAME`")
	flags.StringVar(&opts.Image, "image", install.DefaultImage, "The agent's image, for a member")
	flags.BoolVar(&opts.NoCRD, "no-crd", false, "Leave the CRD out, for a cluster that has KubeFleet's own")
	return cmd
}
