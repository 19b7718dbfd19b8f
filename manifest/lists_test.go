package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/upyet/upyet/manifest"
)

func TestListNeedsItems(t *testing.T) {
	for text, want := range map[string]string{
		"apiVersion: v1\nkind: List\nItems:\n- " + jsonConfigMap("a"):                  `:3: this list has the key "Items"`,
		"apiVersion: v1\nkind: ConfigMapList\nitem:\n- " + jsonConfigMap("a"):          `:3: this list has the key "item"`,
		"kind: List\nmetadata: {name: a}\nitmes: [" + jsonConfigMap("a") + "]":         `:3: this list has the key "itmes"`,
		"kind: List\nitems:\n- " + jsonConfigMap("a") + "\nItems: []":                  `:4: this list has the key "Items"`,
		`{"kind": "List",` + "\n" + `"Items": [` + jsonConfigMap("a") + "]}":           `:2: this list has the key "Items"`,
		"apiVersion: v1\nkind: List\nmetadata:\n  items: [" + jsonConfigMap("a") + "]": ":1: this list has no items",
		`{"apiVersion": "v1", "kind": "PodList"}`:                                      ":1: this list has no items",
		"kind: List\nitems: []":           "",
		"kind: PodList\nitems:":           "",
		`{"kind": "List", "items": null}`: "",
		`{"kind": "List", "items": []}`:   "",
		"{apiVersion: example.com/v1, kind: AllowList, metadata: {generateName: a-}}\n": "",
	} {
		writeFiles(t, map[string]string{"a.yaml": text, "b.yaml": configMap("b"), "kustomization.yaml": "resources: [a.yaml, b.yaml]"})
		inputs := []manifest.Input{{Paths: []string{"a.yaml", "b.yaml"}}}
		if want != "" {
			inputs = append(inputs, manifest.Input{Kustomize: "."}, manifest.Input{Paths: []string{"a.yaml"}, Saved: true})
		}
		for _, in := range inputs {
			if _, err := manifest.Load(t.Context(), in); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%q, %+v: got %v, want %q", text, in, err, want)
			}
		}
	}
}

// A list is read an item at a time, unless its key items is in quotes. Both ways must agree.
func TestListReadsTheSameInParts(t *testing.T) {
	line := rapid.SampledFrom([]string{
		"", "# note", "  # note", "  a: &x {k: one}", "  b: &x {k: two}", "  c: *x", "  <<: *x", "  d: |+\n    - text\n", "  e: >\n    text",
		"  f: \"one\n- two\"", "  g: [one,\n- two]", "  h:\n  - one", "  i: 'one\nitems:\n- two'",
	})
	rapid.Check(t, func(t *rapid.T) {
		var items string
		for i, lines := range rapid.SliceOfN(rapid.SliceOfNDistinct(line, 0, 3, rapid.ID), 1, 3).Draw(t, "items") {
			items += fmt.Sprintf("- metadata: {name: n%d}\n%s\n", i, strings.Join(lines, "\n"))
		}
		items = strings.ReplaceAll("\n"+items, "\n", "\n"+rapid.SampledFrom([]string{"", "  "}).Draw(t, "indent"))
		head := rapid.SampledFrom([]string{"", "---\n", configMap("a") + "---\n", "%YAML 1.1\n---\n", "x: &x {k: head}\n"}).Draw(t, "head") + "apiVersion: v1\n"
		tail := "\n" + rapid.SampledFrom([]string{
			"kind: PodList\n", "kind: PodList\nx2: *x\n", "kind: PodList\n...\n", "kind: AllowList\nmetadata: {name: b}\n", "kind: PodList\n---\n" + configMap("b"),
		}).Draw(t, "tail")

		got, gotErr := load(head + "items:" + items + tail)
		want, wantErr := load(head + `"items":` + items + tail)
		if diff := cmp.Diff(want, got); diff != "" || (gotErr == nil) != (wantErr == nil) {
			t.Fatal(gotErr, wantErr, diff)
		}
	})
}

func TestLinesInAndAfterLists(t *testing.T) {
	head := configMap("a") + "---\napiVersion: v1\nitems:\n- &b " + jsonConfigMap("b") + "\n"
	jsonHead := `{"items":` + "\n[\n" + jsonConfigMap("a") + ",\n"
	for text, want := range map[string]string{
		head + "\n- <<: *b\n  metadata: {name: c}\nkind: List\n---\n" + configMap("d"):  "a@1 b@8 c@10 d@14",
		head + "- <<: *b\n  metadata:\n    name: 1\nkind: List\n":                       ":11: metadata.name must be text",
		head + "- a: b\n\tc: d\nkind: List\n":                                           "a tab indents line 10",
		head + "- a: [b,\n   c\nkind: List\n":                                           "that begins on line 9",
		head + "- a: \x01\nkind: List\n":                                                ":9: not valid YAML",
		head + "kind: List\n---\n*b\n":                                                  ":11: not valid YAML: an alias names no anchor",
		head + "kind: List\nitems:\n":                                                   `:10: the key "items" appears twice`,
		jsonHead + jsonConfigMap("b") + "],\n" + `"kind": "List"}` + jsonConfigMap("c"): "a@3 b@4 c@5",
		jsonHead + `{"kind": "Pod"}], "kind": "List"}`:                                  ":4: an object needs apiVersion",
		jsonHead + `{}], "kind": "List", "items": null}`:                                `:4: the key "items" appears twice`,
	} {
		set, err := load(text)
		if got := fmt.Sprint(locations(set), err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestObjectThatIsNoListKeepsItsItems(t *testing.T) {
	set, err := load(`{"items": [1, {"items": [2]}], "apiVersion": "example.com/v1", "kind": "AllowList", "metadata": {"name": "a"}}`)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]any{int64(1), map[string]any{"items": []any{int64(2)}}}, set.Objects[0].Object["items"]); diff != "" {
		t.Error(diff)
	}
}
