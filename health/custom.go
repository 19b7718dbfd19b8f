package health

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// custom judges a kind that has no rule of its own.
func custom(obj *unstructured.Unstructured, env Env) Verdict {
	status := obj.Object["status"]
	fields, isMap := status.(map[string]any)
	empty := status == nil || isMap && len(fields) == 0
	switch {
	case empty && env.NoStatusSubresource:
		return exists()
	case empty:
		return notYet(NoStatus, "no controller has reported a status; if none will, leave it out with --skip")
	case conditionOf(obj, "Ready").listed():
		return follow(obj, "Ready")
	}
	return verdict(Untrackable, NoSignal, "its status has no Ready condition").warn("it exists, but upyet cannot tell whether it works")
}
