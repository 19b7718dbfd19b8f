package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object/crd"
)

// Stage is a kind's place in the order of writes.
type Stage int

// The stages, in the order in which they are written.
const (
	Definitions Stage = iota
	Configuration
	Workloads
	// Admission comes last, so that a webhook does not block the objects that will serve it.
	Admission
)

var namespaceKind = schema.GroupKind{Kind: "Namespace"}

func stageOf(kind schema.GroupKind) Stage {
	switch {
	case kind == namespaceKind, crd.Is(kind):
		return Definitions
	case kind.Group == "admissionregistration.k8s.io":
		return Admission
	case new(health.Rules).Method(kind).Data:
		return Configuration
	}
	return Workloads
}

// WriteBatches groups items for a caller that writes one batch at a time, so
// that each node comes later than its After and than all of an earlier stage.
// DependsOn is left to the caller, because it concerns availability.
func WriteBatches[T any](items []T, node func(T) *Node) [][]T {
	return groupBy(items, func(item T) int {
		n := node(item)
		rank := 2 * int(n.Stage)
		// Within a stage one step is enough: roles and service accounts refer to nothing.
		if slices.ContainsFunc(n.After, func(first *Node) bool { return first.Stage == n.Stage }) {
			rank++
		}
		return rank
	})
}

// DeleteBatches groups items in the order of deletion. That is the reverse of
// the stages, with custom objects before the workloads that may be their operators.
func DeleteBatches[T any](items []T, kind func(T) schema.GroupKind) [][]T {
	return groupBy(items, func(item T) int {
		stage := stageOf(kind(item))
		rank := 2 * int(Admission-stage)
		if stage == Workloads && new(health.Rules).Method(kind(item)).DecidedBy != health.BuiltIn {
			rank--
		}
		return rank
	})
}

// groupBy returns the items of each rank, lowest first, and keeps their order within a rank.
func groupBy[T any](items []T, rank func(T) int) (batches [][]T) {
	byRank := map[int][]T{}
	for _, item := range items {
		r := rank(item)
		byRank[r] = append(byRank[r], item)
	}
	for _, r := range slices.Sorted(maps.Keys(byRank)) {
		batches = append(batches, byRank[r])
	}
	return batches
}
