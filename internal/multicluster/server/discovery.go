package server

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/upyet/upyet/apis"
)

// discovery serves the union of the members' discovery, in the unaggregated format that every client reads.
func (s *Server) discovery(ctx context.Context, out *response, p path, members []*member) *apierrors.StatusError {
	switch {
	case p.root == "version":
		// This is the release whose list and watch protocol is implemented. The members may run others.
		send(out, http.StatusOK, version.Info{Major: "1", Minor: "37", GitVersion: "v1.37.0+upyet"})
		return nil
	case p.root == "api" && p.version == "":
		send(out, http.StatusOK, metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}})
		return nil
	}
	entries, unreachable := s.discoverAll(ctx, members)
	out.warn(unreachable)
	if len(entries) == 0 {
		return unavailable(unreachable, "")
	}
	// A client would conclude that whatever only such a member serves is absent.
	if !s.opts.Partial && slices.ContainsFunc(members, (*member).neverDiscovered) {
		out.warning("to do without, start upyet serve with --partial") // kubectl does not show the message of a failed discovery.
		return unavailable(unreachable, "")
	}
	gv := schema.GroupVersion{Group: p.group, Version: p.version}
	switch {
	case p.version != "":
		if list := resources(entries, gv); len(list.APIResources) > 0 {
			send(out, http.StatusOK, list)
			return nil
		}
	case p.group == "":
		send(out, http.StatusOK, metav1.APIGroupList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroupList"}, Groups: groups(entries)})
		return nil
	default:
		for _, group := range groups(entries) {
			if group.Name == p.group {
				group.APIVersion, group.Kind = "v1", "APIGroup"
				send(out, http.StatusOK, group)
				return nil
			}
		}
	}
	if len(unreachable) > 0 {
		return unavailable(unreachable, "")
	}
	if i := slices.IndexFunc(entries, func(e apis.Entry) bool { return e.Err != nil && e.Kind.Group == p.group }); i >= 0 {
		return apierrors.NewServiceUnavailable(entries[i].Message)
	}
	return notFound(fmt.Sprintf("no member serves anything to list in %s", gv))
}

// groups returns the API groups in the members' order, which kubectl uses to choose between equal names.
func groups(entries []apis.Entry) []metav1.APIGroup {
	list := []metav1.APIGroup{}
	index := map[string]int{}
	for _, e := range entries {
		name := e.Kind.Group
		if name == "" || !e.Resource.Listable {
			continue
		}
		if _, ok := index[name]; !ok {
			index[name], list = len(list), append(list, metav1.APIGroup{Name: name})
		}
		group := &list[index[name]]
		for _, v := range e.Versions {
			if !slices.ContainsFunc(group.Versions, func(known metav1.GroupVersionForDiscovery) bool { return known.Version == v }) {
				group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{GroupVersion: name + "/" + v, Version: v})
			}
		}
	}
	for i, group := range list {
		slices.SortFunc(group.Versions, func(a, b metav1.GroupVersionForDiscovery) int {
			return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
		})
		list[i].PreferredVersion = group.Versions[0]
	}
	return list
}

func resources(entries []apis.Entry, gv schema.GroupVersion) metav1.APIResourceList {
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: gv.String()}
	seen := map[string]bool{}
	for _, e := range entries {
		if r := e.Resource; r.Listable && r.Group == gv.Group && slices.Contains(e.Versions, gv.Version) && !seen[r.Plural] {
			seen[r.Plural] = true
			list.APIResources = append(list.APIResources, metav1.APIResource{
				Name: r.Plural, SingularName: r.Singular, Kind: r.Kind, Namespaced: r.Namespaced,
				ShortNames: r.ShortNames, Categories: r.Categories, Verbs: metav1.Verbs{"get", "list", "watch"},
			})
		}
	}
	return list
}
