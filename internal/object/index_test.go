package object_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/object"
)

type predicate func(*unstructured.Unstructured) bool

// predicates returns what each key means, for all the keys of the objects that randomObject makes.
func predicates() map[object.IndexKey]predicate {
	all := map[object.IndexKey]predicate{{}: func(*unstructured.Unstructured) bool { return true }}
	for _, value := range []string{"0", "1", "2"} {
		all[object.OwnerKey(types.UID(value))] = func(obj *unstructured.Unstructured) bool {
			return slices.ContainsFunc(obj.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return string(r.UID) == value })
		}
		for _, namespace := range []string{"0", "1", "2"} {
			ref := object.Ref{Kind: podKind, Namespace: namespace, Name: value}
			all[object.NameKey(ref)] = func(obj *unstructured.Unstructured) bool { return object.RefTo(obj) == ref }
			for _, source := range []object.LabelSource{object.OwnLabels, object.PodTemplateLabels} {
				for _, selector := range []labels.Selector{labels.Everything(), labels.Set{"app": value}.AsSelector()} {
					all[object.SelectorKeys(podKind, namespace, selector, source)[0]] = func(obj *unstructured.Unstructured) bool {
						return obj.GetNamespace() == namespace && selector.Matches(source.Of(obj))
					}
				}
			}
		}
	}
	return all
}

func randomObject(t *testing.T, random *rand.Rand) *unstructured.Unstructured {
	values := make([]any, 6)
	for i := range values {
		values[i] = fmt.Sprint(random.IntN(3))
	}
	return parse(t, fmt.Sprintf(`{apiVersion: v1, kind: Pod,
		metadata: {namespace: %q, name: %q, labels: {app: %q}, ownerReferences: [{uid: %q}, {uid: %q}]},
		spec: {template: {metadata: {labels: {app: %q}}}}}`, values...))
}

func TestIndexAgreesWithAScan(t *testing.T) {
	random, keys := rand.New(rand.NewPCG(1, 2)), predicates()
	var index object.Index
	var model []*unstructured.Unstructured
	for range 300 {
		obj := randomObject(t, random)
		ref := object.RefTo(obj)
		var touched []*unstructured.Unstructured
		i := slices.IndexFunc(model, func(other *unstructured.Unstructured) bool { return object.RefTo(other) == ref })
		if i >= 0 {
			touched = append(touched, model[i])
		}

		var affected []object.IndexKey
		switch {
		case random.IntN(3) == 0:
			affected, obj = index.Delete(ref), nil
			model = slices.DeleteFunc(model, func(other *unstructured.Unstructured) bool { return slices.Contains(touched, other) })
		case i >= 0:
			affected, touched, model[i] = index.Put(ref, obj), append(touched, obj), obj
		default:
			affected, touched, model = index.Put(ref, obj), append(touched, obj), append(model, obj)
		}

		if got := index.Get(ref); got != obj {
			t.Fatalf("got %v, want %v", got, obj)
		}
		wantAffected := 0
		for key, selects := range keys {
			want := slices.DeleteFunc(slices.Clone(model), func(obj *unstructured.Unstructured) bool { return !selects(obj) })
			if got := index.List(key); !slices.Equal(got, want) {
				t.Fatalf("%+v: got %v, want %v", key, got, want)
			}
			if slices.ContainsFunc(touched, selects) {
				wantAffected++
				if !slices.Contains(affected, key) {
					t.Fatalf("%+v is not among the affected keys", key)
				}
			}
		}
		if len(affected) != wantAffected {
			t.Fatalf("%d keys are affected, want %d", len(affected), wantAffected)
		}
	}
}

func TestNarrowestKeyIsTheRarestLabel(t *testing.T) {
	var index object.Index
	for name, tier := range map[string]string{"a": "web", "b": "db", "c": "db"} {
		obj := pod(t, name, fmt.Sprintf("labels: {app: shop, tier: %s, zone: east}", tier))
		index.Put(object.RefTo(obj), obj)
	}
	keys := object.SelectorKeys(podKind, "shop", labels.Set{"app": "shop", "tier": "web", "zone": "east"}.AsSelector(), object.OwnLabels)
	if got := names(index.List(index.Narrowest(keys))); got != "a" {
		t.Errorf("got %q", got)
	}
}
