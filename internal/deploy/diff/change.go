package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/internal/deploy/ssa"
)

// Change is what a write would do to an object, without the defaults that come and go with it.
type Change struct {
	// Fields has all that differ, with their whole values. It is empty for a new object.
	Fields []Difference
	// Unified has the hunks of a unified diff of the object's YAML. It is empty if nothing differs.
	Unified string
}

// Describe returns the Change from live, which may be nil, to what the server made of the Body in a dry run.
func Describe(live, body, stored *unstructured.Unstructured) (Change, error) {
	return describe(live, body, stored, noDefaults)
}

// Predict is Describe for a Body that the server has not accepted. opts are those of the write.
func Predict(body *unstructured.Unstructured, opts ssa.Options) (Change, error) {
	body = ssa.Body(canonical(body), body.GetNamespace(), false)
	if opts.Live == nil {
		return describe(nil, body, body, noDefaults)
	}
	return describe(opts.Live, body, ssa.Merge(body, opts), fixedAndComputed)
}

// Removal returns the Change that deleting the object is.
func Removal(live *unstructured.Unstructured) (Change, error) {
	before := Options{}.content(live)
	if hasGoType(live.GroupVersionKind()) {
		defaultHider{within: fixedOnly}.hide("", before, nil, nil)
	}
	if ssa.IsSecret(live) {
		maskValues(before, nil, "data")
		maskValues(before, nil, "metadata", "annotations")
	}
	before["apiVersion"], before["kind"] = live.GetAPIVersion(), live.GetKind()
	text, err := unified(before, nil)
	return Change{Unified: text}, err
}

// describe takes missing for the defaults that stored lacks only because no server has seen it.
func describe(live, body, stored *unstructured.Unstructured, missing defaultSet) (change Change, err error) {
	var before map[string]any
	after := Options{}.content(stored)
	added, removed := defaultHider{onlyManifest: true}, defaultHider{}
	if hasGoType(body.GroupVersionKind()) {
		added, removed = defaultHider{beside: fixedAndComputed, within: fixedAndComputed}, defaultHider{beside: missing, within: fixedOnly}
	}
	if live == nil {
		added.hide("", after, nil, body.Object)
	} else {
		before = Options{}.content(live)
		added.hide("", after, before, body.Object)
		removed.hide("", before, after, nil)
		change.Fields, err = Options{}.compare(after, before, ssa.IsSecret(body))
		if err != nil {
			return Change{}, err
		}
	}
	if ssa.IsSecret(body) {
		maskValues(before, after, "data")
		maskValues(before, after, "metadata", "annotations")
	}
	change.Unified, err = unified(before, after)
	if err != nil {
		return Change{}, fmt.Errorf("%w: %w", ErrIncomparable, err)
	}
	return change, nil
}

// maskValues replaces the values of one map on both sides, so that a diff still shows which of its keys change.
func maskValues(before, after map[string]any, path ...string) {
	valuesOf := func(obj map[string]any) map[string]any {
		found, _, _ := unstructured.NestedFieldNoCopy(obj, path...)
		values, isMap := found.(map[string]any)
		if found != nil && !isMap {
			_ = unstructured.SetNestedField(obj, redacted, path...) // Its parent has just been read as a map.
		}
		return values
	}
	old, values := valuesOf(before), valuesOf(after)
	for key, value := range values {
		values[key] = redacted
		if was, found := old[key]; found && !reflect.DeepEqual(was, value) {
			values[key] = "(redacted, changed)"
		}
	}
	for key := range old {
		old[key] = redacted
	}
}

func unified(before, after map[string]any) (string, error) {
	var texts [2]string
	for i, obj := range []map[string]any{before, after} {
		if obj == nil {
			continue
		}
		raw, err := yaml.Marshal(obj)
		if err != nil {
			return "", err
		}
		texts[i] = string(raw)
	}
	diff, err := udiff.ToUnified("", "", texts[0], udiff.Lines(texts[0], texts[1]), udiff.DefaultContextLines)
	if err != nil || diff == "" {
		return "", err
	}
	return withParents(slices.Collect(strings.Lines(diff))[2:], slices.Collect(strings.Lines(texts[0]))), nil
}

// withParents joins the lines of a diff, and ends each hunk's header with the keys that its first line is under.
func withParents(diff, old []string) string {
	type parent struct {
		indent int
		key    string
	}
	var parents []parent
	var out strings.Builder
	read := 0
	for _, line := range diff {
		var start int
		if _, err := fmt.Sscanf(line, "@@ -%d", &start); err != nil {
			out.WriteString(line)
			continue
		}
		for ; read < start; read++ {
			text := strings.TrimLeft(old[read], " -")
			indent := len(old[read]) - len(text)
			if text == "\n" {
				continue
			}
			parents = slices.DeleteFunc(parents, func(p parent) bool { return p.indent >= indent })
			if key, _, found := strings.Cut(text, ":"); found && read < start-1 && (strings.HasSuffix(text, ":\n") || strings.Contains(text, ": |")) {
				parents = append(parents, parent{indent, key})
			}
		}
		keys := make([]string, len(parents))
		for i, p := range parents {
			keys[i] = p.key
		}
		out.WriteString(strings.TrimSpace(line[:len(line)-1]+" "+strings.Join(keys, ".")) + "\n")
	}
	return out.String()
}
