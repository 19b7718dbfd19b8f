package object

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Index holds objects, and finds them by IndexKey without a scan. Its zero value
// is empty. Reads may be concurrent with each other, but not with a write.
//
// It is not client-go's cache.Indexer, which returns objects in no fixed order,
// cannot count them without a copy, and does not say which keys a write affects.
type Index struct {
	named map[Ref]*entry
	// buckets are sorted by sequence.
	buckets map[IndexKey][]*entry
	added   int
}

type entry struct {
	obj *unstructured.Unstructured
	// sequence is the position in which the object was first added.
	sequence int
}

// Get returns the named object, or nil.
func (x *Index) Get(ref Ref) *unstructured.Unstructured {
	if e := x.named[ref]; e != nil {
		return e.obj
	}
	return nil
}

// List returns a new slice of the objects that the key selects, in the order in which they were first added.
func (x *Index) List(key IndexKey) []*unstructured.Unstructured {
	bucket := x.bucket(key)
	if len(bucket) == 0 {
		return nil
	}
	objects := make([]*unstructured.Unstructured, len(bucket))
	for i, e := range bucket {
		objects[i] = e.obj
	}
	return objects
}

// Narrowest returns the key that selects the fewest objects. There must be at least one.
func (x *Index) Narrowest(keys []IndexKey) IndexKey {
	return slices.MinFunc(keys, func(a, b IndexKey) int { return len(x.bucket(a)) - len(x.bucket(b)) })
}

func (x *Index) bucket(key IndexKey) []*entry {
	if key.by == byName && x.named[key.ref] != nil {
		return []*entry{x.named[key.ref]}
	}
	return x.buckets[key]
}

// Put adds an object, or replaces the one with that Ref. The object must not be
// modified afterwards. Put returns each key that selects the old object or the
// new one, once.
func (x *Index) Put(ref Ref, obj *unstructured.Unstructured) (affected []IndexKey) {
	keys := keysOf(ref, obj)
	e := x.named[ref]
	if e == nil {
		e = x.add(obj, keys)
		x.named[ref] = e
		return append(keys, NameKey(ref))
	}
	oldKeys := keysOf(ref, e.obj)
	e.obj = obj
	for _, key := range keys {
		x.insert(key, e)
	}
	for _, key := range oldKeys {
		if !slices.Contains(keys, key) {
			x.remove(key, e)
			keys = append(keys, key)
		}
	}
	return append(keys, NameKey(ref))
}

// Delete removes the named object, and returns each key that selected it, once.
func (x *Index) Delete(ref Ref) (affected []IndexKey) {
	e := x.named[ref]
	if e == nil {
		return nil
	}
	delete(x.named, ref)
	keys := keysOf(ref, e.obj)
	for _, key := range keys {
		x.remove(key, e)
	}
	return append(keys, NameKey(ref))
}

// add files a new object under the keys, but not under its name.
func (x *Index) add(obj *unstructured.Unstructured, keys []IndexKey) *entry {
	if x.buckets == nil {
		x.named, x.buckets = map[Ref]*entry{}, map[IndexKey][]*entry{}
	}
	e := &entry{obj: obj, sequence: x.added}
	x.added++
	for _, key := range keys {
		x.buckets[key] = append(x.buckets[key], e)
	}
	return e
}

func (x *Index) insert(key IndexKey, e *entry) {
	bucket := x.buckets[key]
	if i, found := slices.BinarySearchFunc(bucket, e, bySequence); !found {
		x.buckets[key] = slices.Insert(bucket, i, e)
	}
}

func (x *Index) remove(key IndexKey, e *entry) {
	bucket := x.buckets[key]
	i, found := slices.BinarySearchFunc(bucket, e, bySequence)
	switch {
	case !found:
	case len(bucket) == 1:
		delete(x.buckets, key)
	default:
		x.buckets[key] = slices.Delete(bucket, i, i+1)
	}
}

func bySequence(a, b *entry) int { return cmp.Compare(a.sequence, b.sequence) }
