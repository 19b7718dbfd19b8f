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

// Catalog is everything that a cluster listed at one moment.
type Catalog struct {
	// versions are in the server's order of preference.
	versions []listing
}

type listing struct {
	schema.GroupVersion
	resources []Resource
	err       error
}

// Catalog reads all of discovery. A group version that cannot be read, such
// as a broken aggregated API, does not fail it; Find reports that where it matters.
func (c *Client) Catalog(ctx context.Context) (Catalog, error) {
	l := newLook(ctx, c.conn)
	core := schema.GroupVersion{Version: coreVersion}
	l.version(core)
	groups, err := l.groupVersions()
	first := l.version(core).get()
	if first.err != nil {
		return Catalog{}, first.err
	}
	if err != nil {
		return Catalog{}, err
	}
	return Catalog{versions: append([]listing{{GroupVersion: core, resources: first.value}}, groups...)}, nil
}

func (l *look) groupVersions() ([]listing, error) {
	raw, err := kube.Document[json.RawMessage](l.ctx, l.conn, "/apis", acceptAggregated)
	if apierrors.IsForbidden(err) {
		return nil, denied("/apis", err)
	} else if err != nil {
		return nil, err
	}
	var aggregated discoveryv2.APIGroupDiscoveryList
	if json.Unmarshal(raw, &aggregated) == nil && aggregated.Kind == "APIGroupDiscoveryList" {
		return aggregatedListings(aggregated), nil
	}

	// Servers before 1.30 list only the groups.
	var plain metav1.APIGroupList
	if json.Unmarshal(raw, &plain) != nil || plain.Kind != "APIGroupList" {
		return nil, kube.ErrGarbled
	}
	var listings []listing
	for _, group := range plain.Groups {
		for _, version := range versionsOf(group) {
			gv := schema.GroupVersion{Group: group.Name, Version: version}
			l.version(gv)
			listings = append(listings, listing{GroupVersion: gv})
		}
	}
	for i := range listings {
		listed := l.version(listings[i].GroupVersion).get()
		listings[i].resources, listings[i].err = listed.value, listed.err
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
					Namespaced: r.Scope == discoveryv2.ScopeNamespace,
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

// Find gives the resource that a type names, or the members of a category.
// Where groups share a name the server's first wins, as in kubectl. No
// resources and no error means that the type is not served; an error means
// that a part of discovery which might hold it could not be read.
func (c Catalog) Find(t Type) ([]Resource, error) {
	var candidates []Resource
	var doubt error
	exact := slices.ContainsFunc(c.versions, func(l listing) bool { return l.Group == t.Group })
	for _, l := range c.versions {
		if t.covers(l.Group, l.Version) && (t.Group == "" || !exact || l.Group == t.Group) {
			candidates = append(candidates, l.resources...)
			if doubt == nil {
				doubt = l.err
			}
		}
	}
	if r, ok := lookUp(candidates, t.Name); ok {
		return []Resource{r}, nil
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
		return members, nil
	}
	return nil, doubt
}
