package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/pflag"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The oidc provider, as in kubectl.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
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

type cluster struct {
	config    *rest.Config
	name      string
	namespace string
}

// load follows kubectl's rules, except that with no configuration at all it
// says so, where kubectl would try localhost:8080.
func (f *clusterFlags) load() (cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = f.kubeconfig, nil, false
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return cluster{}, errors.New("no cluster is configured: set KUBECONFIG or --kubeconfig, and a current context or --context")
	} else if err != nil {
		return cluster{}, fmt.Errorf("read the kubeconfig: %w", err)
	}
	// client-go applies these to a kubeconfig, and drops them silently in a pod.
	if as := f.overrides.AuthInfo; as.Impersonate != "" {
		config.Impersonate.UserName, config.Impersonate.UID, config.Impersonate.Groups = as.Impersonate, as.ImpersonateUID, as.ImpersonateGroups
	}
	if config.Timeout, err = clientcmd.ParseTimeout(f.overrides.Timeout); err != nil {
		return cluster{}, fmt.Errorf("--request-timeout: %w", err)
	}
	config.UserAgent = "upyet/" + version()

	namespace, _, err := loader.Namespace()
	if err != nil {
		return cluster{}, fmt.Errorf("read the kubeconfig: %w", err)
	}
	if problems := rest.IsValidPathSegmentName(namespace); len(problems) > 0 {
		return cluster{}, fmt.Errorf("the namespace %q %s", namespace, problems[0])
	}
	raw, err := loader.RawConfig()
	if err != nil {
		return cluster{}, fmt.Errorf("read the kubeconfig: %w", err)
	}
	return cluster{config: config, namespace: namespace, name: cmp.Or(f.overrides.CurrentContext, raw.CurrentContext)}, nil
}
