package member

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/work/internal/api"
)

// These annotations hold the hash of the manifest that was last applied with IfNotDrifted. They are a stored format.
const (
	hashAnnotation = kubeFleetDomain + "spec-hash"
	// sharedHashPrefix is for a Work that allows co-ownership, which needs an annotation of its own.
	sharedHashPrefix = "upyet.dev/spec-hash-"
)

func (r *reconciler) sharedHashAnnotation() string {
	return fmt.Sprintf("%s%.8x", sharedHashPrefix, sha256.Sum256([]byte(r.work.Name)))
}

// annotateHash records in the body which manifest it is, if the Work will have to know.
func (r *reconciler) annotateHash(t *task, body *unstructured.Unstructured) {
	if r.work.Strategy.WhenToApply != api.IfNotDrifted {
		return
	}
	key := hashAnnotation
	if r.work.Strategy.AllowCoOwnership {
		key = r.sharedHashAnnotation()
	}
	_ = unstructured.SetNestedField(body.Object, manifestHash(t.source), "metadata", "annotations", key) // decode has checked the metadata.
}

// manifestHash returns the value that KubeFleet's agent does, so that each can take over from the other without overwriting a drift.
func manifestHash(manifest *unstructured.Unstructured) string {
	unreserved := func(pairs map[string]string) map[string]string {
		kept := map[string]string{}
		maps.Copy(kept, pairs)
		maps.DeleteFunc(kept, func(key, _ string) bool { return isReservedKey(key) })
		return kept
	}
	fields := manifest.DeepCopy().Object
	fields["metadata"] = map[string]any{
		"labels": unreserved(manifest.GetLabels()), "annotations": unreserved(manifest.GetAnnotations()),
		"finalizers": []string{}, "managedFields": []string{}, "ownerReferences": []string{},
	}
	delete(fields, "status")
	unstructured.RemoveNestedField(fields, "spec", "template", "metadata", "creationTimestamp")
	unstructured.RemoveNestedField(fields, "spec", "jobTemplate", "spec", "template", "metadata", "creationTimestamp")
	raw, _ := json.Marshal(fields) // It was decoded from JSON.
	return fmt.Sprintf("%x", sha256.Sum256(raw))
}

// lastApplied reports whether the manifest is the one that the object was last written from.
func (r *reconciler) lastApplied(t *task, live *unstructured.Unstructured) bool {
	hash, annotations := manifestHash(t.source), live.GetAnnotations()
	return t.uid == live.GetUID() || annotations[hashAnnotation] == hash || annotations[r.sharedHashAnnotation()] == hash
}

// driftOptions ignore what the hash does. Otherwise a manifest that changes only there would look like a drift, and never be applied.
func (r *reconciler) driftOptions() diff.Options {
	opts := diff.Options{IgnoreClusterLocal: true, IgnoreFinalizers: true, IgnoreKey: func(key string) bool { return isReservedKey(key) || isAgentKey(key) }}
	if r.work.Strategy.Comparison == api.FullComparison {
		opts.OwnManager = func(name string) bool { return name == kubeFleetManager || strings.HasPrefix(name, managerPrefix) }
	}
	return opts
}

// checkDrift returns why the Work's own object may not be written. unchanged means that the manifest's fields are known to be as they were applied.
func (r *reconciler) checkDrift(ctx context.Context, t *task, live *unstructured.Unstructured, unchanged bool) *applyError {
	if r.work.Strategy.WhenToApply != api.IfNotDrifted || !r.lastApplied(t, live) {
		return nil
	}
	drifts, failure := r.addedFields(live)
	if !unchanged {
		drifts, failure = differencesOf(diff.DryRun(ctx, r.Conn, t.collection(), r.manager, t.body(), live, r.driftOptions()))
	}
	if len(drifts) > 0 {
		failure = failed(api.FoundDrifts, drifted, drifts[0].Path+" has drifted on the member, and whenToApply is IfNotDrifted; undo what driftDetails lists, or change the manifest")
		failure.Drifts, t.driftedUID = drifts, live.GetUID()
	}
	return failure
}

// addedFields returns what others have added to the object, if the Work asks for a FullComparison.
func (r *reconciler) addedFields(live *unstructured.Unstructured) ([]api.Difference, *applyError) {
	if r.work.Strategy.Comparison != api.FullComparison {
		return nil, nil
	}
	return differencesOf(diff.SetByOthers(live, r.driftOptions()))
}

// markAppliedWithDrift is markApplied, with the drift that an apply does not undo.
func (r *reconciler) markAppliedWithDrift(t *task, live *unstructured.Unstructured) {
	t.markApplied()
	drifts, failure := r.addedFields(live)
	if failure != nil {
		t.Why.Warnings = []string{"its drift is not known: " + failure.Why.Message}
	}
	t.Drifts = drifts
}
