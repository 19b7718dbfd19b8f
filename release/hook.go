package release

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// A deletePolicy says when a hook's object is deleted.
type deletePolicy string

const (
	beforeCreation deletePolicy = "before-hook-creation"
	whenSucceeded  deletePolicy = "hook-succeeded"
	whenFailed     deletePolicy = "hook-failed"
)

// A hook is an object with Helm's hook annotations.
type hook struct {
	manifest.Object
	events   []wait.Hook
	weight   int
	policies []deletePolicy
}

// parseHook reports false if the object names an event that Helm does not know. Helm leaves such an object out.
func parseHook(obj manifest.Object) (hook, bool) {
	annotations := obj.GetAnnotations()
	h := hook{Object: obj, events: words[wait.Hook](annotations[object.HelmHookAnnotation]), policies: []deletePolicy{beforeCreation}}
	h.weight, _ = strconv.Atoi(annotations[object.HelmHookAnnotation+"-weight"]) // As in Helm, what is no number is 0.
	if policies, set := annotations[object.HelmHookAnnotation+"-delete-policy"]; set {
		h.policies = words[deletePolicy](policies)
	}
	known := []wait.Hook{
		wait.PreInstall, wait.PostInstall, wait.PreUpgrade, wait.PostUpgrade, wait.PreRollback, wait.PostRollback, wait.PreDelete, wait.PostDelete, wait.Test,
	}
	for i, event := range h.events {
		if event == "test-success" {
			h.events[i] = wait.Test
		}
		if !slices.Contains(known, h.events[i]) {
			return hook{}, false
		}
	}
	return h, true
}

func words[T ~string](list string) (found []T) {
	for word := range strings.SplitSeq(list, ",") {
		found = append(found, T(strings.ToLower(strings.TrimSpace(word))))
	}
	return found
}

// isTask reports whether the hook runs, and so is waited for. Any other is done once it exists.
func (h hook) isTask() bool {
	kind := h.GroupVersionKind().GroupKind().String()
	return kind == "Job.batch" || kind == "Pod"
}

// hooksOf returns the hooks of an event in Helm's order: by weight, then name, then kind.
func hooksOf(all []hook, event wait.Hook) []hook {
	hooks := slices.DeleteFunc(slices.Clone(all), func(h hook) bool { return !slices.Contains(h.events, event) })
	slices.SortStableFunc(hooks, func(a, b hook) int {
		return cmp.Or(cmp.Compare(a.weight, b.weight), strings.Compare(a.GetName(), b.GetName()), kindRank(a.GetKind())-kindRank(b.GetKind()), strings.Compare(a.GetKind(), b.GetKind()))
	})
	return hooks
}

// kindRank is a kind's place in the order in which Helm installs. Other kinds come last.
func kindRank(kind string) int {
	order := strings.Fields(`PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodDisruptionBudget ServiceAccount Secret ConfigMap
		StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding Service
		DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress
		APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration`)
	return slices.Index(append(order, kind), kind)
}
