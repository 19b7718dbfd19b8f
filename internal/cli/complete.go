package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/release"
)

const (
	// completionTimeout bounds how long the shell prompt waits for a cluster.
	completionTimeout = 2 * time.Second
	maxCompletions    = 2000
)

// A completer returns shell completions for a partial word. It returns none if the cluster cannot be reached.
type completer func(ctx context.Context, toComplete string) []string

func (a *app) addCompletions(root *cobra.Command) {
	byFlag := map[string]completer{
		"context":   a.fromKubeconfig(func(c *clientcmdapi.Config) []string { return slices.Collect(maps.Keys(c.Contexts)) }),
		"cluster":   a.fromKubeconfig(func(c *clientcmdapi.Config) []string { return slices.Collect(maps.Keys(c.Clusters)) }),
		"user":      a.fromKubeconfig(func(c *clientcmdapi.Config) []string { return slices.Collect(maps.Keys(c.AuthInfos)) }),
		"namespace": a.completeNamespaces, "skip": a.completeObjects, "recreate": a.completeObjects,
		"for": oneOf("available", "deleted"), "dry-run": oneOf("server", "none"), "prune": oneOf(pruneNames()...), "release": a.completeReleases,
	}
	byFlag["contexts"] = commaSeparated(byFlag["context"])
	objects := func(ctx context.Context, toComplete string) []string {
		if strings.Contains(toComplete, "/") { // Only types can be comma-separated.
			return a.completeObjects(ctx, toComplete)
		}
		return commaSeparated(a.completeObjects)(ctx, toComplete)
	}
	byCommand := map[string]completer{"wait": objects, "status": objects, "get": objects, "apis": a.completeKinds, "rules": completeRules}

	eachCommand(root, func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() && cmd.ValidArgs == nil {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
			if c, ok := byCommand[cmd.Name()]; ok {
				cmd.ValidArgsFunction = c.complete
			}
		}
		// An error means that the command lacks the flag, or that its parent has already registered it.
		for name, c := range byFlag {
			_ = cmd.RegisterFlagCompletionFunc(name, c.complete)
		}
		_ = cmd.MarkFlagDirname("kustomize")
		if flag := cmd.Flags().Lookup("output"); flag != nil {
			if formats, ok := flag.Value.(formatFlag); ok {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, oneOf(formats.choices...).complete)
			}
		}
	})
}

func (c completer) complete(cmd *cobra.Command, _ []string, toComplete string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	// Some shells expand completions, and the names of RBAC objects can contain almost anything.
	words := slices.DeleteFunc(c(ctx, toComplete), func(word string) bool {
		return !strings.HasPrefix(word, toComplete) || word != sanitize.Line(word) || strings.ContainsAny(word, "$`\\\"'<>()|;&*?[]{}!")
	})
	slices.Sort(words)
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeReleases(ctx context.Context, _ string) (names []string) {
	m, err := a.cluster.load()
	if err != nil {
		return nil
	}
	releases, _ := release.List(ctx, m.Config, m.Namespace)
	for _, r := range releases {
		names = append(names, r.Name)
	}
	return names
}

func oneOf(words ...string) completer {
	return func(context.Context, string) []string { return slices.Clone(words) }
}

func prefixed(prefix string, words []string) []string {
	for i, word := range words {
		words[i] = prefix + word
	}
	return words
}

// commaSeparated completes the last word of a comma-separated list.
func commaSeparated(c completer) completer {
	return func(ctx context.Context, toComplete string) []string {
		last := strings.LastIndexByte(toComplete, ',') + 1
		return prefixed(toComplete[:last], c(ctx, toComplete[last:]))
	}
}

func (a *app) fromKubeconfig(names func(*clientcmdapi.Config) []string) completer {
	return func(context.Context, string) []string {
		config, err := a.cluster.rules().Load()
		if err != nil {
			return nil
		}
		return names(config)
	}
}

// fromCluster connects to the configured cluster and calls list. It returns nil if there is no
// usable configuration.
func (a *app) fromCluster(list func(conn *kube.Conn, client *apis.Client, namespace string) []string) []string {
	m, err := a.cluster.load()
	if err != nil {
		return nil
	}
	conn, err := kube.Connect(m.Config)
	if err != nil {
		return nil
	}
	defer conn.Close()
	client, err := apis.NewClient(conn.Config(), apis.Options{})
	if err != nil {
		return nil
	}
	return list(conn, client, m.Namespace)
}

func listNames(ctx context.Context, conn *kube.Conn, col kube.Collection) (names []string) {
	col.MetadataOnly = true
	objects, _, _ := conn.ListSome(ctx, col, kube.Filter{}, maxCompletions)
	for _, obj := range objects {
		names = append(names, obj.GetName())
	}
	return names
}

func (a *app) completeNamespaces(ctx context.Context, _ string) []string {
	return a.fromCluster(func(conn *kube.Conn, _ *apis.Client, _ string) []string {
		return listNames(ctx, conn, kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: "Namespace"})
	})
}

// fromDiscovery returns the names that namesOf finds for each served resource.
func (a *app) fromDiscovery(ctx context.Context, namesOf func(apis.Resource) []string) []string {
	return a.fromCluster(func(_ *kube.Conn, client *apis.Client, _ string) (words []string) {
		entries, _ := client.List(ctx)
		for _, e := range entries {
			if e.State == apis.Present {
				words = append(words, namesOf(e.Resource)...)
			}
		}
		return words
	})
}

func qualify(name, group string) string { return strings.TrimSuffix(name+"."+group, ".") }

func (a *app) completeKinds(ctx context.Context, toComplete string) []string {
	return a.fromDiscovery(ctx, func(r apis.Resource) []string {
		if toComplete != "" && toComplete == strings.ToLower(toComplete) {
			return []string{qualify(r.Plural, r.Group)}
		}
		return []string{qualify(r.Kind, r.Group)}
	})
}

// completeObjects completes types and, after a slash, the names of objects of that type.
func (a *app) completeObjects(ctx context.Context, toComplete string) []string {
	name, _, hasName := strings.Cut(toComplete, "/")
	if !hasName {
		return a.fromDiscovery(ctx, func(r apis.Resource) []string {
			if !r.Listable {
				return nil
			}
			return []string{qualify(r.Plural, r.Group)}
		})
	}
	t, err := apis.ParseType(name)
	if err != nil {
		return nil
	}
	return a.fromCluster(func(conn *kube.Conn, client *apis.Client, namespace string) []string {
		found, err := client.Find(ctx, t)
		if err != nil || len(found[0].Resources) != 1 {
			return nil
		}
		r := found[0].Resources[0]
		if !r.Namespaced {
			namespace = ""
		}
		return prefixed(name+"/", listNames(ctx, conn, kube.Collection{Resource: r.GroupVersionResource(), Kind: r.Kind, Namespace: namespace}))
	})
}

func completeRules(context.Context, string) (kinds []string) {
	for _, m := range new(health.Rules).Methods() {
		if m.Kind != "" {
			kinds = append(kinds, qualify(m.Kind, m.Group))
		}
	}
	return kinds
}
