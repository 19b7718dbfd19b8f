package apis

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/kube"
)

const acceptAggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"

// Found is what a Type names. No Resources and no Err means that it is not served.
type Found struct {
	// Resources are the one that has the name, or the members of a category.
	// Where groups share a name the server's first wins, as in kubectl.
	Resources []Resource
	// Err means that a part of discovery which might hold the type could not
	// be read, such as a broken aggregated API.
	Err error
}

// Find looks the types up in all of discovery, and returns one Found for each,
// in order. An error means that discovery could not be read at all.
func (c *Client) Find(ctx context.Context, types ...Type) ([]Found, error) {
	found := make([]Found, len(types))
	// The lists of groups lack the custom ones while a server starts, and the
	// aggregated document for a little longer. So a miss counts only on a
	// server that has started, and is checked group by group.
	for _, accept := range []string{acceptAggregated, ""} {
		if accept == "" {
			if err := c.checkStarted(ctx); err != nil {
				return nil, err
			}
		}
		all, err := newSnapshot(ctx, c.conn).catalog(accept)
		if err != nil {
			return nil, err
		}
		for i, t := range types {
			found[i] = all.find(t)
		}
		if !slices.ContainsFunc(found, func(f Found) bool { return f.Resources == nil && f.Err == nil }) {
			break
		}
	}
	return found, nil
}

// Entry is one line of a List.
type Entry struct {
	// Kind has no name, and one version, if it stands for a group version that
	// could not be read, such as a broken aggregated API.
	Kind Kind
	Result
}

// List returns every kind that is served, and an Unknown entry for each part of
// discovery that could not be read. An error means that none of it could.
func (c *Client) List(ctx context.Context) ([]Entry, error) {
	if err := c.checkStarted(ctx); err != nil {
		return nil, err
	}
	all, err := newSnapshot(ctx, c.conn).catalog(acceptAggregated)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	index := map[schema.GroupKind]int{}
	for _, l := range all {
		if l.err != nil {
			// A stale document may still name kinds, which nothing serves now.
			entries = append(entries, Entry{Kind{Group: l.Group, Versions: []string{l.Version}}, unknown(l.err)})
			continue
		}
		for _, r := range l.resources {
			kind := r.GroupVersionKind().GroupKind()
			i, ok := index[kind]
			if !ok {
				index[kind] = len(entries)
				entries = append(entries, Entry{Kind{Group: r.Group, Kind: r.Kind}, present(r, []string{r.Version})})
			} else if e := &entries[i]; !slices.Contains(e.Versions, r.Version) {
				e.Result = present(e.Resource, append(e.Versions, r.Version))
			}
		}
	}
	return entries, nil
}

// A catalog is every group version, in the server's order of preference.
type catalog []listing

// A listing is the resources of one group version, or why they could not be read.
type listing struct {
	schema.GroupVersion
	resources []Resource
	err       error
}

func (s *snapshot) catalog(accept string) (catalog, error) {
	core := schema.GroupVersion{Version: coreVersion}
	s.version(core) // It is fetched alongside the groups.
	groups, err := s.groupVersions(accept)
	resources, coreErr := s.version(core).Wait()
	if coreErr != nil {
		return nil, coreErr
	}
	if err != nil {
		return nil, err
	}
	return append(catalog{{GroupVersion: core, resources: resources}}, groups...), nil
}

func (s *snapshot) groupVersions(accept string) ([]listing, error) {
	raw, err := kube.Document[json.RawMessage](s.ctx, s.conn, "/apis", accept)
	if apierrors.IsForbidden(err) {
		return nil, forbiddenPath("/apis", err)
	}
	if err != nil {
		return nil, err
	}
	var aggregated discoveryv2.APIGroupDiscoveryList
	if json.Unmarshal(raw, &aggregated) == nil && aggregated.Kind == "APIGroupDiscoveryList" {
		return aggregatedListings(aggregated), nil
	}

	// This is also all that a server before 1.30 sends.
	var plain metav1.APIGroupList
	if json.Unmarshal(raw, &plain) != nil || plain.Kind != "APIGroupList" {
		return nil, kube.ErrMalformed
	}
	var listings []listing
	for _, group := range plain.Groups {
		for _, version := range versionsOf(group) {
			gv := schema.GroupVersion{Group: group.Name, Version: version}
			s.version(gv)
			listings = append(listings, listing{GroupVersion: gv})
		}
	}
	for i := range listings {
		listings[i].resources, listings[i].err = s.version(listings[i].GroupVersion).Wait()
	}
	return listings, nil
}

func aggregatedListings(doc discoveryv2.APIGroupDiscoveryList) []listing {
	var listings []listing
	for _, group := range doc.Items {
		for _, version := range group.Versions {
			l := listing{GroupVersion: schema.GroupVersion{Group: group.Name, Version: version.Version}}
			if version.Freshness == discoveryv2.DiscoveryFreshnessStale {
				l.err = apierrors.NewServiceUnavailable(fmt.Sprintf("the aggregated API %s is not answering", l.GroupVersion))
			}
			for _, r := range version.Resources {
				if r.ResponseKind == nil || r.ResponseKind.Kind == "" {
					continue
				}
				l.resources = append(l.resources, Resource{
					Group: group.Name, Version: version.Version, Kind: r.ResponseKind.Kind,
					Plural: r.Resource, Singular: r.SingularResource, ShortNames: r.ShortNames, Categories: r.Categories,
					Namespaced: r.Scope == discoveryv2.ScopeNamespace, Listable: slices.Contains(r.Verbs, "list"), Terminating: isTerminating(r.Verbs),
					HasStatus: slices.ContainsFunc(r.Subresources, func(s discoveryv2.APISubresourceDiscovery) bool {
						return s.Subresource == "status"
					}),
				})
			}
			listings = append(listings, l)
		}
	}
	return listings
}

func (c catalog) find(t Type) Found {
	var candidates []Resource
	var readErr error
	exact := slices.ContainsFunc(c, func(l listing) bool { return l.Group == t.Group })
	for _, l := range c {
		if t.covers(l.Group, l.Version) && (t.Group == "" || !exact || l.Group == t.Group || t.isVersionedGroup(l.Group)) {
			candidates = append(candidates, l.resources...)
			if readErr == nil {
				readErr = l.err
			}
		}
	}
	if r, ok := findResource(candidates, t.Name); ok {
		return Found{Resources: []Resource{r}}
	}

	var members []Resource
	seen := map[schema.GroupKind]bool{}
	for _, r := range candidates {
		if kind := r.GroupVersionKind().GroupKind(); t.Matches(r) && !seen[kind] {
			seen[kind] = true
			members = append(members, r)
		}
	}
	if len(members) > 0 {
		return Found{Resources: members}
	}
	return Found{Err: readErr}
}
