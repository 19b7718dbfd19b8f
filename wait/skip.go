package wait

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// A skipMatcher matches objects against Options.Skip, and remembers which patterns have matched. Any other is probably a typo.
type skipMatcher struct {
	patterns []Pattern
	used     map[Pattern]bool
}

func newSkipMatcher(patterns []Pattern) *skipMatcher {
	return &skipMatcher{patterns: patterns, used: map[Pattern]bool{}}
}

// match reports whether the object is skipped. It guesses the plural of a resource that has none.
func (m *skipMatcher) match(r apis.Resource, name string) (matched bool) {
	if r.Plural == "" && len(m.patterns) > 0 {
		r = guessResource(r.GroupVersionKind())
	}
	for _, p := range m.patterns {
		if p.Matches(r, name) {
			m.used[p], matched = true, true
		}
	}
	return matched
}

func (m *skipMatcher) warnings() (warnings []string) {
	for _, p := range m.patterns {
		if !m.used[p] {
			warnings = append(warnings, fmt.Sprintf("--skip %s matches no object", p))
		}
	}
	return warnings
}

// guessResource returns a kind's resource without asking discovery.
func guessResource(gvk schema.GroupVersionKind) apis.Resource {
	return apis.Resource{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Plural: kube.GuessResource(gvk).Resource}
}
