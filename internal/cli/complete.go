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
)

const (
	// completionLimit is how long a person waits at the prompt for a cluster.
	completionLimit = 2 * time.Second
	maxCompletions  = 2000
)

// A suggester gives candidates for what has been typed. It gives none if it cannot ask.
type suggester func(ctx context.Context, typed string) []string

func (a *app) addCompletions(root *cobra.Command) {
	byFlag := map[string]suggester{
		"context":   a.fromKubeconfig(func(c *clientcmdapi.Config) []string { return slices.Collect(maps.Keys(c.Contexts)) }),
		"cluster":   a.fromKubeconfig(func(c *clientcmdapi.Config) []string { return slices.Collect(maps.Keys(c.Clusters)) }),
		"user":      a.fromKubeconfig(func(c *clientcmdapi.Config) []string { return slices.Collect(maps.Keys(c.AuthInfos)) }),
		"namespace": a.suggestNamespaces, "skip": a.suggestObjects, "recreate": a.suggestObjects,
		"for": oneOf("available", "deleted"), "dry-run": oneOf("server", "none"),
	}
	byFlag["contexts"] = afterCommas(byFlag["context"])
	objects := func(ctx context.Context, typed string) []string {
		if strings.Contains(typed, "/") { // Only types make a list.
			return a.suggestObjects(ctx, typed)
		}
		return afterCommas(a.suggestObjects)(ctx, typed)
	}
	byCommand := map[string]suggester{"wait": objects, "status": objects, "get": objects, "apis": a.suggestKinds, "rules": suggestRules}

	eachCommand(root, func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() && cmd.ValidArgs == nil {
			if cmd.ValidArgsFunction = cobra.NoFileCompletions; byCommand[cmd.Name()] != nil {
				cmd.ValidArgsFunction = byCommand[cmd.Name()].complete
			}
		}
		// An error says that the command lacks the flag, or that its parent has done this.
		for name, suggest := range byFlag {
			_ = cmd.RegisterFlagCompletionFunc(name, suggest.complete)
		}
		_ = cmd.MarkFlagDirname("kustomize")
		if flag := cmd.Flags().Lookup("output"); flag != nil {
			if formats, ok := flag.Value.(formatFlag); ok {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, oneOf(formats.choices...).complete)
			}
		}
	})
}

func (s suggester) complete(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionLimit)
	defer cancel()
	// Some shells expand what they are offered, and RBAC's names can be almost anything.
	words := slices.DeleteFunc(s(ctx, typed), func(word string) bool {
		return !strings.HasPrefix(word, typed) || word != sanitize.Line(word) || strings.ContainsAny(word, "$`\\\"'<>()|;&*?[]{}!")
	})
	slices.Sort(words)
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
}

func oneOf(words ...string) suggester {
	return func(context.Context, string) []string { return slices.Clone(words) }
}

func prefixed(prefix string, words []string) []string {
	for i, word := range words {
		words[i] = prefix + word
	}
	return words
}

// afterCommas completes the last word of a list.
func afterCommas(s suggester) suggester {
	return func(ctx context.Context, typed string) []string {
		last := strings.LastIndexByte(typed, ',') + 1
		return prefixed(typed[:last], s(ctx, typed[last:]))
	}
}

func (a *app) fromKubeconfig(names func(*clientcmdapi.Config) []string) suggester {
	return func(context.Context, string) []string {
		config, err := a.cluster.rules().Load()
		if err != nil {
			return nil
		}
		return names(config)
	}
}

// askCluster gives nothing if no cluster is configured.
func (a *app) askCluster(ask func(conn *kube.Conn, client *apis.Client, namespace string) []string) []string {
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
	return ask(conn, client, m.Namespace)
}

func namesIn(ctx context.Context, conn *kube.Conn, col kube.Collection) (names []string) {
	col.MetadataOnly = true
	objects, _, _ := conn.ListSome(ctx, col, kube.Filter{}, maxCompletions)
	for _, obj := range objects {
		names = append(names, obj.GetName())
	}
	return names
}

func (a *app) suggestNamespaces(ctx context.Context, _ string) []string {
	return a.askCluster(func(conn *kube.Conn, _ *apis.Client, _ string) []string {
		return namesIn(ctx, conn, kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: "Namespace"})
	})
}

// eachServed spells each resource that is served.
func (a *app) eachServed(ctx context.Context, spell func(apis.Resource) []string) []string {
	return a.askCluster(func(_ *kube.Conn, client *apis.Client, _ string) (words []string) {
		entries, _ := client.List(ctx)
		for _, e := range entries {
			if e.State == apis.Present {
				words = append(words, spell(e.Resource)...)
			}
		}
		return words
	})
}

func inGroup(name, group string) string { return strings.TrimSuffix(name+"."+group, ".") }

func (a *app) suggestKinds(ctx context.Context, typed string) []string {
	return a.eachServed(ctx, func(r apis.Resource) []string {
		if typed != "" && typed == strings.ToLower(typed) {
			return []string{inGroup(r.Plural, r.Group)}
		}
		return []string{inGroup(r.Kind, r.Group)}
	})
}

// suggestObjects gives types, and after a slash the names of that type.
func (a *app) suggestObjects(ctx context.Context, typed string) []string {
	name, _, named := strings.Cut(typed, "/")
	if !named {
		return a.eachServed(ctx, func(r apis.Resource) []string {
			if !r.Listable {
				return nil
			}
			return []string{inGroup(r.Plural, r.Group)}
		})
	}
	t, err := apis.ParseType(name)
	if err != nil {
		return nil
	}
	return a.askCluster(func(conn *kube.Conn, client *apis.Client, namespace string) []string {
		found, err := client.Find(ctx, t)
		if err != nil || len(found[0].Resources) != 1 {
			return nil
		}
		r := found[0].Resources[0]
		if !r.Namespaced {
			namespace = ""
		}
		return prefixed(name+"/", namesIn(ctx, conn, kube.Collection{Resource: r.GroupVersionResource(), Kind: r.Kind, Namespace: namespace}))
	})
}

func suggestRules(context.Context, string) (kinds []string) {
	for _, m := range new(health.Rules).Methods() {
		if m.Kind != "" {
			kinds = append(kinds, inGroup(m.Kind, m.Group))
		}
	}
	return kinds
}
