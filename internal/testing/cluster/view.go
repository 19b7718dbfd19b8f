package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// Facts are the objects of a fleet, each under CLUSTER|NAMESPACE/NAME.
type Facts map[string]Fact

// A Fact is what tells one object, or one state of it, from another.
type Fact struct {
	UID        types.UID
	APIVersion string
	Generation int64
	Labels     map[string]string
}

func factKey(cluster string, obj metav1.Object) string {
	return fmt.Sprintf("%s|%s/%s", cluster, obj.GetNamespace(), obj.GetName())
}

// Add takes an object that is annotated with where it is from, and gives its key.
func (f Facts) Add(obj metav1.Object) string {
	key := factKey(obj.GetAnnotations()["kcp.io/cluster"], obj)
	f[key] = Fact{obj.GetUID(), obj.GetAnnotations()["kcp.io/original-api-version"], obj.GetGeneration(), obj.GetLabels()}
	return key
}

// Diff is nil if the facts are the true ones.
func (f Facts) Diff(truth Facts) error {
	if diff := cmp.Diff(truth, f); diff != "" {
		return errors.New("(-truth +got)\n" + diff)
	}
	return nil
}

// Facts reads a kind's objects in its first version, with none of the code under test, and files them under the name.
func (c *Cluster) Facts(t testing.TB, name string, d CRD, namespace, selector string) Facts {
	t.Helper()
	facts := Facts{}
	kind := schema.GroupVersionKind{Group: d.Group, Version: d.versions()[0], Kind: d.Kind}
	list, err := c.Resource(kind, namespace).List(t.Context(), metav1.ListOptions{LabelSelector: selector})
	Must(t, err)
	for _, obj := range list.Items {
		facts[factKey(name, &obj)] = Fact{obj.GetUID(), obj.GetAPIVersion(), obj.GetGeneration(), obj.GetLabels()}
	}
	return facts
}

// Merge gives all of the facts.
func Merge(parts ...Facts) Facts {
	all := Facts{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// A View is what a watcher believes. It is safe for concurrent use.
type View struct {
	mu      sync.Mutex
	facts   Facts
	deleted []string
	misfits []string
}

// Reset starts from a list.
func (v *View) Reset(facts Facts) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.facts = maps.Clone(facts)
}

// Take follows an event, and notes one that does not fit those before it.
func (v *View) Take(event watch.EventType, obj metav1.Object) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.facts == nil {
		v.facts = Facts{}
	}
	old, known := v.facts[Facts{}.Add(obj)]
	key := v.facts.Add(obj)
	if known == (event == watch.Added) || known && old.UID != obj.GetUID() {
		v.misfits = append(v.misfits, fmt.Sprintf("%s %s with the UID %s, after %+v", event, key, obj.GetUID(), old))
	}
	if event == watch.Deleted {
		delete(v.facts, key)
		v.deleted = append(v.deleted, key)
	}
}

// Reaches returns once the view is the truth. It fails the test if an event did not fit.
func (v *View) Reaches(t testing.TB, truth ...Facts) {
	t.Helper()
	Eventually(t, func() error {
		v.mu.Lock()
		defer v.mu.Unlock()
		if len(v.misfits) > 0 {
			t.Fatalf("events that do not fit: %q", v.misfits)
		}
		return Merge(v.facts).Diff(Merge(truth...))
	})
}

// Deleted gives the keys of the Deleted events so far, sorted.
func (v *View) Deleted() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Sorted(slices.Values(v.deleted))
}
