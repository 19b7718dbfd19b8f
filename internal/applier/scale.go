package applier

import (
	"fmt"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/wait"
)

// leaveScaled decides whether a count that was set through the scale subresource stays, and says so in a warning.
// An autoscaler's always stays, and so does one that may be an autoscaler's. Any other stays unless conflicts are forced, or a release puts it back.
func (w *writer) leaveScaled(c ssa.Conflict, live *unstructured.Unstructured) bool {
	scaler := "somebody"
	if c.Manager != "" {
		scaler = strconv.Quote(c.Manager)
	}
	left := fmt.Sprintf("%s is left as %s scaled it", c.Field, scaler)
	if count, found := replicasOf(live); found && c.Field == managed.Replicas().String() {
		left += fmt.Sprintf(", at %d", count)
	}
	autoscaled, err := managed.IsController(c.Manager), error(nil)
	if !autoscaled {
		autoscaled, err = w.hasAutoscaler(w.n.Ref)
	}
	switch {
	case autoscaled:
		w.scaleWarnings = append(w.scaleWarnings, left+"; it has an autoscaler, so remove the count from the file")
		return true
	case c.Manager == "" && !object.IsBuiltIn(w.n.Ref.Kind):
		return false // The 0 may be the default of its schema.
	case err != nil && !managed.IsManual(c.Manager):
		w.scaledByHand = fmt.Sprintf("the file's count is not live: %s, which may be an autoscaler's doing; the search for one failed: %v", left, err)
	case w.opts.ForceConflicts, w.release != nil:
		return false
	default:
		w.scaledByHand = fmt.Sprintf("the file's count is not live: %s; take it back with --force-conflicts", left)
	}
	w.scaleWarnings = append(w.scaleWarnings, w.scaledByHand)
	return true
}

// autoscaledCount returns the entry that records the old object's count, if an autoscaler may have set that. A new object keeps such a count.
func (w *writer) autoscaledCount() *metav1.ManagedFieldsEntry {
	scaler, scaled := managed.Scaler(w.before)
	if _, counted := replicasOf(w.before); !counted || !scaled {
		return nil
	}
	if managed.IsController(scaler.Manager) {
		return &scaler.ManagedFieldsEntry
	}
	if autoscaled, _ := w.hasAutoscaler(w.n.Ref); !autoscaled {
		return nil
	}
	entry := &metav1.ManagedFieldsEntry{
		Manager: kube.FieldManager + "-recreate", Operation: metav1.ManagedFieldsOperationUpdate, Subresource: "scale",
		APIVersion: w.before.GetAPIVersion(), FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{},
	}
	entry.FieldsV1.SetRawBytes([]byte(`{"f:spec":{"f:replicas":{}}}`))
	return entry
}

// newBody returns the manifest as it is sent, with any count that it keeps from the object that it replaces.
func (w *writer) newBody() *unstructured.Unstructured {
	body := w.n.body()
	if count, _ := replicasOf(w.before); w.keptCount != nil {
		_ = unstructured.SetNestedField(body.Object, count, "spec", "replicas") // A spec that is no map is for the server to refuse.
	}
	return body
}

// shareKeptCount records that a recreated object's count is the autoscaler's too, or the next apply would reset it.
func (w *writer) shareKeptCount(created *unstructured.Unstructured) error {
	patch := jsonpatch.Set(jsonpatch.OnUID(created.GetUID()), "/metadata/managedFields/-", w.keptCount)
	_, err := w.conn.JSONPatch(w.writeCtx, w.n.collection(), created.GetName(), patch.Bytes())
	return err
}

func replicasOf(obj *unstructured.Unstructured) (count int64, found bool) {
	if obj != nil {
		count, found, _ = unstructured.NestedInt64(obj.Object, "spec", "replicas")
	}
	return count, found
}

// hasAutoscaler looks for a HorizontalPodAutoscaler, and for a ScaledObject, which has none while KEDA has paused it.
func (r *run) hasAutoscaler(target object.Ref) (bool, error) {
	for _, kind := range object.AutoscalerKinds() {
		autoscalers, err := r.autoscalers.Do(kind.String()+"/"+target.Namespace, func() ([]*unstructured.Unstructured, error) {
			return r.listIfServed(apis.Kind{Group: kind.Group, Kind: kind.Kind}, target.Namespace)
		})
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(autoscalers, func(a *unstructured.Unstructured) bool { return object.Scales(a, target) }) {
			return true, nil
		}
	}
	return false, nil
}

// listIfServed retries briefly, unless RBAC forbids the list.
func (r *run) listIfServed(kind apis.Kind, namespace string) ([]*unstructured.Unstructured, error) {
	var forbidden bool
	return kube.RetryBriefly(r.writeCtx, func(error) bool { return forbidden }, func() (objects []*unstructured.Unstructured, err error) {
		objects, forbidden, err = r.listOnce(kind, namespace)
		return objects, err
	})
}

func (r *run) listOnce(kind apis.Kind, namespace string) (objects []*unstructured.Unstructured, forbidden bool, err error) {
	served := r.client.Check(r.writeCtx, kind)[0]
	switch served.State {
	case apis.Absent:
		return nil, false, nil
	case apis.Unknown:
		return nil, false, fmt.Errorf("discover %s: %s", kind, served.Message)
	}
	col := kube.Collection{Resource: served.Resource.GroupVersionResource(), Kind: served.Resource.Kind, Namespace: namespace}
	objects, _, err = r.conn.List(r.writeCtx, col, kube.Filter{})
	if err != nil {
		return nil, apierrors.IsForbidden(err), fmt.Errorf("list %s: %s", kind, kube.Describe(err))
	}
	return objects, false, nil
}

// withStrictScale keeps Options.Wait.Strict from passing an object whose replica count is not the manifest's.
func (r *run) withStrictScale(item wait.Item) wait.Item {
	if !r.opts.Wait.Strict || item.Skipped || item.State != health.Available && item.Reason != DryRun {
		return item
	}
	if n := r.writtenNode(item); n != nil && n.outcome.scaledByHand != "" {
		item.State, item.Reason, item.Message = health.Untrackable, ScaledByHand, n.outcome.scaledByHand
		item.Warnings = slices.DeleteFunc(slices.Clone(item.Warnings), func(warning string) bool { return warning == item.Message })
	}
	return item
}
