package wait_test

import (
	"maps"
	"slices"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

func TestChangesMinusDropsAreTheReport(t *testing.T) {
	f := newFixture(t)
	stuck := tc.Deployment("stuck", "never-ready")
	shown, next := map[string]bool{}, []func(){
		func() { f.apply(stuck) },
		func() { f.apply(tc.Deployment("fine", "ready")) },
		func() { f.Delete(t, f.ns, stuck) },
	}
	report, err := wait.Until(t.Context(), f.cfg, []wait.Target{wait.Selection(f.types("deploy"), f.ns, nil)}, wait.Options{
		Timeout: tc.Limit,
		OnChange: func(e wait.Event) {
			if !shown[e.Item.Name] && len(next) > 0 {
				next[0]()
				next = next[1:]
			}
			shown[e.Item.Name] = true
		},
		OnDrop: func(item wait.Item) { delete(shown, item.Name) },
	})
	if names := slices.Collect(maps.Keys(shown)); err != nil || report.ExitCode != wait.ExitOK || !slices.Equal(names, []string{"fine"}) {
		t.Errorf("%q are left, with the error %v and the report %+v", names, err, report)
	}
}
