package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// isList reports whether the fields are those of a List, or of a typed list.
// A custom kind may be called AllowList, but then it has a name.
func isList(fields map[string]any) bool {
	obj := unstructured.Unstructured{Object: fields}
	return obj.GetKind() == "List" || strings.HasSuffix(obj.GetKind(), "List") && obj.GetName()+obj.GetGenerateName() == ""
}

// visitItems visits the items of a list.
func (f *file) visitItems(list map[string]any, n *yaml.Node) error {
	if err := f.checkList(list, n); err != nil {
		return err
	}
	items, _ := list["items"].([]any)
	for _, item := range items {
		inheritKind(list, item)
	}
	return f.visit(f, list["items"], nodeAt(n, "items"))
}

// checkList refuses a list whose objects would be lost, as they are not under items.
func (f *file) checkList(list map[string]any, n *yaml.Node) error {
	_, hasItems := list["items"]
	for _, key := range slices.Sorted(maps.Keys(list)) {
		_, isSequence := list[key].([]any)
		misspelt := strings.EqualFold(strings.TrimRight(key, "sS"), "item")
		if key != "items" && (misspelt || isSequence && !hasItems) {
			return errorAt(f.at(keyNode(n, key)), "this list has %s; its objects belong under items", describeKey(key, position{}, true))
		}
	}
	switch {
	case hasItems:
		return nil
	case list["kind"] == "List":
		return errorAt(f.at(n), "this list has no items; write items: [] if it is empty")
	}
	return errorAt(f.at(n), "this list has no items; write items: [] if it is empty, or add a metadata.name if it is no list")
}

// inheritKind fills in the apiVersion and kind, which the items of a typed list leave out.
func inheritKind(list map[string]any, item any) {
	kind, _ := list["kind"].(string)
	if fields, isMap := item.(map[string]any); isMap && kind != "List" && fields["kind"] == nil {
		fields["apiVersion"], fields["kind"] = list["apiVersion"], strings.TrimSuffix(kind, "List")
	}
}

// envelope reads a document whose items have been left out. If it is a list,
// it returns the fields, and each item is then to be passed to item. That way
// only one item is in memory as nodes, which take many times their text.
func (f *file) envelope(root *yaml.Node) (list map[string]any, ok bool) {
	// Whatever is wrong with the document is reported when it is read whole.
	left := *f.budget
	trial := newFile(f.name, &left, nil)
	value, err := trial.value(root, position{})
	if err != nil || trial.warnings != nil || keyCount(root, "items") != 1 {
		return nil, false
	}
	list, _ = value.(map[string]any)
	return list, isList(list) && list["items"] == nil && trial.checkList(list, root) == nil
}

// itemDepth is the depth of a list's items field.
const itemDepth = 2

// item visits one item of an envelope.
func (f *file) item(list map[string]any, n *yaml.Node) error {
	f.pacer.pace()
	value, err := f.value(n, position{depth: itemDepth})
	if err != nil {
		return err
	}
	inheritKind(list, value)
	return f.visit(f, value, n)
}
