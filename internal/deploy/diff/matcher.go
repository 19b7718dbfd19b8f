package diff

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/upyet/upyet/internal/object/managed"
)

// A position is a value's place in the live object, with what its managers own of it.
type position struct {
	path             fieldpath.Path
	deployer, others managed.Fields
	// atomic means that the value is owned as a whole, or is part of one that is.
	atomic bool
}

func (p position) child(element fieldpath.PathElement) position {
	c := position{path: managed.Append(p.path, element), deployer: p.deployer.Child(element), others: p.others.Child(element)}
	c.atomic = p.atomic || (c.deployer.Whole() || c.others.Whole()) && !c.deployer.Parts() && !c.others.Parts()
	return c
}

// name returns the name of the field that is up levels above the end of the path, or "" for an item of a list.
func name(path fieldpath.Path, up int) string {
	if i := len(path) - 1 - up; i >= 0 && path[i].FieldName != nil {
		return *path[i].FieldName
	}
	return ""
}

type matcher struct {
	entries []managed.Entry
	root    position
	// typed means that the kind's defaults are known. applied means that the deployer uses server-side apply, and so owns no default.
	typed, applied bool
	found          []fieldpath.Path
}

func (m *matcher) compare(at position, desired, live any) {
	liveFields, liveIsMap := live.(map[string]any)
	liveItems, liveIsList := live.([]any)
	switch desired := desired.(type) {
	case nil:
		if liveIsMap || liveIsList {
			m.extra(at, at.atomic && !at.deployer.Itself(), live)
		} else if !managed.Empty(live) && !m.isDefault(at, live, fixedAndComputed) && !m.filledIn(at) {
			m.found = append(m.found, at.path)
		}
		return
	case map[string]any:
		if liveIsMap || live == nil && len(desired) > 0 && hasUserKeys(name(at.path, 0)) {
			m.compareMaps(at, desired, liveFields)
			return
		}
	case []any:
		if liveIsList {
			m.compareLists(at, desired, liveItems)
			return
		}
	}
	if !value.Equals(value.NewValueInterface(desired), value.NewValueInterface(live)) && (desired != "" || !m.filledIn(at) || live == nil) {
		m.found = append(m.found, at.path)
	}
}

// filledIn reports whether the server or a controller has set a field that the manifest leaves empty.
func (m *matcher) filledIn(at position) bool {
	owners := managed.Owners(m.entries, at.path)
	return name(at.path, 0) == "caBundle" || (len(owners) > 0 || !at.atomic) && !slices.ContainsFunc(owners, func(e managed.Entry) bool { return !managed.IsController(e.Manager) })
}

func (m *matcher) isDefault(at position, live any, defaults defaultSet) bool {
	return m.typed && defaults.has(name(at.path, 1), name(at.path, 0), live)
}

func (m *matcher) compareMaps(at position, desired, live map[string]any) {
	for _, field := range slices.Sorted(maps.Keys(desired)) {
		m.compare(at.child(managed.Field(field)), desired[field], live[field])
	}
	for _, field := range slices.Sorted(maps.Keys(live)) {
		child := at.child(managed.Field(field))
		if _, wanted := desired[field]; wanted {
			continue
		}
		if derived, ok := derivedDefault(field, live); !ok || !m.typed || hasUserKeys(name(at.path, 0)) {
			m.extra(child, at.atomic, live[field])
		} else if live[field] != derived && child.deployer.Any() {
			m.found = append(m.found, child.path)
		}
	}
}

// extra judges a field that only the live object has. inAtomic means that its map is atomic, so that it has no owner of its own.
func (m *matcher) extra(at position, inAtomic bool, live any) {
	fields, isMap := live.(map[string]any)
	items, isList := live.([]any)
	switch {
	case isTracking(at.path), !inAtomic && !at.deployer.Any():
	case isMap && at.deployer.Parts() && (at.others.Any() || name(at.path, 0) == "metadata" || hasUserKeys(name(at.path, 0))):
		m.compareMaps(at, nil, fields)
	case isList && at.deployer.Parts() && at.others.Any():
		m.compareLists(at, nil, items)
	case m.applied && !inAtomic:
		if !m.isDefault(at, live, fixedOnly) {
			m.found = append(m.found, at.path)
		}
	case m.typed && !m.isDefault(at, live, fixedAndComputed), managed.Under(at.path, "metadata") && hasUserKeys(name(at.path, 1)):
		m.found = append(m.found, at.path)
	}
}

func (m *matcher) compareLists(at position, desired, live []any) {
	keys, keyed := managed.KeysOf(at.deployer, at.others)
	if !keyed {
		m.compareByIndex(at, desired, live)
		return
	}
	unpaired := map[string][]int{}
	for i, item := range live {
		id := keys.Of(item).String()
		unpaired[id] = append(unpaired[id], i)
	}
	paired, previous := make([]bool, len(live)), -1
	for i, key := range keys.OfManifest(desired, at.deployer) {
		indexes := unpaired[key.String()]
		if len(indexes) == 0 || indexes[0] < previous && key.Key != nil {
			m.found = append(m.found, at.child(key).path)
		}
		if len(indexes) > 0 {
			previous, paired[indexes[0]], unpaired[key.String()] = indexes[0], true, indexes[1:]
			m.compare(at.child(key), desired[i], live[previous])
		}
	}
	for i, item := range live {
		if child := at.child(keys.Of(item)); !paired[i] && child.deployer.Itself() {
			m.found = append(m.found, child.path)
		}
	}
}

func (m *matcher) compareByIndex(at position, desired, live []any) {
	admitted := len(at.path) == 2 && name(at.path, 0) == "tolerations" && m.typed // Admission appends to a Pod's.
	if len(live) < len(desired) || len(live) > len(desired) && !admitted {
		m.found = append(m.found, at.path)
		return
	}
	for i, item := range desired {
		m.compare(at.child(fieldpath.PathElement{Index: &i}), item, live[i])
	}
}

// removed finds the fields that the last applied manifest has, and the desired one lacks.
func (m *matcher) removed(path fieldpath.Path, desired, last any) {
	switch last := last.(type) {
	case map[string]any:
		fields, _ := desired.(map[string]any)
		for _, field := range slices.Sorted(maps.Keys(last)) {
			m.removed(managed.Append(path, managed.Field(field)), fields[field], last[field])
		}
	case []any:
		inDesired := counterparts(desired)
		for i, item := range last {
			m.removed(managed.Append(path, fieldpath.PathElement{Index: &i}), inDesired(i, item), item)
		}
	default:
		if desired == nil && last != nil && !isTracking(path) {
			m.found = append(m.found, path)
		}
	}
}

// isTracking reports whether the path is a label or an annotation that a deploy tool or the server adds to what it is given.
func isTracking(path fieldpath.Path) bool {
	if parent := name(path, 1); parent != "labels" && parent != "annotations" && parent != "matchLabels" && parent != "selector" {
		return false
	}
	key := name(path, 0)
	if key == "kubectl.kubernetes.io/restartedAt" {
		return true
	}
	switch domain, _, _ := strings.Cut(key, "/"); domain {
	case "kustomize.toolkit.fluxcd.io", "helm.toolkit.fluxcd.io", "meta.helm.sh", "kapp.k14s.io", "config.k8s.io",
		"configsync.gke.io", "configmanagement.gke.io", "objectset.rio.cattle.io", "applyset.kubernetes.io":
		return true
	}
	return managed.Under(path, "metadata") && slices.Contains([]string{
		"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance", "argocd.argoproj.io/installation-id",
		"app.kubernetes.io/instance", "app.kubernetes.io/managed-by", corev1.LabelMetadataName,
	}, key)
}
