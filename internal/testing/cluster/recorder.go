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

// A Snapshot holds the objects of a fleet, keyed by CLUSTER|NAMESPACE/NAME.
type Snapshot map[string]ObjectState

// An ObjectState holds the fields that distinguish one object, or one version of it, from another.
type ObjectState struct {
	UID        types.UID
	APIVersion string
	Generation int64
	Labels     map[string]string
}

func snapshotKey(cluster string, obj metav1.Object) string {
	return fmt.Sprintf("%s|%s/%s", cluster, obj.GetNamespace(), obj.GetName())
}

// Add adds an object that has the annotations of a fleet's objects, and returns its key.
func (s Snapshot) Add(obj metav1.Object) string {
	key := snapshotKey(obj.GetAnnotations()["kcp.io/cluster"], obj)
	s[key] = ObjectState{obj.GetUID(), obj.GetAnnotations()["kcp.io/original-api-version"], obj.GetGeneration(), obj.GetLabels()}
	return key
}

// Diff returns an error that describes the difference from want, or nil if there is none.
func (s Snapshot) Diff(want Snapshot) error {
	if diff := cmp.Diff(want, s); diff != "" {
		return errors.New("(-want +got)\n" + diff)
	}
	return nil
}

// Snapshot reads a kind's objects in its first version, without using the code under test. name is
// the cluster's name in the keys.
func (c *Cluster) Snapshot(t testing.TB, name string, d CRD, namespace, selector string) Snapshot {
	t.Helper()
	objects := Snapshot{}
	kind := schema.GroupVersionKind{Group: d.Group, Version: d.versions()[0], Kind: d.Kind}
	list, err := c.Resource(kind, namespace).List(t.Context(), metav1.ListOptions{LabelSelector: selector})
	Must(t, err)
	for _, obj := range list.Items {
		objects[snapshotKey(name, &obj)] = ObjectState{obj.GetUID(), obj.GetAPIVersion(), obj.GetGeneration(), obj.GetLabels()}
	}
	return objects
}

// Merge returns the union of the snapshots.
func Merge(parts ...Snapshot) Snapshot {
	all := Snapshot{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// A Recorder builds a Snapshot from watch events, and checks that they are consistent. It is safe
// for concurrent use.
type Recorder struct {
	mu           sync.Mutex
	objects      Snapshot
	deleted      []string
	inconsistent []string
}

// Reset replaces the objects with the result of a list.
func (r *Recorder) Reset(objects Snapshot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.objects = maps.Clone(objects)
}

// Record applies an event, and notes it if it contradicts earlier ones.
func (r *Recorder) Record(event watch.EventType, obj metav1.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects == nil {
		r.objects = Snapshot{}
	}
	old, known := r.objects[Snapshot{}.Add(obj)]
	key := r.objects.Add(obj)
	if known == (event == watch.Added) || known && old.UID != obj.GetUID() {
		r.inconsistent = append(r.inconsistent, fmt.Sprintf("%s %s with the UID %s, after %+v", event, key, obj.GetUID(), old))
	}
	if event == watch.Deleted {
		delete(r.objects, key)
		r.deleted = append(r.deleted, key)
	}
}

// Await returns once the recorded objects equal the union of want. It fails the test if an event was inconsistent.
func (r *Recorder) Await(t testing.TB, want ...Snapshot) {
	t.Helper()
	Eventually(t, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if len(r.inconsistent) > 0 {
			t.Fatalf("inconsistent events: %q", r.inconsistent)
		}
		return Merge(r.objects).Diff(Merge(want...))
	})
}

// Deleted returns the keys of the Deleted events so far, sorted.
func (r *Recorder) Deleted() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(slices.Values(r.deleted))
}
