package route

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// Objects is a Source that holds what it is given. A kind that it has been
// told nothing about counts as unread, not as empty.
//
// The zero value is ready. Once nothing more is added, it is safe for concurrent use.
type Objects struct {
	// kinds has nil for a kind that is known in full.
	kinds map[schema.GroupKind]error
	index map[indexKey][]runtime.Object
	// undecoded marks where there is an object that could mention anything.
	undecoded map[objectRef]bool
}

// An indexKey with only a kind and a namespace selects all objects of that kind there.
type indexKey struct {
	objectRef
	label, value string
	ofPods       bool
	mentions     string
}

// Add adds objects or lists, typed or unstructured, which must not change afterwards. Of two with one
// name, the first is kept. Their kind then counts as read in every namespace, so a caller that sees
// only some needs a Source of its own.
func (o *Objects) Add(objects ...runtime.Object) {
	if o.index == nil {
		o.index, o.undecoded = map[indexKey][]runtime.Object{}, map[objectRef]bool{}
	}
	for _, raw := range objects {
		obj, ok := raw.(object)
		switch {
		case isNil(raw):
			continue
		case meta.IsListType(raw):
			items, _ := meta.ExtractList(raw)
			o.Add(items...)
			continue
		case !ok:
			continue
		}
		kind := kindOf(obj)
		// One that does not decode is kept as it is, and affects only the verdicts that depend on it.
		if decoded, err := decodeAs(kind, obj); err == nil {
			obj = decoded.(object)
		} else {
			o.undecoded[objectRef{kind: kind, namespace: obj.GetNamespace()}] = true
		}
		if _, noted := o.kinds[kind]; !noted {
			o.Note(kind, nil)
		}
		in, named := objectRef{kind: kind, namespace: obj.GetNamespace()}, indexKey{objectRef: objectRef{kind, obj.GetNamespace(), obj.GetName()}}
		if named.name == "" || len(o.index[named]) > 0 {
			continue
		}
		keys := slices.Concat([]indexKey{named, {objectRef: in}}, labelKeys(in, obj.GetLabels(), false), labelKeys(in, podLabels(obj), true))
		for _, name := range mentions(obj) {
			keys = append(keys, indexKey{objectRef: in, mentions: name})
		}
		for _, key := range keys {
			o.index[key] = append(o.index[key], obj)
		}
	}
}

func mentions(obj object) (names []string) {
	if grant, ok := obj.(*gatewayv1.ReferenceGrant); ok {
		for _, from := range grant.Spec.From {
			names = append(names, string(from.Namespace))
		}
	}
	for _, backend := range backendsOf(obj) {
		names = append(names, backend.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func labelKeys(in objectRef, labels map[string]string, ofPods bool) (keys []indexKey) {
	for label, value := range labels {
		keys = append(keys, indexKey{objectRef: in, label: label, value: value, ofPods: ofPods})
	}
	return keys
}

// Note records the result of reading a kind: nil if it was read, even if there were no objects, and
// otherwise the error for Find to return.
func (o *Objects) Note(kind schema.GroupKind, err error) {
	if o.kinds == nil {
		o.kinds = map[schema.GroupKind]error{}
	}
	o.kinds[kind] = err
}

// Find implements Source. It uses an index, so its time does not depend on how much else is held.
func (o *Objects) Find(q Query) ([]runtime.Object, error) {
	switch err, noted := o.kinds[q.Kind]; {
	case err != nil:
		return nil, err
	case !noted:
		return nil, notGiven(q.Kind)
	}
	in := objectRef{q.Kind, q.Namespace, q.Name}
	candidates := o.index[indexKey{objectRef: in}]
	in.name = ""
	keys := append(labelKeys(in, q.Labels, false), labelKeys(in, q.PodLabels, true)...)
	if q.Mentions != "" && !o.undecoded[in] {
		keys = append(keys, indexKey{objectRef: in, mentions: q.Mentions})
	}
	for _, key := range keys {
		if len(o.index[key]) < len(candidates) {
			candidates = o.index[key]
		}
	}
	var matching []runtime.Object
	for _, obj := range candidates {
		if q.matches(obj.(object)) {
			matching = append(matching, obj)
			if len(matching) == q.Limit {
				break
			}
		}
	}
	return matching, nil
}

func notGiven(kind schema.GroupKind) error { return fmt.Errorf("no %s objects were given", kind.Kind) }
