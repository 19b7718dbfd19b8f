package wait

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
)

// skips matches by the kind's name alone where no resource is known.
func (w *waiter) skips(e *entry, r apis.Resource) bool {
	if r.Kind == "" && len(w.opts.Skip) > 0 {
		gvk := schema.FromAPIVersionAndKind(e.base.APIVersion, e.kind.Kind)
		gvk.Group = cmp.Or(gvk.Group, e.kind.Group)
		r = guess(gvk)
	}
	return w.skipUsed.match(w.opts.Skip, r, e.base.Name)
}

// skipUse holds the patterns that have matched an object. Any other is probably a typo.
type skipUse map[Pattern]bool

func (used skipUse) match(patterns []Pattern, r apis.Resource, name string) (matched bool) {
	for _, p := range patterns {
		if p.Matches(r, name) {
			used[p], matched = true, true
		}
	}
	return matched
}

func (used skipUse) warnings(patterns []Pattern) (warnings []string) {
	for _, p := range patterns {
		if !used[p] {
			warnings = append(warnings, fmt.Sprintf("--skip %s matches no object", p))
		}
	}
	return warnings
}

func skipped() outcome {
	return outcome{skipped: true, Verdict: health.Verdict{State: health.Untrackable, Reason: Skipped, Message: "left out of the wait"}}
}
