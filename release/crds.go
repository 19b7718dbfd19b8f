package release

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// crdDigest changes with the manifest, and with the live object's spec.
func crdDigest(manifest, live *unstructured.Unstructured) record.Digest {
	raw, _ := json.Marshal(manifest.Object) // It was decoded from JSON.
	return record.NewDigest(sha256.Sum256(fmt.Append(raw, live.GetUID(), live.GetGeneration())))
}

// crdsToSend returns the chart's CRDs that have to be sent, and notes an item for each of the others. CRDs are large, so it reads only their metadata.
func (d *deploy) crdsToSend() (send []manifest.Object) {
	ctx, cancel := d.timeLeft(0)
	defer cancel()
	inTemplates := map[object.Ref]bool{}
	for _, obj := range d.in.objects {
		inTemplates[object.RefTo(obj.Unstructured)] = true
	}
	objects := slices.DeleteFunc(slices.Clone(d.in.crds), func(obj manifest.Object) bool { return inTemplates[object.RefTo(obj.Unstructured)] })
	items := make([]wait.Item, len(objects))
	var group sync.WaitGroup
	for i, obj := range objects {
		gvk := obj.GroupVersionKind()
		if !crd.Is(gvk.GroupKind()) {
			continue
		}
		group.Go(func() {
			col := kube.Collection{Resource: kube.GuessResource(gvk.GroupKind().WithVersion("v1")), Kind: gvk.Kind, MetadataOnly: true}
			live, _ := retried(ctx, func() (*unstructured.Unstructured, error) { return d.conn.Find(ctx, col, obj.GetName()) }) // The write reports a failure.
			item := wait.Item{Cluster: d.opts.Apply.Wait.Cluster, APIVersion: obj.GetAPIVersion(), Kind: gvk.Kind, Name: obj.GetName(), Action: wait.Unchanged}
			item.Verdict = exists()
			switch {
			case live == nil || live.GetDeletionTimestamp() != nil:
			case d.isOthers(live):
				item.Warnings = []string{"it belongs to " + d.otherRelease(ctx, live) + ", so it is left as it is"}
				items[i] = item
			case d.found.CRDs[obj.GetName()] == crdDigest(obj.Unstructured, live):
				items[i] = item
			}
		})
	}
	group.Wait()
	for i, item := range items {
		// An earlier revision may have had it among its templates.
		delete(d.index.Objects, object.RefTo(objects[i].Unstructured))
		if item.Name == "" {
			send = append(send, objects[i])
		} else {
			d.crds = append(d.crds, item)
		}
	}
	return send
}

// isOthers reports whether another release has marked the object.
func (s *session) isOthers(live *unstructured.Unstructured) bool {
	set, helm := live.GetLabels()[object.ApplySetLabel], object.HelmRelease(live)
	return set != "" && set != s.name.ID() || set == "" && helm != "" && helm != s.name.String()
}

// applyCRDs reports whether all of the chart's CRDs are established.
func (d *deploy) applyCRDs() bool {
	send := d.crdsToSend()
	if len(send) == 0 {
		return true
	}
	opts := d.sideOptions()
	opts.ForceConflicts = d.opts.Apply.ForceConflicts
	result, err := applier.Run(d.ctx, d.conn.Config(), send, opts, &applier.Release{Inherits: d.inherits()})
	d.failInput(result.Report, err)
	d.crds = append(d.crds, result.Report.Items...)
	digests := map[string]record.Digest{}
	for _, obj := range d.in.crds {
		if digest := d.found.CRDs[obj.GetName()]; digest != "" {
			digests[obj.GetName()] = digest
		}
	}
	for i, obj := range result.Objects {
		if obj.Stored != nil && result.Report.Items[i].State == health.Available && crd.Is(obj.Ref.Kind) {
			digests[obj.Ref.Name] = crdDigest(obj.Manifest, obj.Stored)
		}
	}
	d.index.CRDs = digests
	return result.Report.ExitCode == wait.ExitOK
}
