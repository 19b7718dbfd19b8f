package observer

import (
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/diagnose"
	"github.com/upyet/upyet/route"
)

// Dump judges saved objects, with no cluster. A kind or a namespace of which
// it has no object was not saved, and counts as left out, not as empty.
type Dump struct {
	set *object.Set
	// index is built for the first object that package route judges.
	index func() *dumpIndex
}

type dumpIndex struct {
	route.Objects
	namespaces, kinds map[string]bool
}

// NewDump returns the Dump of the objects, which the set must hold too.
func NewDump(objects []*unstructured.Unstructured, set *object.Set) *Dump {
	return &Dump{set: set, index: sync.OnceValue(func() *dumpIndex {
		index := &dumpIndex{namespaces: map[string]bool{"": true}, kinds: map[string]bool{}}
		for _, obj := range objects {
			index.Add(obj)
			index.namespaces[obj.GetNamespace()], index.kinds[obj.GetKind()] = true, true
		}
		return index
	})}
}

// Judge returns the verdict on one of the objects. It replaces env.Related.
func (d *Dump) Judge(obj *unstructured.Unstructured, env health.Env) health.Verdict {
	if !JudgedByRoute(obj, env.Rules) {
		env.Related = d.set
		return diagnose.Judge(obj, env)
	}
	v := route.Judge(obj, sourceFunc(d.find)).Verdict
	// In a dump of one kind, references were not meant to be followed, so the object's own status decides.
	if v.Reason == route.NotFollowed && len(d.index().kinds) == 1 {
		v.State, v.Message = health.Available, "its own status is good; nothing that it leads to was saved"
	}
	return v
}

func (d *Dump) find(q route.Query) ([]runtime.Object, error) {
	if err := d.set.ListError(q.Kind); err != nil {
		return nil, err
	}
	if !d.index().namespaces[q.Namespace] {
		return nil, object.LeftOutError("the dump holds nothing from namespace " + q.Namespace)
	}
	return d.index().Find(q)
}
