package wait

import (
	"errors"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// checkWrite reports false, with the entry's outcome, unless the object is still the version that the run wrote.
// If it is, the outcome holds only warnings.
func (w *waiter) checkWrite(e *entry, query watchcache.Query, obj *unstructured.Unstructured) (outcome, bool) {
	if e.write == nil || obj == e.written || e.write.Intact(obj, query.MetadataOnly) {
		return outcome{}, true
	}
	// Only now are the content of mere data, and the fields' managers, worth their size.
	query.MetadataOnly, query.ManagedFields = false, true
	answer := w.mirror.Read(e, query, 0)
	switch {
	case answer.Err != nil:
		return w.failedRead(e, answer), false
	case len(answer.Objects) == 0 || older(answer.Objects[0], obj):
		return notAsked(), false
	}

	result := e.write.Compare(answer.Objects[0])
	if result.Superseded == "" && result.ScaledToZero != "" {
		switch scaled, err := w.hasAutoscaler(e, obj); {
		case errors.Is(err, health.ErrPending):
			return notAsked(), false
		case scaled:
			result.Warnings = append(result.Warnings, result.ScaledToZero+", and it has an autoscaler")
		case err != nil:
			result.Superseded = result.ScaledToZero + ", and no autoscaler can be found: " + err.Error()
		default:
			result.Superseded = result.ScaledToZero + ", and it has no autoscaler"
		}
	}
	var o outcome
	for _, warning := range result.Warnings {
		o.Warnings = append(o.Warnings, health.OneLine(warning))
	}
	if result.Superseded != "" {
		o.State, o.Reason, o.Message = health.Failed, Superseded, health.OneLine(result.Superseded)
	}
	return o, result.Superseded == ""
}

func older(a, b *unstructured.Unstructured) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order < 0
}

func (w *waiter) hasAutoscaler(e *entry, obj *unstructured.Unstructured) (bool, error) {
	around := related{w: w, e: e}
	autoscalers, err := around.Find(health.Query{Kind: autoscalingv1.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler"), Namespace: obj.GetNamespace()})
	return slices.ContainsFunc(autoscalers, func(autoscaler *unstructured.Unstructured) bool {
		target, _, _ := unstructured.NestedStringMap(autoscaler.Object, "spec", "scaleTargetRef")
		return target["kind"] == obj.GetKind() && target["name"] == obj.GetName()
	}), err
}
