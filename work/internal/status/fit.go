package status

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/work/internal/api"
)

// sizeLimit is a little less than the 1.5 MiB that etcd stores by default.
const sizeLimit = 1500 << 10

// fit leaves details out until the hub can store the status: first the
// differences, then the manifests that need no attention, then others from the end.
// The Work's own conditions always stay.
func fit(s api.Status, specSize int) api.Status {
	room := sizeLimit - specSize - size(s.Conditions)
	if size(s.Manifests) <= room {
		return s
	}
	for i := range s.Manifests {
		s.Manifests[i].Diff, s.Manifests[i].Drift = nil, nil
	}
	if size(s.Manifests) <= room {
		return s
	}
	s.Manifests = slices.DeleteFunc(s.Manifests, func(m api.ManifestStatus) bool {
		if !slices.ContainsFunc(m.Conditions, needsAttention) {
			return true
		}
		room -= size(m) + len(",")
		return room < 0
	})
	return s
}

func needsAttention(c metav1.Condition) bool {
	return c.Status != metav1.ConditionTrue || c.Reason == string(api.FoundDiff)
}

func size[T any](value T) int {
	raw, _ := json.Marshal(value) // The API's types always encode.
	return len(raw)
}
