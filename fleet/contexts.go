package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Contexts returns a member for each kubeconfig context that matches a pattern, in the order of the
// patterns, and by name within one. A pattern is a name, or a shell pattern in which * also matches
// a slash. A pattern that matches nothing is an error.
//
// A broken context becomes a member with Err set. The overrides apply to every context, and may be
// nil. access is where an auth provider stores a refreshed token, and may be nil too.
func Contexts(kubeconfig *clientcmdapi.Config, patterns []string, overrides *clientcmd.ConfigOverrides, access clientcmd.ConfigAccess) ([]Member, error) {
	if len(patterns) == 0 {
		return nil, errors.New("no context is named")
	}
	if overrides == nil {
		overrides = &clientcmd.ConfigOverrides{}
	}
	all := slices.Sorted(maps.Keys(kubeconfig.Contexts))
	var members []Member
	seen := map[string]bool{}
	for _, pattern := range patterns {
		names, err := matchContexts(all, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if !seen[name] {
				seen[name] = true
				members = append(members, memberForContext(kubeconfig, name, *overrides, access))
			}
		}
	}
	return members, nil
}

func matchContexts(all []string, pattern string) (names []string, err error) {
	if slices.Contains(all, pattern) {
		return []string{pattern}, nil
	}
	// EKS and OpenShift contexts contain slashes, which path.Match would treat as separators.
	hideSlashes := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	if _, err := path.Match(hideSlashes(pattern), ""); err != nil {
		return nil, fmt.Errorf("%q is neither a context nor a pattern; put a backslash before a [ that is part of a name", pattern)
	}
	for _, name := range all {
		if ok, _ := path.Match(hideSlashes(pattern), hideSlashes(name)); ok {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%q matches none of the kubeconfig's %d contexts; list them with kubectl config get-contexts", pattern, len(all))
	}
	return names, nil
}

func memberForContext(kubeconfig *clientcmdapi.Config, name string, overrides clientcmd.ConfigOverrides, access clientcmd.ConfigAccess) Member {
	overrides.CurrentContext = name
	loader := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, name, &overrides, access)
	m := Member{Name: name, Namespace: cmp.Or(overrides.Context.Namespace, kubeconfig.Contexts[name].Namespace, "default")}
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("it names no cluster that has a server")
	}
	if problems := rest.IsValidPathSegmentName(m.Namespace); err == nil && len(problems) > 0 {
		err = fmt.Errorf("the namespace %q %s", m.Namespace, problems[0])
	}
	if err != nil {
		m.Err = fmt.Errorf("the context is unusable: %w", err)
		return m
	}
	m.Config = config
	return m
}
