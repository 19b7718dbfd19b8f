package manifest

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/util/validation"
)

var errTwoMerges = errors.New("<< appears twice, and parsers disagree on which wins; write <<: [*a, *b], where the first wins")

func (f *file) mapping(n *yaml.Node, pos position) (map[string]any, error) {
	fields := make(map[string]any, len(n.Content)/2)
	var inherited map[string]any
	for i := 0; i+1 < len(n.Content); i += 2 {
		at := n.Content[i]
		key, err := f.key(at, pos)
		if err != nil {
			return nil, err
		}
		value, err := f.value(n.Content[i+1], pos.under(key.Value, n.Content[i+1]))
		if err != nil {
			return nil, err
		}
		name, _ := f.strings.share(key.Value).(string)
		earlier, twice := fields[name]
		switch isMerge := name == "<<" && key.Style == 0; {
		case isMerge && inherited != nil:
			return nil, &Error{Source: f.at(at), Err: errTwoMerges}
		case isMerge:
			inherited, err = f.merge(fields, value, at, pos)
		case twice && !reflect.DeepEqual(earlier, value):
			fields[name] = value
			err = f.repeatedKey(describeKey(name, pos, earlier, value), at, pos)
		default:
			fields[name] = value
		}
		if err != nil {
			return nil, err
		}
	}
	for key, value := range inherited {
		if _, own := fields[key]; !own {
			fields[key] = value
		}
	}
	return fields, nil
}

// key returns the scalar that a key's node is, or is an alias of.
func (f *file) key(n *yaml.Node, pos position) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n, pos.alias = n.Alias, n
	}
	if n.Kind != yaml.ScalarNode {
		return nil, errorAt(f.at(n), "a key must be text; if this is a {{ template }}, render it first")
	}
	return n, f.chargeAlias(n, pos)
}

// under returns the position to read the value of a key at.
func (pos position) under(key string, value *yaml.Node) position {
	if pos.dataDepth == 0 && value.Kind == yaml.MappingNode && (key == "data" || key == "stringData") {
		pos.dataDepth = pos.depth + 1
	}
	return pos
}

// merge returns the fields that the value of a merge key brings. As in kubectl,
// and against the YAML specification, they override the fields above it.
func (f *file) merge(above map[string]any, value any, at *yaml.Node, pos position) (map[string]any, error) {
	sources, isSequence := value.([]any)
	if !isSequence {
		sources = []any{value}
	}
	inherited := map[string]any{}
	for _, source := range slices.Backward(sources) {
		fields, isMap := source.(map[string]any)
		if !isMap {
			return nil, errorAt(f.at(at), "<< merges only mappings")
		}
		maps.Copy(inherited, fields)
	}
	for _, key := range slices.Sorted(maps.Keys(above)) {
		value, merged := inherited[key]
		if !merged || reflect.DeepEqual(above[key], value) {
			continue
		}
		if pos.alias == nil {
			f.warn(at, fmt.Sprintf("<< overrides %s above it, as in kubectl; put << first to keep that value", describeKey(key, pos, above[key], value)))
		}
		above[key] = value
	}
	return inherited, nil
}

// repeatedKey refuses a key that has two values, unless Helm rendered it: Helm
// installs such a chart, and its user cannot edit it.
func (f *file) repeatedKey(key string, at *yaml.Node, pos position) error {
	if !f.rendered {
		return errorAt(f.at(at), "%s appears twice, with different values; remove one, or put --- between two objects", key)
	}
	if pos.alias == nil { // Otherwise its anchor has had the warning.
		f.warn(at, key+" appears twice in what Helm rendered; the last wins")
	}
	return nil
}

// describeKey quotes a key unless a slip may have made it from a Secret's value:
// it is no valid key, has no value, or is nested in an entry of data. This goes
// for every kind, as the same slip can hide the kind.
func describeKey(key string, pos position, values ...any) string {
	valid := len(validation.IsConfigMapKey(key)) == 0 || pos.dataDepth == 0 && len(validation.IsQualifiedName(key)) == 0
	hasValue := slices.ContainsFunc(values, func(value any) bool { return value != nil })
	if !valid || !hasValue || pos.dataDepth > 0 && pos.depth > pos.dataDepth {
		return "a key"
	}
	return fmt.Sprintf("the key %q", key)
}
