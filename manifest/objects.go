package manifest

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// collect appends the objects in a value to f.objects.
func (f *file) collect(value any, n *yaml.Node) error {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		for i, item := range value {
			if err := f.collect(item, itemNode(n, i)); err != nil {
				return err
			}
		}
		return nil
	case map[string]any:
		if len(value) == 0 {
			return nil
		}
		if isList(value) {
			return f.visitItems(value, n)
		}
		return f.object(value, n)
	}
	return errorAt(f.at(n), "expected an object with apiVersion and kind, and found plain text; is a program's log mixed into the input?")
}

var (
	apiVersionPattern = regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$`)
	kindPattern       = regexp.MustCompile(`^[A-Za-z][-A-Za-z0-9]*$`)
)

func (f *file) object(fields map[string]any, n *yaml.Node) error {
	obj := Object{Unstructured: &unstructured.Unstructured{Object: fields}, Source: f.at(n)}
	switch {
	case isKustomization(obj):
		return errorAt(obj.Source, "this is a kustomization; build it with -k %s", filepath.Dir(f.name))
	case fields["apiVersion"] == nil || fields["kind"] == nil:
		return errorAt(obj.Source, "an object needs apiVersion and kind; add them, or take this out of the input")
	case !apiVersionPattern.MatchString(obj.GetAPIVersion()):
		return errorAt(f.at(nodeAt(n, "apiVersion")), "apiVersion must look like v1 or apps/v1")
	case !kindPattern.MatchString(obj.GetKind()):
		return errorAt(f.at(nodeAt(n, "kind")), "kind must be one word, such as Deployment")
	}
	if err := cmp.Or(f.checkSecret(obj, n), f.checkMetadata(obj, n)); err != nil && !f.saved {
		return err
	}
	f.budget.objects--
	if f.budget.objects < 0 {
		return errorAt(obj.Source, "the input is %w of %d objects; apply it in parts", errLimit, maxObjects)
	}
	f.objects = append(f.objects, obj)
	return nil
}

func isKustomization(obj Object) bool {
	return strings.HasPrefix(obj.GetAPIVersion(), "kustomize.config.k8s.io/") ||
		obj.GetAPIVersion() == "" && strings.HasPrefix(strings.ToLower(filepath.Base(obj.Source.File)), "kustomization")
}

// checkMetadata checks the types in the metadata, as an Unstructured reads a
// field of the wrong type as empty.
func (f *file) checkMetadata(obj Object, n *yaml.Node) error {
	metadata, _ := obj.Object["metadata"].(map[string]any)
	for _, key := range []string{"name", "generateName", "namespace"} {
		at := f.at(nodeAt(n, "metadata", key))
		name, isText := metadata[key].(string)
		if !isText && metadata[key] != nil {
			return errorAt(at, "metadata.%s must be text; put it in quotes", key)
		}
		if problems := content.IsPathSegmentName(name); len(problems) > 0 {
			return errorAt(at, "metadata.%s %s", key, problems[0])
		}
	}
	if obj.GetName() == "" && obj.GetGenerateName() == "" {
		return errorAt(obj.Source, "this %s needs a metadata.name", obj.GetKind())
	}
	for _, field := range []string{"labels", "annotations"} {
		entries, isMap := metadata[field].(map[string]any)
		if !isMap && metadata[field] != nil {
			return errorAt(f.at(nodeAt(n, "metadata", field)), "metadata.%s of %s must be a mapping", field, obj)
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if _, isText := entries[key].(string); !isText && entries[key] != nil {
				return errorAt(f.at(nodeAt(n, "metadata", field, key)), "the value of %q in the %s of %s must be text; put it in quotes", key, field, obj)
			}
		}
	}
	return nil
}
