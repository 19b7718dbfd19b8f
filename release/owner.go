package release

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/prune"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/release/internal/record"
)

// Claims lets an object be deleted only if it has both the recorded UID and the release's label. With
// no UID recorded, it must have upyet's field manager too. Any other is left exactly as it is.
func (p *pruning) Claims(e inventory.Entry, live *unstructured.Unstructured) prune.Claims {
	o, labeled := p.recorded[e.Ref], live.GetLabels()[object.ApplySetLabel] == p.name.ID()
	switch {
	case p.unrecorded:
		return prune.Claims{Ours: true}
	case p.desired.Has(live.GetUID()):
	case p.belongsToAnother(o, live) && (e.UID != "" || !o.TakenIn):
		p.release(e.Ref, "another release has it now")
	case e.UID == "" && p.isLabeled(live), e.UID == live.GetUID() && (labeled || o.Unlabeled):
		return prune.Claims{Ours: true}
	case e.UID == live.GetUID():
		p.release(e.Ref, "somebody has removed the release's label from it")
	case e.UID != "":
		p.release(e.Ref, "it is another object than the one that the release wrote")
	}
	return prune.Claims{Others: true}
}

// release notes why an object leaves the record and stays.
func (p *pruning) release(ref object.Ref, why string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.released[ref] = why
}

// Neighbors returns none: keep asks about other releases, as it may not be able to read their records.
func (p *pruning) Neighbors(context.Context, object.Ref) ([]inventory.Store, error) { return nil, nil }

// wasOnlyTakenIn reports whether the object is another's in all but a revision that is being undone, or that has never worked.
func (p *pruning) wasOnlyTakenIn(o record.Object) bool {
	return o.TakenIn && (!o.Confirmed || p.rollbackTo > 0 && o.Added > p.rollbackTo)
}

// Orphan removes the release's label, and puts an object that was only taken in back as it was.
func (p *pruning) Orphan(ctx context.Context, col kube.Collection, live *unstructured.Unstructured) error {
	if p.unrecorded {
		return nil
	}
	if o := p.recorded[object.RefTo(live)]; p.wasOnlyTakenIn(o) {
		restored, err := p.restore(ctx, col, o)
		if err != nil || restored {
			return err
		}
		p.release(o.Ref(), "it was only taken in, so it is released; it has the release's content, as it was recreated, or as it cannot be changed back")
		if p.rollbackTo > 0 {
			p.mu.Lock()
			p.unrestored.Insert(o.Ref())
			p.mu.Unlock()
		}
	}
	if live.GetLabels()[object.ApplySetLabel] == "" {
		return nil // It is still as Helm has left it.
	}
	patch := jsonpatch.Remove(jsonpatch.AtVersion(live.GetResourceVersion()), "/metadata/labels/"+jsonpatch.Escape(object.ApplySetLabel))
	_, err := p.conn.JSONPatch(ctx, col, live.GetName(), patch.Bytes())
	return err
}

// restore reports false if the history no longer has the object as it was, or if the server refuses that.
func (p *pruning) restore(ctx context.Context, col kube.Collection, o record.Object) (bool, error) {
	revision := p.index.Last(func(r record.Revision) bool { return r.Number == o.Added && r.TakenIn.Digest != "" })
	if revision == nil {
		return false, nil
	}
	before, err := p.takenIn(ctx, revision.TakenIn, o.Ref())
	if before == nil {
		return false, err
	}
	col.MetadataOnly, col.Resource.Version = false, before.GroupVersionKind().Version
	live, err := p.conn.Get(ctx, col, o.Name)
	if err != nil || live.GetUID() != before.GetUID() {
		return false, err
	}
	patch, owners := restoringPatch(live, before), before.GetManagedFields()
	if len(owners) > 0 {
		patch = jsonpatch.Set(patch, "/metadata/managedFields", owners)
	}
	written, err := p.conn.Update(ctx, col, o.Name, patch.Bytes(), kube.WriteOptions{Manager: p.opts.Apply.FieldManager})
	if err != nil {
		if class := ssa.Explain(err).Class; class == ssa.Invalid || class == ssa.Immutable || class == ssa.Denied {
			return false, nil
		}
		return false, err
	}
	// The fields that the update has changed are upyet's now. The object is released even if this fails.
	if len(owners) > 0 {
		_, _ = p.conn.JSONPatch(ctx, col, o.Name, jsonpatch.Set(jsonpatch.OnUID(written.Object.GetUID()), "/metadata/managedFields", owners).Bytes())
	}
	return true, nil
}

// takenIn returns an object of the blob, which it reads only once, or nil.
func (p *pruning) takenIn(ctx context.Context, blob record.Blob, ref object.Ref) (*unstructured.Unstructured, error) {
	objects, err := p.blobs.get(blob.Digest, func() (map[object.Ref]*unstructured.Unstructured, error) {
		stored, err := p.store.Get(ctx, blob)
		objects := map[object.Ref]*unstructured.Unstructured{}
		for _, obj := range stored {
			objects[object.RefTo(obj)] = obj
		}
		if errors.Is(err, record.ErrDamaged) {
			err = nil
		}
		return objects, err
	})
	return objects[ref], err
}

// restoringPatch gives live the content, the labels and the annotations that it had before.
func restoringPatch(live, before *unstructured.Unstructured) jsonpatch.Patch {
	patch := jsonpatch.AtVersion(live.GetResourceVersion())
	patch = jsonpatch.Set(jsonpatch.Set(patch, "/metadata/labels", before.GetLabels()), "/metadata/annotations", before.GetAnnotations())
	fields := maps.Clone(live.Object)
	maps.Copy(fields, before.Object)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch was, had := before.Object[name]; {
		case name == "metadata", name == "status", reflect.DeepEqual(was, live.Object[name]):
		case had:
			patch = jsonpatch.Set(patch, "/"+jsonpatch.Escape(name), was)
		default:
			patch = jsonpatch.Remove(patch, "/"+jsonpatch.Escape(name))
		}
	}
	return patch
}
