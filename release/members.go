package release

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/oncemap"
	"github.com/upyet/upyet/release/internal/record"
)

var namespaceKind = schema.GroupKind{Kind: "Namespace"}

func memberLabels(name record.Name) map[string]string {
	return map[string]string{object.ApplySetLabel: name.ID()}
}

// members answers whose an object is, by the record as a deploy found it.
type members struct {
	*session
	in       input
	recorded map[object.Ref]record.Object
	// lastManager is the field manager of the last deploy.
	lastManager string
	// setNames caches what the ID of an ApplySet stands for.
	setNames oncemap.Map[string, string]
}

// inherits returns the field managers of those who may have deployed the release before.
func (m *members) inherits() []string { return []string{"helm", kube.FieldManager, m.lastManager} }

func (s *session) newMembers(in input) *members {
	return &members{session: s, in: in, recorded: maps.Clone(s.index.Objects), lastManager: s.index.FieldManager}
}

func (m *members) leaving(desired sets.Set[object.Ref]) (refs []object.Ref) {
	for _, o := range (record.Index{Objects: m.recorded}).Sorted() {
		if !desired.Has(o.Ref()) && m.mayPrune(o) {
			refs = append(refs, o.Ref())
		}
	}
	return refs
}

// mayPrune reports whether this run would do anything about an object that has left the input.
func (s *session) mayPrune(o record.Object) bool {
	return s.opts.Prune != PruneNone && (!o.Kept || s.opts.DeleteData)
}

// isLabeled reports whether the object says that this release has written it. An operator may copy the label, but not the field manager.
func (s *session) isLabeled(live *unstructured.Unstructured) bool {
	return live.GetLabels()[object.ApplySetLabel] == s.name.ID() && (ssa.Manages(s.opts.Apply.FieldManager, live) || ssa.Manages(kube.FieldManager, live))
}

// isMember reports whether the object is one that the record names. The entry may be zero.
func (s *session) isMember(o record.Object, live *unstructured.Unstructured) bool {
	if s.belongsToAnother(o, live) {
		return false
	}
	// The release's own namespace is created before there is a record.
	ownNamespace := object.RefTo(live) == object.Ref{Kind: namespaceKind, Name: s.name.Namespace}
	return o.UID == live.GetUID() || (o.Name != "" || ownNamespace) && s.isLabeled(live)
}

// belongsToAnother reports whether the object has another ApplySet's label, or marks of Helm's that it did not have when this release wrote it.
func (s *session) belongsToAnother(o record.Object, live *unstructured.Unstructured) bool {
	set, helm := live.GetLabels()[object.ApplySetLabel], object.HelmRelease(live)
	return set != "" && set != s.name.ID() || helm != "" && (helm != o.Helm || set == "" && !o.Unlabeled)
}

// otherRelease names the release that the object belongs to.
func (m *members) otherRelease(ctx context.Context, live *unstructured.Unstructured) string {
	id := live.GetLabels()[object.ApplySetLabel]
	if id == "" || id == m.name.ID() {
		return "the Helm release " + object.HelmRelease(live)
	}
	name, _ := m.setNames.Do(id, func() (string, error) { return m.nameOfSet(ctx, id, live.GetNamespace()), nil })
	return name
}

// nameOfSet looks for an ApplySet's parent wherever the user may.
func (s *session) nameOfSet(ctx context.Context, id, near string) string {
	for _, namespace := range slices.Compact([]string{"", near, s.name.Namespace}) {
		col := record.Secrets(namespace)
		col.MetadataOnly = true
		parents, _, _ := s.conn.ListSome(ctx, col, kube.Filter{Labels: kube.Labels(labels.SelectorFromValidatedSet(labels.Set{record.IDLabel: id}))}, 1)
		if len(parents) > 0 {
			return nameOfParent(parents[0])
		}
	}
	return "another release or ApplySet, " + id
}

func nameOfParent(parent *unstructured.Unstructured) string {
	if name := parent.GetLabels()[record.NameLabel]; name != "" {
		return "the release " + parent.GetNamespace() + "/" + name
	}
	return fmt.Sprintf("the ApplySet of %s, which %s manages", object.RefTo(parent), parent.GetAnnotations()[record.ToolingAnnotation])
}

func (m *members) admit(ctx context.Context, live *unstructured.Unstructured) (warning string, err error) {
	o := m.recorded[object.RefTo(live)]
	switch {
	case m.belongsToAnother(o, live) && !m.opts.Adopt:
		return "", fmt.Errorf("it belongs to %s; remove it from one of the two, or take it over with --adopt", m.otherRelease(ctx, live))
	case m.belongsToAnother(o, live):
		return "it is adopted from " + m.otherRelease(ctx, live), nil
	case !m.isMember(o, live):
		return "it exists and belongs to no release, so it is taken in", nil
	}
	return "", nil
}

// manifestDigest also covers the options that decide what a write of the manifest does.
func (m *members) manifestDigest(manifest *unstructured.Unstructured) record.Digest {
	hash := m.in.hashes[manifest]
	return record.NewDigest(sha256.Sum256(fmt.Append(hash[:], m.opts.Apply.FieldManager, m.opts.Apply.IgnoreFields)))
}

func storedDigest(obj *unstructured.Unstructured) record.Digest {
	return record.NewDigest(diff.Digest(obj))
}

func (m *members) match(ref object.Ref, manifest, live *unstructured.Unstructured) applier.Match {
	switch o := m.recorded[ref]; {
	case o.Manifest != m.manifestDigest(manifest):
		return applier.OtherManifest
	case live == nil || o.UID != live.GetUID() || o.Stored != storedDigest(live):
		return applier.SameManifest
	}
	return applier.SameObject
}
