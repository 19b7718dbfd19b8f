package route

import (
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/upyet/upyet/health"
)

// Source provides the objects of a chain, from memory. Judge asks only for what a verdict depends on,
// so an implementation can use the queries to learn what to watch, and which objects a change affects.
// Objects is a ready-made implementation.
type Source interface {
	// Find returns the matching objects, typed or unstructured, which Judge does
	// not change. Of Secrets and Namespaces it needs only the metadata.
	//
	// No objects and no error means that there are none. Any error but
	// ErrNotServed and ErrLeftOut makes the verdict Unknown, except that pods,
	// workloads and GatewayClasses are done without, with a warning. For
	// health.ErrPending there is no warning, and Judge asks for no more than it must.
	Find(Query) ([]runtime.Object, error)
}

var (
	// ErrNotServed is returned by a Source for a kind that the API server definitely does not serve.
	ErrNotServed = errors.New("the cluster does not serve it")
	// ErrLeftOut is returned by a Source for a kind that the caller chooses not to provide. Without a
	// Gateway or a backend the verdict is Untrackable, and without grants Unknown. Without slices, pods
	// are used instead. Any other link gets a warning.
	ErrLeftOut = health.ErrLeftOut
)

// Query selects objects of one kind, in any version.
type Query struct {
	Kind schema.GroupKind
	// Namespace is empty only for a kind that has none.
	Namespace string
	// Name, if set, selects one object.
	Name string

	// The rest only saves work, and a Source may ignore it.

	// Labels must all be on the object, and PodLabels on its pod template.
	Labels, PodLabels labels.Set
	// Mentions is a namespace that a ReferenceGrant must admit, or a name that a backend of an Ingress or a route must have.
	Mentions string
	// Limit, if set, is how many objects are enough.
	Limit int
}

// An object is a pointer to one of the types that Decode returns.
type object interface {
	runtime.Object
	metav1.Object
}

// find returns the objects in the order of their names.
func find[T object](j *judge, q Query) ([]T, error) {
	if j.source == nil {
		return nil, notGiven(q.Kind)
	}
	all, err := j.source.Find(q)
	if err != nil {
		return nil, err
	}
	_, cached := j.source.(summaryCache)
	exact := cached && q.Kind == podKind
	matching := make([]T, 0, len(all))
	for _, raw := range all {
		obj, err := decodeAs(q.Kind, raw)
		if err != nil {
			return nil, err
		}
		if t, ok := obj.(T); ok && (exact || q.matches(t)) {
			matching = append(matching, t)
		}
	}
	if !exact {
		slices.SortFunc(matching, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	}
	if q.Limit > 0 {
		matching = matching[:min(len(matching), q.Limit)]
	}
	return matching, nil
}

func (q Query) matches(obj object) bool {
	return obj.GetNamespace() == q.Namespace && (q.Name == "" || obj.GetName() == q.Name) &&
		isSubset(q.Labels, obj.GetLabels()) && (len(q.PodLabels) == 0 || isSubset(q.PodLabels, podLabels(obj)))
}

func isSubset(part, all map[string]string) bool {
	for key, value := range part {
		if have, ok := all[key]; !ok || have != value {
			return false
		}
	}
	return true
}

// get returns nil for an object that does not exist. A reference can hold any
// text, and one that is no name is not passed on to the Source.
func get[T object](j *judge, target objectRef) (absent T, err error) {
	if len(validation.IsDNS1123Subdomain(target.name)) > 0 {
		return absent, nil
	}
	all, err := find[T](j, Query{Kind: target.kind, Namespace: target.namespace, Name: target.name})
	if len(all) > 0 {
		return all[0], nil
	}
	if errors.Is(err, ErrNotServed) {
		err = nil
	}
	return absent, err
}
