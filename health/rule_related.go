package health

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	relatedVariable = "related"
	// maxRelated bounds the watches for one object.
	maxRelated = 16
)

// A relatedError says that a rule's related object could not be read.
type relatedError struct {
	query Query
	err   error
}

func (e relatedError) Error() string {
	return fmt.Sprintf("the rule needs %s/%s: %v", e.query.Kind.Kind, e.query.Name, e.err)
}

// variablesFor returns what the rule's expressions can read. A related object that does not exist is
// empty, and one that there is nowhere to look for is left out.
func (c *compiledRule) variablesFor(obj *unstructured.Unstructured, env Env) (variables, error) {
	if c.related == nil {
		return variables{object: obj}, nil
	}
	references, err := evaluate[map[string]map[string]string](c.related, variables{object: obj})
	if err != nil {
		return variables{}, err
	}
	if len(references) > maxRelated {
		return variables{}, fmt.Errorf("it names more than %d objects", maxRelated)
	}
	related, absent := map[string]any{}, map[string]Query{}
	var unread error
	for _, key := range slices.Sorted(maps.Keys(references)) { // It asks for all, so that they are loaded at once.
		q, err := queryFor(references[key], obj.GetNamespace())
		if err != nil {
			return variables{}, fmt.Errorf("%s: %w", key, err)
		}
		switch found, err := env.find(q); {
		case errors.Is(err, ErrLeftOut):
		case err != nil:
			unread = relatedError{q, err}
		case len(found) == 0:
			related[key], absent[key] = map[string]any{}, q
		case isSecret(found[0]):
			related[key] = map[string]any{"metadata": map[string]any{"name": q.Name, "namespace": q.Namespace}}
		default:
			related[key] = found[0].Object
		}
	}
	return variables{object: obj, related: related, absent: absent}, unread
}

// explainMissing says which related object a path leads into, if that does not exist.
func (v variables) explainMissing(path string) string {
	variable, rest, _ := strings.Cut(path, ".")
	key, _, _ := strings.Cut(rest, ".")
	q, isAbsent := v.absent[key]
	switch _, named := v.related[key]; {
	case variable == relatedVariable && isAbsent:
		return fmt.Sprintf("the rule reads %s, but there is no %s named %s", path, q.Kind.GroupKind(), strings.TrimPrefix(q.Namespace+"/"+q.Name, "/"))
	case variable == relatedVariable && key != "" && !named && v.object.Object[relatedVariable] == nil:
		return fmt.Sprintf("the rule reads %s, but has no related object %q: its related expression does not name it, or the files lack its kind", path, key)
	}
	return fmt.Sprintf("the rule reads %s, which is not there yet", path)
}

func queryFor(reference map[string]string, namespace string) (Query, error) {
	q := Query{Kind: schema.FromAPIVersionAndKind(reference["apiVersion"], reference["kind"]), Namespace: namespace, Name: reference["name"]}
	if given, ok := reference["namespace"]; ok {
		q.Namespace = given
	}
	for _, key := range slices.Sorted(maps.Keys(reference)) {
		if !slices.Contains([]string{"apiVersion", "kind", "name", "namespace"}, key) {
			return Query{}, fmt.Errorf("a reference has no key %q; it takes apiVersion, kind, name and namespace", key)
		}
	}
	if q.Kind.Version == "" || q.Kind.Kind == "" || q.Name == "" || len(content.IsPathSegmentName(q.Name))+len(content.IsPathSegmentName(q.Namespace)) > 0 {
		return Query{}, errors.New("a reference needs an apiVersion, a kind and a valid name")
	}
	return q, nil
}
