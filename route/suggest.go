package route

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upyet/upyet/health"
)

// maxCompared is how many objects of one kind a selector is compared with, besides the one with the
// Service's name.
const maxCompared = 200

// suggestLabels returns the end of a message, with the labels that a selector was probably meant for.
// It returns "" if none are close.
func (j *judge) suggestLabels(svc *corev1.Service) string {
	var best object
	var bestLabels labels.Set
	var bestScore float64
	consider := func(q Query, labelsOf func(object) map[string]string) (partial bool) {
		all, err := find[object](j, q)
		for _, obj := range all {
			near, score := closeness(svc.Spec.Selector, labelsOf(obj))
			if obj.GetName() == svc.Name && len(labelsOf(obj)) > 0 {
				score += 0.5
				if len(near) == 0 {
					near = labelsOf(obj)
				}
			}
			if score > bestScore && !isSubset(svc.Spec.Selector, labelsOf(obj)) {
				best, bestLabels, bestScore = obj, near, score
			}
		}
		return len(all) == maxCompared || errors.Is(err, health.ErrPending)
	}
	complete := true
	for _, kind := range workloadKinds[:slices.Index(workloadKinds, replicaSet)] {
		q := Query{Kind: workloadKind(kind), Namespace: svc.Namespace, Limit: maxCompared}
		if consider(q, podLabels) {
			q.Name, complete = svc.Name, false
			consider(q, podLabels)
		}
	}
	// All of a namespace's pods are the most costly thing to ask for.
	if best == nil && complete {
		consider(Query{Kind: podKind, Namespace: svc.Namespace, Limit: maxCompared}, object.GetLabels)
	}
	if best == nil {
		return ""
	}
	return fmt.Sprintf("; the nearest labels are %s, on %s", bestLabels, j.displayName(refTo(best)))
}

// closeness returns the labels that share a key or a value with the selector, and a score that is 0 for none.
func closeness(selector, have map[string]string) (near labels.Set, score float64) {
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		want := selector[key]
		if value, ok := have[key]; ok {
			near, score = labels.Merge(near, labels.Set{key: value}), score+0.1+similarity(want, value)
			continue
		}
		for other, value := range have {
			if value == want {
				near, score = labels.Merge(near, labels.Set{other: value}), score+0.8
			}
		}
	}
	return near, score
}

// similarity returns 1 for equal texts. It counts shared letters and a shared prefix, so that swapped
// letters still score high.
func similarity(a, b string) float64 {
	if a == b {
		return 1
	}
	var letters [256]int
	for i := range len(a) {
		letters[a[i]]++
	}
	shared, prefix := 0, 0
	for i := range len(b) {
		letters[b[i]]--
		if letters[b[i]] >= 0 {
			shared++
		}
		if prefix == i && i < len(a) && a[i] == b[i] {
			prefix++
		}
	}
	return float64(2*shared+prefix) / float64(3*max(len(a), len(b))+1)
}
