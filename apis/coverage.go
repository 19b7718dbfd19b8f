package apis

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object/crd"
)

// A coverage says whether a watch event will announce each change to a group's answers.
type coverage int

const (
	// unwatched: CRDs or APIBindings cannot be watched, an aggregated API may change its kinds at any time, or a version could not be read.
	unwatched coverage = iota
	// lagging: discovery has yet to catch up with a change, and no event will mark that.
	lagging
	// partlyWatched: a kind has no CRD, and APIServices cannot be watched.
	partlyWatched
	// watched: any change will come with an event.
	watched
)

// A definition is what one generation of a CRD declares.
type definition struct {
	generation crdGeneration
	resource   Resource
	served     []string
}

// coverage compares the answers with the group's CRDs and APIBindings. Waiting a fixed
// time after an event instead would miss a kind for good if discovery took longer.
func (t *Tracker) coverage(ctx context.Context, g *group, answers []Answer, listed listing) coverage {
	t.mu.Lock()
	watching, generations, mayLagUntil := t.hints.watching, maps.Clone(t.hints.crds[g.name]), g.mayLagUntil
	polled, bindings := t.hints.mayMissKinds() || t.hints.isAggregated(g.name), t.hints.bindings.inGroup(g.name)
	t.mu.Unlock()
	if polled || listed.err != nil {
		return unwatched
	}
	if time.Now().Before(mayLagUntil) {
		return lagging
	}
	for plural, b := range bindings {
		if b.mayLag(plural, listed.resources) {
			return lagging
		}
	}

	var declared []Resource
	for plural, generation := range generations {
		if generation == "" || isUntracked(plural, answers, listed.resources) {
			delete(g.definitions, plural)
			continue
		}
		if g.definitions[plural].generation != generation && !t.readDefinition(ctx, g, plural, generation) {
			return lagging
		}
		declared = append(declared, g.definitions[plural].resource)
	}

	result := watched
	for _, a := range answers {
		b, hadBinding := bindings[a.Resource.Plural]
		if r, ok := findResource(declared, a.Kind.Kind); ok && !b.bound { // kcp serves a binding before a CRD.
			if !g.definitions[r.Plural].matches(a.Result) {
				return lagging
			}
			continue
		}
		if _, hadDefinition := generations[a.Resource.Plural]; (hadDefinition || hadBinding) && !b.bound {
			return lagging
		}
		if !watching[apiServiceHints] {
			result = partlyWatched
		}
	}
	return result
}

// presentWithoutCRD reports whether a kind is Present and has no CRD. It is built in or bound, or its
// CRD or APIBinding went just before the watch began; a later read tells which. A CRD's group has a dot.
func (g *group) presentWithoutCRD(a Answer) bool {
	return a.State == Present && strings.Contains(g.name, ".") && g.definitions[a.Resource.Plural].generation == ""
}

// isUntracked reports whether discovery lists the plural as a kind that none of the
// answers is for. Its CRD, which can run to megabytes, then need not be read.
func isUntracked(plural string, answers []Answer, listed []Resource) bool {
	i := slices.IndexFunc(listed, func(r Resource) bool { return r.Plural == plural })
	return i >= 0 && !slices.ContainsFunc(answers, func(a Answer) bool {
		_, named := findResource(listed[i:i+1], a.Kind.Kind)
		return named
	})
}

// readDefinition stores a CRD, and reports whether it could. It lists by name,
// which needs no permission beyond those of the watch.
func (t *Tracker) readDefinition(ctx context.Context, g *group, plural string, generation crdGeneration) bool {
	col := crdHints.collection()
	col.MetadataOnly = false
	objects, _, err := t.client.conn.List(ctx, col, kube.ByName(plural+"."+g.name))
	if err != nil || len(objects) != 1 {
		return false
	}
	d := crd.Read(objects[0])
	g.definitions[plural] = definition{generation: generation, served: d.Served, resource: Resource{
		Kind: d.Kind, Plural: plural, Singular: d.Singular, ShortNames: d.ShortNames, Namespaced: d.Namespaced,
		Terminating: objects[0].GetDeletionTimestamp() != nil,
	}}
	return true
}

// matches reports whether discovery serves the kind as the CRD declares it.
func (d definition) matches(r Result) bool {
	if r.State == Present && (r.Resource.Plural != d.resource.Plural || r.Resource.Namespaced != d.resource.Namespaced || r.Resource.Terminating != d.resource.Terminating) {
		return false
	}
	return slices.Equal(slices.Sorted(slices.Values(d.served)), slices.Sorted(slices.Values(r.Versions)))
}
