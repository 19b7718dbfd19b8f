package watchcache

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

func TestSortedListEqualsAFullSortAndLeavesEarlierResultsAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	list, model := newSortedList(nil), map[types.NamespacedName]*unstructured.Unstructured{}
	for range 500 {
		earlier := list.objects()
		earlierCopy := slices.Clone(earlier)
		for range random.IntN(6) {
			obj := &unstructured.Unstructured{}
			obj.SetNamespace(fmt.Sprint("ns", random.IntN(2)))
			obj.SetName(fmt.Sprint("pod", random.IntN(12)))
			if random.IntN(3) == 0 {
				list.set(nameOf(obj), nil)
				delete(model, nameOf(obj))
			} else {
				list.set(nameOf(obj), obj)
				model[nameOf(obj)] = obj
			}
		}
		want := newSortedList(slices.Collect(maps.Values(model))).objects()
		if got := list.objects(); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if !slices.Equal(earlier, earlierCopy) {
			t.Fatal("an earlier result was modified")
		}
	}
}
