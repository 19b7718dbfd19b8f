package status

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/work/internal/api"
)

func (m Manifest) diffDetails(old *api.DiffDetails, now metav1.Time) *api.DiffDetails {
	var generation *int64
	if m.Generation > 0 {
		generation = &m.Generation
	}
	return details(m.Differences, generation, old, now)
}

// driftDetails have a generation even if that is 0, as KubeFleet's CRD requires one.
func (m Manifest) driftDetails(old *api.DriftDetails, now metav1.Time) *api.DriftDetails {
	return (*api.DriftDetails)(details(m.Drifts, &m.Generation, (*api.DiffDetails)(old), now))
}

// details keep their times while they do not change, so that a status is not written again for those.
func details(differences []api.Difference, generation *int64, old *api.DiffDetails, now metav1.Time) *api.DiffDetails {
	if len(differences) == 0 {
		return nil
	}
	d := &api.DiffDetails{Observed: now, FirstObserved: now, Generation: generation, Differences: differences}
	if old != nil {
		d.FirstObserved = old.FirstObserved
		if slices.Equal(d.Differences, old.Differences) && reflect.DeepEqual(d.Generation, old.Generation) {
			d.Observed = old.Observed
		}
	}
	return d
}
