package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The oidc provider, as in kubectl.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/blocking"
)

// clusterFlags are kubectl's connection flags.
type clusterFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

func (f *clusterFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.kubeconfig, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.ContextOverrideFlags.Namespace.Description = "Namespace for objects that name none"
	names.Timeout.Description = "How long one request may go unanswered; 0 means 10s for a read and 45s for a write"
	clientcmd.BindOverrideFlags(&f.overrides, flags, names)
}

func (f *clusterFlags) rules() *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = f.kubeconfig, nil, false
	return rules
}

// readKubeconfig calls load, and gives up at a signal or the timeout, as the file may be a pipe.
func readKubeconfig[T any](ctx context.Context, a *app, load func() (T, error)) (result T, err error) {
	var loaded T
	if a.timeout.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(a.timeout.limit, time.Second))
		defer cancel()
	}
	err = blocking.Call(ctx, func() (err error) {
		loaded, err = load()
		return err
	})
	if ctx.Err() != nil {
		return result, errors.New("the kubeconfig could not be read within --timeout, so nothing was sent")
	}
	return loaded, err
}

// load returns the configured cluster. It follows kubectl's rules, except that having no
// configuration is an error, where kubectl would try localhost:8080.
func (f *clusterFlags) load() (fleet.Member, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(f.rules(), &f.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return fleet.Member{}, errors.New("no cluster is configured: set KUBECONFIG or --kubeconfig, and a current context or --context")
	} else if err != nil {
		return fleet.Member{}, fmt.Errorf("read the kubeconfig: %w", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return fleet.Member{}, fmt.Errorf("read the kubeconfig: %w", err)
	}
	raw, err := loader.RawConfig()
	if err != nil {
		return fleet.Member{}, fmt.Errorf("read the kubeconfig: %w", err)
	}
	members := []fleet.Member{{Config: config, Namespace: namespace, Name: cmp.Or(f.overrides.CurrentContext, raw.CurrentContext)}}
	return members[0], f.applyOverrides(members, namespace)
}

// loadFile reads only the named kubeconfig. In a pod, load would fall back to the in-cluster
// configuration if the file were empty.
func (f *clusterFlags) loadFile() (*rest.Config, error) {
	rules := f.rules()
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, f.overrides.CurrentContext, &f.overrides, rules).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("%s has no current context with a cluster", f.kubeconfig)
	}
	return config, err
}

// applyOverrides validates the namespace, and applies the flags that client-go does not.
func (f *clusterFlags) applyOverrides(members []fleet.Member, namespace string) error {
	if problems := rest.IsValidPathSegmentName(namespace); len(problems) > 0 {
		return fmt.Errorf("the namespace %q %s", namespace, problems[0])
	}
	timeout, err := clientcmd.ParseTimeout(f.overrides.Timeout)
	if err != nil {
		return fmt.Errorf("--request-timeout: %w", err)
	}
	for _, m := range members {
		if m.Config == nil {
			continue
		}
		// client-go applies these to a kubeconfig, and drops them silently in a pod.
		if as := f.overrides.AuthInfo; as.Impersonate != "" {
			m.Config.Impersonate.UserName, m.Config.Impersonate.UID, m.Config.Impersonate.Groups = as.Impersonate, as.ImpersonateUID, as.ImpersonateGroups
		}
		m.Config.Timeout, m.Config.UserAgent = timeout, "upyet/"+version()
	}
	return nil
}

// contexts returns the members that --contexts selects.
func (f *clusterFlags) contexts(patterns []string) ([]fleet.Member, error) {
	if o := f.overrides; o.CurrentContext+o.Context.Cluster+o.ClusterInfo.Server != "" {
		return nil, errors.New("--context, --cluster and --server name one cluster, so they cannot go with --contexts")
	}
	rules := f.rules()
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	for i, pattern := range patterns {
		if kubeconfig.Contexts[pattern] == nil {
			patterns[i] = strings.TrimSpace(pattern)
		}
	}
	members, err := fleet.Contexts(kubeconfig, patterns, &f.overrides, rules)
	if err != nil {
		return nil, fmt.Errorf("--contexts: %w", err)
	}
	return members, f.applyOverrides(members, f.overrides.Context.Namespace)
}

// workspaces returns the members that --workspaces selects.
func workspaces(ctx context.Context, kcp fleet.Member, path string) ([]fleet.Member, error) {
	members, err := fleet.Workspaces(ctx, kcp.Config, path)
	if err != nil {
		return nil, fmt.Errorf("--workspaces: %w", err)
	}
	for i := range members {
		members[i].Namespace = kcp.Namespace
	}
	return members, nil
}
