package ssa

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func widget(t *testing.T, spec string) *unstructured.Unstructured {
	return tc.Parse(t, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {"+spec+"}}")
}

func TestMerge(t *testing.T) {
	item := func(name string) string { return `'k:{"name":"` + name + `"}': {".": {}, "f:name": {}}, ` }
	list := func(items string) string { return `"f:l": {` + items + `}` }
	for name, c := range map[string]struct {
		live, ours, theirs, desired, want string
		conflicts                         []string
	}{
		"a field that leaves goes, unless it is shared or a default": {
			live: "a: 1, b: 1, c: 1", ours: `"f:a": {}, "f:b": {}`, theirs: `"f:b": {}`, want: "b: 1, c: 1",
		},
		"a map that leaves keeps the parts of others": {
			live: "m: {a: 1, b: 1}, o: {a: 1}", ours: `"f:m": {"f:a": {}}, "f:o": {"f:a": {}}`, theirs: `"f:m": {"f:b": {}}`, want: "m: {b: 1}",
		},
		"an emptied map stays":      {live: "m: {a: 1}", ours: `"f:m": {"f:a": {}}`, desired: "m: {}", want: "m: {}"},
		"an atomic map is replaced": {live: "m: {a: 1}", ours: `"f:m": {}`, desired: "m: {b: 1}", want: "m: {b: 1}"},
		"a null is kept":            {live: "a: 1", ours: `"f:a": {}`, desired: "a: null", want: "a: null"},
		"another value conflicts, and the same does not": {
			live: "a: 1, b: 1, l: [1]", theirs: `"f:a": {}, "f:b": {}, "f:l": {}`, desired: "a: 2, b: 1.0, l: [2]", want: "a: 2, b: 1, l: [2]", conflicts: []string{".spec.a", ".spec.l"},
		},
		"a conflict in an item has its key": {
			live: "l: [{name: a, v: 1}]", theirs: list(`'k:{"name":"a"}': {"f:v": {}}`), desired: "l: [{name: a, v: 2}]", want: "l: [{name: a, v: 2}]", conflicts: []string{`.spec.l[name="a"].v`},
		},
		"items take the manifest's order, and those of others keep their place": {
			live: "l: [{name: a}, {name: p}, {name: b, default: 1}, {name: c}, {name: q}]", ours: list(item("a") + item("b") + item("c")), theirs: list(item("p") + item("q")),
			desired: "l: [{name: b}, {name: a}]", want: "l: [{name: p}, {name: b, default: 1}, {name: a}, {name: q}]",
		},
		"a key is repeated": {
			live: "l: [{name: a, default: 1}]", ours: list(item("a")), desired: "l: [{name: a}, {name: a, v: 2}]", want: "l: [{name: a, default: 1}, {name: a, v: 2}]",
		},
		"a key is no longer repeated": {live: "l: [{name: a}, {name: a, v: 2}]", ours: list(item("a")), desired: "l: [{name: a}]", want: "l: [{name: a}]"},
		"an item with no name leaves": {live: "l: [{}]", ours: list(item("")), desired: "l: [{name: a}]", want: "l: [{name: a}]"},
		"a set keeps the values of others": {
			live: "l: [a, b]", ours: list(`'v:"a"': {}`), theirs: list(`'v:"b"': {}`), desired: "l: []", want: "l: [b]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			live := widget(t, c.live)
			live.Object["metadata"] = tc.Parse(t, fmt.Sprintf(`{apiVersion: v1, kind: A, metadata: {name: a, managedFields: [
				{manager: us, operation: Apply, fieldsV1: {"f:spec": {"f:any": {}, %s}}}, {manager: them, operation: Update, fieldsV1: {"f:spec": {"f:other": {}, %s}}}]}}`,
				c.ours, c.theirs)).Object["metadata"]
			original := live.DeepCopy()
			merged, conflicts := (&writer{Options: Options{Manager: "us", Live: live}, body: widget(t, c.desired)}).merge()
			var want []Conflict
			for _, field := range c.conflicts {
				want = append(want, Conflict{Field: field, Manager: "them"})
			}
			if diff := cmp.Diff(widget(t, c.want).Object["spec"], merged.Object["spec"]) + cmp.Diff(want, conflicts) + cmp.Diff(original, live); diff != "" {
				t.Errorf("-want +got\n%s", diff)
			}
		})
	}
}
