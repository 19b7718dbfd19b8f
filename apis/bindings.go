package apis

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/kube"
)

// bindings is what the watch of kcp's APIBindings has seen. A binding adds
// kinds to its workspace, and no CRD there shows that.
type bindings struct {
	// served is whether the cluster has APIBindings at all.
	served State
	// schemas holds what each APIBinding has bound, by its name.
	schemas map[string]boundSchemas
	// changed is when a resource was last bound, unbound or given another schema.
	changed map[schema.GroupResource]time.Time
}

func newBindings() bindings {
	return bindings{schemas: map[string]boundSchemas{}, changed: map[schema.GroupResource]time.Time{}}
}

// boundSchemas holds the UID of each resource's APIResourceSchema, which is immutable.
type boundSchemas map[schema.GroupResource]types.UID

// schemasOf reads the fields of an APIBinding that are the same in v1alpha1 and v1alpha2.
func schemasOf(obj *unstructured.Unstructured) boundSchemas {
	var binding struct {
		Status struct {
			BoundResources []struct {
				Group    string `json:"group"`
				Resource string `json:"resource"`
				Schema   struct {
					UID types.UID `json:"UID"`
				} `json:"schema"`
			} `json:"boundResources"`
		} `json:"status"`
	}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &binding) // The server has validated it.
	schemas := boundSchemas{}
	for _, r := range binding.Status.BoundResources {
		schemas[schema.GroupResource{Group: r.Group, Resource: r.Resource}] = r.Schema.UID
	}
	return schemas
}

// discoverBindings finds out whether the cluster serves APIBindings, and in which version. A list
// could not tell: it gets the same 403 from a cluster that lacks them as from one that forbids them.
func (t *Tracker) discoverBindings(ctx context.Context) Result {
	var r Result
	if err := t.client.checkStarted(ctx); err != nil {
		r = unknown(err)
	} else {
		r = newSnapshot(ctx, t.client.conn).resolve(Kind{Group: "apis.kcp.io", Kind: "APIBinding"})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.State == Unknown && t.hints.watching[apiServiceHints] {
		r = Result{State: Absent} // kcp has no APIServices.
	}
	t.hints.bindings.served = r.State
	return r
}

// recordBindings replaces all APIBindings with a list.
func (t *Tracker) recordBindings(objects []*unstructured.Unstructured) {
	gone := maps.Clone(t.hints.bindings.schemas)
	for _, obj := range objects {
		delete(gone, obj.GetName())
		t.recordBinding(obj.GetName(), schemasOf(obj))
	}
	for name := range gone {
		t.recordBinding(name, nil)
	}
}

// recordBinding stores what an APIBinding has bound, and wakes the groups in which that is a change.
// As for a CRD, a removal is remembered only in a group that is tracked.
func (t *Tracker) recordBinding(name string, schemas boundSchemas) {
	b := &t.hints.bindings
	old := b.schemas[name]
	b.schemas[name] = schemas
	if len(schemas) == 0 {
		delete(b.schemas, name)
	}
	for _, resource := range slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(schemas)) {
		if old[resource] == schemas[resource] {
			continue
		}
		b.changed[resource] = time.Now()
		if g := t.groups[resource.Group]; g != nil {
			g.wake.Send()
		} else if !b.isBound(resource) {
			delete(b.changed, resource)
		}
	}
}

func (b *bindings) isBound(resource schema.GroupResource) bool {
	for _, schemas := range b.schemas {
		if _, ok := schemas[resource]; ok {
			return true
		}
	}
	return false
}

// A binding is the state of a resource that is bound, or has been.
type binding struct {
	bound   bool
	changed time.Time
}

// inGroup returns the group's bindings by plural.
func (b *bindings) inGroup(group string) map[string]binding {
	found := map[string]binding{}
	for resource, changed := range b.changed {
		if resource.Group == group {
			found[resource.Resource] = binding{bound: b.isBound(resource), changed: changed}
		}
	}
	return found
}

// mayLag reports whether discovery may have yet to show what is bound. An APIBinding does not name
// the versions that are served, so only time tells that discovery has caught up with a new schema.
func (b binding) mayLag(plural string, listed []Resource) bool {
	isListed := slices.ContainsFunc(listed, func(r Resource) bool { return r.Plural == plural })
	return b.bound && (!isListed || time.Since(b.changed) < kube.StartupGrace)
}
