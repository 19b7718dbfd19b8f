package applier

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/wait"
)

// ignoreAnnotation has paths, separated by commas or white space, that are left to other managers.
const ignoreAnnotation = "upyet.dev/ignore-fields"

// FieldPattern selects a field and its parts in some objects.
type FieldPattern struct {
	// objects is nil for all.
	objects *wait.Pattern
	path    string
}

var (
	listKey  = regexp.MustCompile(`\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\]`)
	pathText = regexp.MustCompile(`^\.?[a-zA-Z](?:[-\w./]|` + listKey.String() + `)*$`)
	// typePrefix ends at the first colon, unless a name has colons too, as a ClusterRole's may.
	typePrefix = regexp.MustCompile(`^([^\[]*):`)
	listedPath = regexp.MustCompile(`(?:[^\s,\[]|` + listKey.String() + `|\[)+`)
)

// ParseFieldPattern parses [TYPE[/NAME]:]PATH.
func ParseFieldPattern(s string) (p FieldPattern, err error) {
	path := s
	if match := typePrefix.FindStringSubmatch(s); match != nil {
		objects, err := wait.ParsePattern(match[1])
		if err != nil {
			return p, err
		}
		p.objects, path = &objects, s[len(match[0]):]
	}
	if !pathText.MatchString(path) {
		return p, fmt.Errorf("%q is not a field's path, such as spec.replicas or spec.template.spec.containers.resources", path)
	}
	p.path = "." + strings.ReplaceAll(strings.TrimPrefix(path, "."), "[*]", "")
	return p, nil
}

func (p FieldPattern) String() string {
	if p.objects == nil {
		return p.path
	}
	return p.objects.String() + ":" + p.path
}

// selects reports whether the field, spelled as in a conflict, is the pattern's or a part of it.
func (p FieldPattern) selects(n *node, field string) bool {
	if p.path == "" || p.objects != nil && !p.objects.Matches(n.resource, n.Ref.Name) {
		return false
	}
	path := p.path
	for path != "" {
		key := listKey.FindStringIndex(field)
		switch {
		case key != nil && key[0] == 0 && path[0] != '[':
			field = field[key[1]:]
		case field == "" || field[0] != path[0]:
			return false
		default:
			field, path = field[1:], path[1:]
		}
	}
	return field == "" || field[0] == '.' || field[0] == '['
}

// isIn reports whether the node's manifest has the pattern's field, in any item of a list.
func (p FieldPattern) isIn(n *node) bool {
	return (p.objects == nil || p.objects.Matches(n.resource, n.Ref.Name)) && hasPath(n.Manifest.Object, listKey.ReplaceAllString(p.path, ""))
}

// hasPath tries each key, as a key may have dots too.
func hasPath(value any, path string) bool {
	switch value := value.(type) {
	case []any:
		return path == "" || slices.ContainsFunc(value, func(item any) bool { return hasPath(item, path) })
	case map[string]any:
		for key, inner := range value {
			if rest, found := strings.CutPrefix(path, "."+key); found && hasPath(inner, rest) {
				return true
			}
		}
	}
	return path == ""
}

func annotatedPatterns(manifest *unstructured.Unstructured) (patterns []FieldPattern, err error) {
	text, _, _ := unstructured.NestedString(manifest.Object, "metadata", "annotations", ignoreAnnotation)
	for _, path := range listedPath.FindAllString(text, -1) {
		p, err := ParseFieldPattern(path)
		if err != nil {
			return nil, fmt.Errorf("the annotation %s: %w", ignoreAnnotation, err)
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// ignores reports whether a conflicting field is left to its manager. A release leaves a webhook's
// certificate and failure policy to a controller unasked, as many manage their own registration.
func (w *writer) ignores(c ssa.Conflict) bool {
	annotated, _ := annotatedPatterns(w.n.Manifest) // Validate has reported any error.
	if slices.ContainsFunc(slices.Concat(w.opts.IgnoreFields, annotated), func(p FieldPattern) bool { return p.selects(w.n, c.Field) }) {
		return true
	}
	group := w.n.Ref.Kind.Group
	registers := group == "admissionregistration.k8s.io" || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
	return w.release != nil && registers && !managed.IsManual(c.Manager) && !managed.IsTool(c.Manager) &&
		(strings.HasSuffix(c.Field, ".caBundle") || strings.HasPrefix(c.Field, ".webhooks[") && strings.HasSuffix(c.Field, ".failurePolicy"))
}
