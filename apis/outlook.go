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

// An outlook says whether definite answers can change with no watch telling.
type outlook int

const (
	// unwatched: CRDs cannot be watched, an aggregated API may change its kinds at any time, or a version could not be read.
	unwatched outlook = iota
	// behind: discovery has yet to catch up with a change, and no event will mark that.
	behind
	// partlyWatched: a kind has no CRD, and APIServices cannot be watched.
	partlyWatched
	settled
)

// A definition is what one generation of a CRD declares.
type definition struct {
	stamp    stamp
	resource Resource
	served   []string
}

// outlook compares the answers with the group's CRDs. Waiting a fixed time
// after an event instead would miss a kind for good if discovery took longer.
func (t *Tracker) outlook(ctx context.Context, g *group, answers []Answer, listed listing) outlook {
	t.mu.Lock()
	watching, stamps, unsettled := t.hints.watching, maps.Clone(t.hints.definitions[g.name]), g.unsettled
	aggregated := t.hints.aggregates(g.name)
	t.mu.Unlock()
	if !watching[definitionHints] || aggregated || listed.err != nil {
		return unwatched
	}
	if time.Now().Before(unsettled) {
		return behind
	}

	var declared []Resource
	for plural, s := range stamps {
		if s == "" || listedAsAnother(plural, answers, listed.resources) {
			delete(g.read, plural)
			continue
		}
		if g.read[plural].stamp != s && !t.readDefinition(ctx, g, plural, s) {
			return behind
		}
		declared = append(declared, g.read[plural].resource)
	}

	o := settled
	for _, a := range answers {
		if r, ok := lookUp(declared, a.Kind.Kind); ok {
			if !g.read[r.Plural].agrees(a.Result) {
				return behind
			}
			continue
		}
		if _, hadDefinition := stamps[a.Resource.Plural]; hadDefinition {
			return behind
		}
		if !watching[serviceHints] {
			o = partlyWatched
		}
	}
	return o
}

// unexplained reports a kind that is Present with no CRD. It is built in, or its
// CRD went just before the watch began; a later look tells which. A CRD's group has a dot.
func (g *group) unexplained(a Answer) bool {
	return a.State == Present && strings.Contains(g.name, ".") && g.read[a.Resource.Plural].stamp == ""
}

// listedAsAnother spares reading the CRDs of a group's other kinds, which can run to megabytes.
func listedAsAnother(plural string, answers []Answer, listed []Resource) bool {
	i := slices.IndexFunc(listed, func(r Resource) bool { return r.Plural == plural })
	return i >= 0 && !slices.ContainsFunc(answers, func(a Answer) bool {
		_, named := lookUp(listed[i:i+1], a.Kind.Kind)
		return named
	})
}

// readDefinition lists by name, which needs no right beyond those of the watch.
func (t *Tracker) readDefinition(ctx context.Context, g *group, plural string, s stamp) bool {
	col := definitionHints.collection()
	col.MetadataOnly = false
	objects, _, err := t.client.conn.List(ctx, col, kube.ByName(plural+"."+g.name))
	if err != nil || len(objects) != 1 {
		return false
	}
	d := crd.Read(objects[0])
	g.read[plural] = definition{stamp: s, served: d.Served, resource: Resource{
		Kind: d.Kind, Plural: plural, Singular: d.Singular, ShortNames: d.ShortNames, Namespaced: d.Namespaced,
	}}
	return true
}

func (d definition) agrees(r Result) bool {
	if r.State == Present && (r.Resource.Plural != d.resource.Plural || r.Resource.Namespaced != d.resource.Namespaced) {
		return false
	}
	return slices.Equal(slices.Sorted(slices.Values(d.served)), slices.Sorted(slices.Values(r.Versions)))
}
