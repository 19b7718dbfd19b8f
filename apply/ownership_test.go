package apply_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// scale sets a count through the scale subresource, as the given field manager.
func (s *scenario) scale(manager, document string, count int) {
	s.t.Helper()
	obj := tc.Parse(s.t, document)
	_, err := s.Resource(obj.GroupVersionKind(), s.ns).Patch(s.t.Context(), obj.GetName(), types.MergePatchType,
		fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, count), metav1.PatchOptions{FieldManager: manager}, "scale")
	tc.Must(s.t, err)
}

func (s *scenario) hasReplicas(document string, want int64) {
	s.t.Helper()
	if got, _, _ := unstructured.NestedInt64(s.live(document).Object, "spec", "replicas"); got != want {
		s.t.Errorf("%d replicas, want %d", got, want)
	}
}

func TestAdviceOnAConflictFitsItsCause(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*scenario)
		says   string
	}{
		"rollout undo": {func(s *scenario) { s.kubectl("", "rollout undo deploy/web") }, "somebody changed that by hand: put the file's value back with --force-conflicts"},
		"set image":    {func(s *scenario) { s.kubectl("", "set image deploy/web app=ready:3") }, "by hand"},
		"a tool":       {func(s *scenario) { s.update("helm", tc.Deployment("web", ""), "spec: {minReadySeconds: 2}") }, "another deploy tool"},
		"a controller": {func(s *scenario) { s.update("shop-operator", tc.Deployment("web", ""), "spec: {minReadySeconds: 2}") }, "leave it out of the file"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			web := func(image string) string { return tc.Deployment("web", image, "replicas: 0, minReadySeconds: 1") }
			s.run(web("ready:1")).Ends(wait.ExitOK)
			s.run(web("ready:2")).Ends(wait.ExitOK)
			c.change(s)
			s.run(web("ready:2")).Ends(wait.ExitFailed, rejected("web", apply.Conflict, c.says))
		})
	}
}

func TestScaledCount(t *testing.T) {
	const autoscaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, " +
		"spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}"
	for name, c := range map[string]struct {
		manager      string
		count        int64
		hasHPA       bool
		mayNotList   bool
		says         string
		forcedGets   int64
		strictPasses bool
	}{
		"by the HPA controller":  {manager: "kube-controller-manager", count: 3, says: "it has an autoscaler", forcedGets: 3, strictPasses: true},
		"to 0 by KEDA":           {manager: "keda", hasHPA: true, says: "it has an autoscaler", strictPasses: true},
		"by hand":                {manager: "kubectl", count: 3, says: `the file's count is not live: .spec.replicas is left as "kubectl" scaled it, at 3`, forcedGets: 1},
		"to 0 by hand":           {manager: "kubectl", says: "the file's count is not live", forcedGets: 1},
		"to 0 by who knows whom": {manager: "keda", mayNotList: true, says: "may be an autoscaler's doing"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			web := func(image string) string { return tc.Deployment("web", image, "replicas: 1") }
			s.apply(noWait, web("ready:1")).Ends(wait.ExitOK)
			s.scale(c.manager, web(""), int(c.count))
			if c.hasHPA {
				s.Apply(t, s.ns, autoscaler)
			}
			if c.mayNotList {
				s.cfg = s.User(t, s.ns, tc.Rule("get list watch patch", "deployments.apps"))
			}
			s.run(web("ready:2")).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Configured, Says: c.says})
			s.hasReplicas(web(""), c.count)

			if strict := s.apply(apply.Options{Wait: wait.Options{Strict: true}}, web("ready:2")); c.strictPasses {
				strict.Ends(wait.ExitOK)
			} else {
				strict.Ends(wait.ExitUnknown, want{State: health.Untrackable, Reason: apply.ScaledByHand, Action: wait.Unchanged, Says: c.says})
			}

			s.update("kubectl-edit", web(""), "spec: {template: {spec: {containers: [{name: app, image: edited}]}}}")
			s.apply(apply.Options{ForceConflicts: true, NoWait: true}, web("ready:2")).Ends(wait.ExitOK, want{State: health.Untrackable, Action: wait.Configured})
			s.hasReplicas(web(""), c.forcedGets)
		})
	}
}

func TestEditedCountIsAConflict(t *testing.T) {
	s := newScenario(t)
	web := tc.Deployment("web", "ready", "replicas: 0")
	s.run(web).Ends(wait.ExitOK)
	s.update("kubectl-edit", web, "spec: {replicas: 1}")
	s.run(web).Ends(wait.ExitFailed, rejected("web", apply.Conflict, "by hand"))
}

func TestFieldManagerOwnsTheFieldsAndIsWatchedFor(t *testing.T) {
	s := newScenario(t)
	s.apply(apply.Options{FieldManager: "ci"}, tc.ConfigMap("a", "key: ours")).Ends(wait.ExitOK)
	s.run(tc.ConfigMap("a", "key: other")).Ends(wait.ExitFailed, rejected("a", apply.Conflict, `"ci" manages .data.key`))

	r := s.apply(apply.Options{FieldManager: "ci"}, tc.ConfigMap("a", "key: ours"), tc.Pod("slow", "never-ready"))
	r.Await(want{Name: "a", State: health.Available})
	s.update("kubectl-edit", tc.ConfigMap("a"), "data: {key: edited}")
	r.Ends(wait.ExitFailed, want{Name: "a", State: health.Failed, Reason: wait.Superseded})

	if _, err := s.apply(apply.Options{FieldManager: "a\nb"}, tc.ConfigMap("a")).Result(); err == nil || !strings.Contains(err.Error(), "field manager") {
		t.Errorf("got %v for an invalid name", err)
	}
}
