package wait

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/health"
)

// entries are in the order of the targets.
func (w *waiter) entries() (entries []*entry) {
	for _, root := range w.roots {
		entries = append(append(entries, root), slices.SortedFunc(maps.Values(root.members), func(a, b *entry) int {
			return cmp.Or(strings.Compare(a.base.Namespace, b.base.Namespace), strings.Compare(a.base.Name, b.base.Name))
		})...)
	}
	return entries
}

// report lists each object once, however many targets lead to it.
func (w *waiter) report() Report {
	entries := w.entries()
	if w.plan.overview {
		entries = withoutOwned(entries)
	}

	type identity struct {
		kind schema.GroupKind
		memberKey
	}
	seen := map[identity]bool{}
	entries = slices.DeleteFunc(entries, func(e *entry) bool {
		w.recheckAt(e, time.Time{})
		id := identity{e.item.GroupKind(), memberKey{e.item.Namespace, e.item.Name}}
		if e.standing == hidden || seen[id] && id.name != "" && len(w.steps) == 0 {
			return true
		}
		seen[id] = true
		return false
	})
	if namespace := firstNamespace(w.plan.targets); w.plan.overview && len(entries) == 0 && namespace != "" {
		entries = w.checkNamespace(namespace)
	}
	warnings := w.explain(entries)
	w.explainSettling(entries)
	items := make([]Item, len(entries))
	for i, e := range entries {
		items[i] = e.item
	}

	report := w.opts.Summarize(items)
	if report.Warnings = warnings; report.State != health.Unknown {
		report.Warnings = append(report.Warnings, w.skipUsed.warnings(w.opts.Skip)...)
	}
	return report
}

func withoutOwned(entries []*entry) []*entry {
	listed := map[types.UID]bool{}
	for _, e := range entries {
		if e.last != nil {
			listed[e.last.GetUID()] = true
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		if e.last == nil {
			return false
		}
		owner := metav1.GetControllerOfNoCopy(e.last)
		return owner != nil && listed[owner.UID]
	})
}
