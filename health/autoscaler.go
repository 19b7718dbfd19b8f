package health

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// v1ConditionsAnnotation is where autoscaling/v1, which has no field for them, keeps the conditions.
const v1ConditionsAnnotation = "autoscaling.alpha.kubernetes.io/conditions"

// autoscaler judges a HorizontalPodAutoscaler. It never returns Failed, as metrics arrive some time
// after the pods do.
func autoscaler(obj *unstructured.Unstructured, _ Env) Verdict {
	list, _ := field(obj.Object, "status", "conditions").([]any)
	if len(list) == 0 {
		_ = json.Unmarshal([]byte(obj.GetAnnotations()[v1ConditionsAnnotation]), &list)
	}
	switch able, active := conditionIn(obj, list, "AbleToScale"), conditionIn(obj, list, "ScalingActive"); {
	case able.stale || active.stale:
		return stale(obj.GetGeneration())
	case able.listed() && !able.isTrue():
		return notYet(Reason(able.reason).Or(NotReady), "%s", able)
	case !able.listed() || !active.listed():
		return notYet(NoStatus, "the autoscaler has not read any metrics yet")
	case active.isTrue():
		return available(ScalingActive, "scaling is active")
	case active.reason == string(ScalingDisabled):
		return available(ScalingDisabled, "scaling is off while its target has no replicas")
	default:
		return notYet(Reason(active.reason).Or(NotReady), "%s", active)
	}
}
