package apply

import (
	"maps"
	"reflect"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/wait"
)

// surveyLife is how long a list stands in for reading an object.
const surveyLife = 30 * time.Second

// A survey reads what a stage's objects were like before it. Where there are
// many of a kind in a namespace, one list replaces a get for each.
type survey map[kube.Collection]func() listing

type listing struct {
	// objects is nil if the list failed.
	objects map[string]*unstructured.Unstructured
	at      time.Time
}

func (r *run) newSurvey(nodes []*node) survey {
	counts := map[kube.Collection]int{}
	for _, n := range nodes {
		if n.resource.Kind != "" {
			counts[r.collection(n)]++
		}
	}
	s := survey{}
	for col, count := range counts {
		if count <= watchcache.ShareAbove {
			continue
		}
		s[col] = sync.OnceValue(func() listing {
			l := listing{at: time.Now()}
			if objects, _, err := r.conn.List(r.writing, col, kube.Filter{}); err == nil {
				l.objects = make(map[string]*unstructured.Unstructured, len(objects))
				for _, obj := range objects {
					l.objects[obj.GetName()] = obj
				}
			}
			return l
		})
	}
	return s
}

// collection reads whole objects only in a dry run, where no resource version shows a change.
func (r *run) collection(n *node) kube.Collection {
	return kube.Collection{Resource: n.resource.GroupVersionResource(), Kind: n.resource.Kind, Namespace: n.namespace(), MetadataOnly: !r.opts.DryRun}
}

// lookUp gives nil for an object that does not exist.
func (r *run) lookUp(n *node, s survey) (*unstructured.Unstructured, error) {
	col := r.collection(n)
	if list := s[col]; list != nil {
		if l := list(); l.objects != nil && time.Since(l.at) < surveyLife {
			return l.objects[n.id.name], nil
		}
	}
	return r.conn.Find(r.writing, col, n.id.name)
}

// actionOf compares an object with what it was before the write.
func actionOf(before, after *unstructured.Unstructured, dryRun bool) wait.Action {
	var same bool
	switch {
	case before == nil || before.GetUID() != after.GetUID():
		return wait.Created
	case dryRun:
		same = reflect.DeepEqual(content(before), content(after))
	case before.GetResourceVersion() == after.GetResourceVersion():
		same = true
	case !managed(before) && !managed(after):
		// It sets nothing but its name. The server still rewrites its bookkeeping once.
		same = true
	default:
		// A controller may have written the status in between.
		same = after.GetGeneration() > 0 && after.GetGeneration() == before.GetGeneration() && sameMetadata(before, after)
	}
	if same {
		return wait.Unchanged
	}
	return wait.Configured
}

func sameMetadata(a, b *unstructured.Unstructured) bool {
	return maps.Equal(a.GetLabels(), b.GetLabels()) && maps.Equal(a.GetAnnotations(), b.GetAnnotations()) &&
		reflect.DeepEqual(a.GetFinalizers(), b.GetFinalizers()) && reflect.DeepEqual(a.GetOwnerReferences(), b.GetOwnerReferences())
}

func content(obj *unstructured.Unstructured) map[string]any {
	obj = obj.DeepCopy()
	delete(obj.Object, "status")
	obj.SetManagedFields(nil)
	obj.SetResourceVersion("")
	return obj.Object
}
