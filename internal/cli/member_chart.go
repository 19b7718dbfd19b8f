package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
)

// The flags of KubeFleet's member agent that mean nothing here. So do those of klog, and those that begin with ignoredPrefix.
const (
	ignoredSwitches = `leader-elect enable-pprof enable-v1alpha1-apis enable-v1beta1-apis enable-work-applier-priority-queue
		enable-namespace-collection-in-property-provider use-cost-properties-in-azure-provider use-available-res-properties-in-azure-provider
		work-applier-requeue-rate-limiter-skip-to-fast-backoff-for-available-or-diff-reported-work-objs`
	ignoredOptions = `pprof-port hub-pprof-port hub-api-qps hub-api-burst member-api-qps member-api-burst leader-renew-deadline leader-retry-period
		deletion-wait-time property-provider cloud-config region`
	ignoredPrefix = "work-applier-"
)

// memberChartFlags are the arguments with which KubeFleet's member chart starts its image. They have no command, and may have one dash.
type memberChartFlags struct {
	agentFlags
	hubAccess
	// KubeFleet's agent serves its probes and its metrics at a second address each.
	secondHealthAddress, secondMetricsAddress string
	ignored                                   []string
}

// isMemberChart reports whether the arguments are for KubeFleet's member agent, whose chart always passes --leader-elect.
func isMemberChart(root *cobra.Command, args []string) bool {
	if len(args) == 0 {
		return os.Getenv(hubURLVariable) != "" && os.Getenv(memberNameVariable) != ""
	}
	isCommand := func(cmd *cobra.Command) bool { return slices.Contains(args, cmd.Name()) }
	return strings.HasPrefix(args[0], "-") && !slices.ContainsFunc(root.Commands(), isCommand) && slices.ContainsFunc(args, func(arg string) bool {
		return slices.Contains([]string{"leader-elect", "tls-insecure", "use-ca-auth"}, flagName(arg))
	})
}

func flagName(arg string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return name
}

// memberChart runs the agent in the place of KubeFleet's.
func (a *app) memberChart(ctx context.Context, args []string) error {
	var f memberChartFlags
	flags := f.bind(&a.cluster, args)
	if err := flags.Parse(args); err != nil {
		return fmt.Errorf("read the arguments of KubeFleet's member agent: %w", err)
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%q is no flag; write each as --name=value", flags.Arg(0))
	}
	f.member = os.Getenv(memberNameVariable)
	if f.member == "" {
		return errors.New("name this cluster in the variable " + memberNameVariable)
	}
	hub, err := f.config()
	if err != nil {
		return err
	}
	log := a.agentLog()
	log.Info("Running upyet in the place of KubeFleet's member agent", "version", version(), "member", f.member)
	if len(f.ignored) > 0 {
		log.Info("These flags mean nothing to upyet, and are ignored", "flags", strings.Join(f.ignored, " "))
	}
	if f.insecure {
		log.Info("Warning: the hub's certificate is not checked, because of --tls-insecure")
	}
	for _, pair := range []struct{ from, to string }{{f.secondHealthAddress, f.opts.HealthAddress}, {f.secondMetricsAddress, f.opts.MetricsAddress}} {
		stop, err := forward(ctx, pair.from, pair.to)
		if err != nil {
			return err
		}
		defer stop()
	}
	return a.runAgent(ctx, hub, f.agentFlags)
}

func (f *memberChartFlags) bind(member *clusterFlags, args []string) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&member.kubeconfig, "kubeconfig", "", "")
	flags.BoolVar(&f.useCertificate, "use-ca-auth", false, "")
	flags.BoolVar(&f.insecure, "tls-insecure", false, "")
	flags.StringVar(&f.opts.LeaseNamespace, "leader-election-namespace", "", "")
	flags.DurationVar(&f.opts.LeaseDuration, "leader-lease-duration", 0, "")
	bindAddress(flags, "hub-health-probe-bind-address", &f.opts.HealthAddress, ":8081")
	bindAddress(flags, "hub-metrics-bind-address", &f.opts.MetricsAddress, ":8080")
	bindAddress(flags, "health-probe-bind-address", &f.secondHealthAddress, ":8091")
	bindAddress(flags, "metrics-bind-address", &f.secondMetricsAddress, ":8090")

	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.bindJudging(own)
	own.VisitAll(func(o *pflag.Flag) { flags.Var(o.Value, o.Name, "") })

	for name := range strings.FieldsSeq(ignoredSwitches) {
		f.ignore(name, flags.BoolFunc)
	}
	for name := range strings.FieldsSeq(ignoredOptions) {
		f.ignore(name, flags.Func)
	}
	for _, arg := range args {
		if name := flagName(arg); strings.HasPrefix(name, ignoredPrefix) && flags.Lookup(name) == nil {
			f.ignore(name, flags.Func)
		}
	}
	logging := flag.NewFlagSet("", flag.ContinueOnError)
	klog.InitFlags(logging)
	logging.VisitAll(func(o *flag.Flag) {
		if pflag.PFlagFromGoFlag(o).NoOptDefVal != "" {
			f.ignore(o.Name, flags.BoolFunc)
		} else {
			f.ignore(o.Name, flags.Func)
		}
	})
	return flags
}

// ignore defines a flag that is only noted.
func (f *memberChartFlags) ignore(name string, define func(name, usage string, set func(string) error)) {
	define(name, "", func(string) error {
		f.ignored = append(f.ignored, "--"+name)
		return nil
	})
}

// bindAddress defines a flag for which, as in controller-runtime, 0 means none.
func bindAddress(flags *flag.FlagSet, name string, address *string, byDefault string) {
	*address = byDefault
	flags.Func(name, "", func(value string) error {
		*address = value
		if value == "0" {
			*address = ""
		}
		return nil
	})
}
