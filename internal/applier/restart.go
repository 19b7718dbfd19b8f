package applier

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/phrase"
	"github.com/upyet/upyet/wait"
)

// maxWorkloads bounds the search for the users of a ConfigMap or a Secret, for each kind in each namespace.
const maxWorkloads = 500

// restartWarnings returns a warning for each ConfigMap and Secret whose data the run has changed, and whose pods it does not restart.
func (r *run) restartWarnings() map[object.Ref]string {
	byNamespace := map[string]map[object.Ref][]string{}
	for _, n := range r.nodes {
		if kind := n.Ref.Kind.String(); n.written.fired() && n.outcome.changesData && (kind == "ConfigMap" || kind == "Secret") {
			if byNamespace[n.Ref.Namespace] == nil {
				byNamespace[n.Ref.Namespace] = map[object.Ref][]string{}
			}
			byNamespace[n.Ref.Namespace][n.Ref] = nil
		}
	}
	warnings := map[object.Ref]string{}
	for namespace, users := range byNamespace {
		for _, workload := range r.workloadsIn(namespace) {
			for ref := range object.ConfigOf(workload) {
				if _, changed := users[ref]; changed && hasPods(workload) && !r.restarts(workload) {
					users[ref] = append(users[ref], workload.GetKind()+" "+workload.GetName())
				}
			}
		}
		for ref, names := range users {
			if len(names) > 0 {
				warnings[ref] = "the pods of " + phrase.List(names) + " do not restart for this change; " +
					"use kubectl rollout restart, or put a checksum of the data in the pod template"
			}
		}
	}
	return warnings
}

// workloadsIn lists the namespace's workloads. For a kind that it cannot list, it returns those of the input.
func (r *run) workloadsIn(namespace string) (workloads []*unstructured.Unstructured) {
	for _, kind := range workloadKinds() {
		gvk := appsv1.SchemeGroupVersion.WithKind(kind)
		listed, _, err := r.conn.ListSome(r.writeCtx, kube.Collection{Resource: kube.GuessResource(gvk), Kind: kind, Namespace: namespace}, kube.Filter{}, maxWorkloads)
		workloads = append(workloads, listed...)
		for i := 0; err != nil && i < len(r.nodes); i++ {
			if n := r.nodes[i]; n.Ref.Kind == gvk.GroupKind() && n.Ref.Namespace == namespace {
				workloads = append(workloads, n.body())
			}
		}
	}
	return workloads
}

func hasPods(workload *unstructured.Unstructured) bool {
	count, counted := replicasOf(workload)
	return count > 0 || !counted
}

// restarts reports whether the workload gets new pods: from this run, or from Reloader or Wave, which its annotations ask for.
func (r *run) restarts(workload *unstructured.Unstructured) bool {
	if n := r.nodes.of(r.plan.Find(object.RefTo(workload))); n != nil && (!n.written.fired() || n.outcome.action == wait.Created || n.outcome.restartsPods) {
		return true // That of a workload that was not written is unknown.
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(workload.GetAnnotations())), func(key string) bool {
		return strings.Contains(key, "reloader.stakater.com/") || strings.HasPrefix(key, "wave.pusher.com/")
	})
}
