package diagnose

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/object"
)

// Dump is the Source for saved objects. It has no logs.
type Dump struct{ Set *object.Set }

// Get returns an error for a kind that was not saved.
func (d Dump) Get(_ context.Context, ref object.Ref) (*unstructured.Unstructured, error) {
	return d.Set.Get(ref)
}

// Workloads returns the whole dump.
func (d Dump) Workloads(context.Context, string) *object.Set { return d.Set }

// Events returns the Events that were saved. Most dumps have none, which is not worth a warning.
func (d Dump) Events(_ context.Context, obj *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	return d.Set.EventsAbout(obj), nil
}

// Log returns nothing.
func (Dump) Log(context.Context, Container) (string, error) { return "", nil }
