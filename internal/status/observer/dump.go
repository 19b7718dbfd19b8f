package observer

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/route"
)

// unsaved is route.ErrLeftOut in a dump's words.
type unsaved struct{ error }

func (unsaved) Unwrap() error { return route.ErrLeftOut }

// Dump gives route.Judge for saved objects, which the set holds too. A kind or
// a namespace of which there is no object was not saved, and counts as left out.
//
// In a dump of one kind alone, no chain was meant to be followed, and an object's own status decides.
func Dump(objects []*unstructured.Unstructured, set *object.Set) func(*unstructured.Unstructured) health.Verdict {
	var index route.Objects
	namespaces, kinds := map[string]bool{"": true}, map[string]bool{}
	build := sync.OnceFunc(func() {
		for _, obj := range objects {
			index.Add(obj)
			namespaces[obj.GetNamespace()], kinds[obj.GetKind()] = true, true
		}
	})
	source := sourceFunc(func(q route.Query) ([]runtime.Object, error) {
		if err := set.ListError(q.Kind); err != nil {
			return nil, unsaved{err}
		}
		if !namespaces[q.Namespace] {
			return nil, unsaved{fmt.Errorf("the dump holds nothing from namespace %s", q.Namespace)}
		}
		return index.Find(q)
	})
	return func(obj *unstructured.Unstructured) health.Verdict {
		build()
		v := route.Judge(obj, source).Verdict
		if v.Reason == route.NotFollowed && len(kinds) == 1 {
			v.State, v.Message = health.Available, "its own status is good; nothing that it leads to was saved"
		}
		return v
	}
}
