package apply_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// database returns a StatefulSet with a claim of that size.
func database(size string, spec ...string) string {
	claims := "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: " + size + "}}}}]"
	return tc.StatefulSet("db", "ready", append(spec, claims, "replicas: 1")...)
}

func TestImmutableChangeNamesTheFieldAndWhatRecreatingCosts(t *testing.T) {
	const deletesClaims = "persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}"
	for name, c := range map[string]struct{ first, second, begins, ends string }{
		"a Job": {
			tc.Job("a", "complete:1ms"), tc.Job("a", "complete:2ms"),
			`the file has another spec.template.spec.containers[name="app"].image, and spec.template cannot be changed;`, "--recreate job/a",
		},
		"a StatefulSet's claim": {
			database("1Gi"), database("2Gi", "minReadySeconds: 1"),
			"spec.volumeClaimTemplates", "--recreate statefulset/db, which keeps its pods",
		},
		"a StatefulSet that owns its claims": {
			database("1Gi", "serviceName: old", deletesClaims), database("1Gi", "serviceName: new", deletesClaims),
			"spec.serviceName cannot be changed;", "their data is lost, as whenDeleted is Delete",
		},
		"a claim": {
			tc.Claim("a", "storageClassName: old"), tc.Claim("a", "storageClassName: new"),
			"spec.storageClassName cannot be changed;", "but then the claim's data is lost, unless its volume's reclaim policy is Retain",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.apply(noWait, c.first).Ends(wait.ExitOK)
			message := s.run(c.second).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.ImmutableField}).Items[0].Message
			if !strings.Contains(message, c.begins) || !strings.HasSuffix(message, c.ends) || strings.Contains(message, "minReadySeconds") {
				t.Errorf("got %q, want %q … %q", message, c.begins, c.ends)
			}
		})
	}
}

func TestRecreateKeepsAStatefulSetsPods(t *testing.T) {
	s := newScenario(t)
	recreate, pod := apply.Options{Recreate: patterns(t, "sts/db")}, tc.Pod("db-1", "")
	s.run(database("1Gi")).Ends(wait.ExitOK)
	s.scale("kube-controller-manager", database("1Gi"), 2)
	s.run(database("1Gi")).Ends(wait.ExitOK, want{State: health.Available, Says: "2 of 2"})
	uid := s.live(pod).GetUID()

	s.apply(recreate, database("2Gi")).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Created, Says: "its pods are kept"})
	kept := s.live(pod)
	if owners := kept.GetOwnerReferences(); kept.GetUID() != uid || len(owners) != 1 || owners[0].UID != s.live(database("1Gi")).GetUID() {
		t.Errorf("the new StatefulSet has not adopted the old pod: %v", kept)
	}
}

func TestRecreateRunsAFailedJobAgain(t *testing.T) {
	s := newScenario(t)
	job := tc.Job("migrate", "fail", "backoffLimit: 0")
	s.run(job).Ends(wait.ExitFailed)
	uid := s.live(job).GetUID()
	s.run(job).Ends(wait.ExitFailed, want{State: health.Failed, Action: wait.Unchanged, Says: "to run it again, add --recreate job/migrate"})
	s.apply(apply.Options{Recreate: patterns(t, "job/migrate")}, job).Ends(wait.ExitFailed, want{State: health.Failed, Action: wait.Created, Says: "it has failed, so it is deleted"})
	if s.live(job).GetUID() == uid {
		t.Error("it is still the old Job")
	}
}

func TestImmutableFieldNeedsRecreate(t *testing.T) {
	s := newScenario(t)
	first, second := tc.Job("migrate", "complete:1ms"), tc.Job("migrate", "complete:2ms")
	recreate := apply.Options{Recreate: patterns(t, "job/migrate")}
	s.run(first).Ends(wait.ExitOK)
	uid := s.live(first).GetUID()

	s.apply(recreate, first).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Unchanged, Says: "not run again"})
	s.run(second).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.ImmutableField, Says: "spec.template cannot be changed; to delete the object and create it again, add --recreate job/migrate"})
	s.apply(recreate, tc.Job("migrate", "complete:2ms", "backoffLimit: -1")).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.Invalid})
	s.apply(apply.Options{Recreate: recreate.Recreate, DryRun: true}, second).Ends(wait.ExitOK, want{State: health.Untrackable, Action: wait.Created})
	if s.live(first).GetUID() != uid {
		t.Fatal("the Job was deleted for nothing")
	}

	s.apply(recreate, second).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Created, Says: "deleted and created again"})
	if s.live(first).GetUID() == uid {
		t.Error("it is still the old Job")
	}
}

func TestRecreateDeletesNothingWhoseReplacementIsRefused(t *testing.T) {
	s := newScenario(t)
	service := func(name, spec string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: " + name + "}, spec: {" + spec + "}}"
	}
	field := func(name, field string) any { return s.live(service(name, "")).Object["spec"].(map[string]any)[field] }
	recreate := apply.Options{Recreate: append(patterns(t, "svc"), patterns(t, "cm")...)}
	s.apply(apply.Options{Wait: wait.Options{Skip: patterns(t, "svc")}}, service("a", "ports: [{port: 80}]"), service("b", "ports: [{port: 80}]"), tc.ConfigMap("config")).
		Ends(wait.ExitOK)

	taken := service("a", fmt.Sprint("ports: [{port: 80}], clusterIP: ", field("b", "clusterIP")))
	s.apply(recreate, taken).Ends(wait.ExitFailed, want{State: health.Failed, Says: "it was not deleted"})
	// A value that says "immutable" is not the server's message.
	s.apply(recreate, strings.Replace(tc.ConfigMap("config"), "metadata: {", `metadata: {labels: {mode: "is immutable"}, `, 1)).
		Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.Invalid})
	if deletes := s.proxy.Requests(isDelete); len(deletes) > 0 {
		t.Fatalf("it deleted %v", deletes)
	}

	// What the old object holds is free for the new one.
	balancer := func(class, port string) string {
		return service("c", "type: LoadBalancer, loadBalancerClass: "+class+", ports: [{port: 80"+port+"}]")
	}
	recreate.Wait.Skip = patterns(t, "svc")
	s.apply(recreate, balancer("old", "")).Ends(wait.ExitOK)
	port := field("c", "ports").([]any)[0].(map[string]any)["nodePort"]
	s.apply(recreate, balancer("new", fmt.Sprint(", nodePort: ", port))).Ends(wait.ExitOK, want{State: health.Untrackable, Action: wait.Created})
}

func TestRecreateWaitsForTheOldServicesNodePort(t *testing.T) {
	s := newScenario(t)
	balancer := func(class string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, loadBalancerClass: " + class + ", ports: [{port: 80}]}}"
	}
	opts := apply.Options{Recreate: patterns(t, "svc"), Wait: wait.Options{Skip: patterns(t, "svc")}}
	s.apply(opts, balancer("old")).Ends(wait.ExitOK)

	notFreedYet := tc.Refusal(apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, "web",
		field.ErrorList{field.Invalid(field.NewPath("spec", "ports").Index(0).Child("nodePort"), 30000, "provided port is already allocated")}))
	s.proxy.Set(notFreedYet.Times(1).When(func(r tc.Request) bool {
		return r.Method == http.MethodPatch && len(s.proxy.Requests(isDelete)) > 0
	}))
	s.apply(opts, balancer("new")).Ends(wait.ExitOK, want{State: health.Untrackable, Action: wait.Created})
}

func TestRecreateWaitsForAFinalizer(t *testing.T) {
	s := newScenario(t)
	immutable := func(value string) string {
		return strings.Replace(tc.ConfigMap("a", "key: "+value), " data:", " immutable: true, data:", 1)
	}
	s.run(immutable("old")).Ends(wait.ExitOK)
	s.Patch(t, s.ns, immutable("old"), "metadata: {finalizers: [example.com/hold]}")
	r := s.apply(apply.Options{Recreate: patterns(t, "cm")}, immutable("new"))
	r.Await(want{State: health.Terminating, Says: "deleted by --recreate"})
	tc.Await(t, "a watch of the old object", func() bool {
		if strings.Contains(fmt.Sprint(r.Events()), "still being deleted") {
			t.Fatal("it polls")
		}
		requests := s.proxy.Requests(nil)
		deleted := slices.IndexFunc(requests, isDelete)
		return slices.ContainsFunc(requests[deleted:], tc.Request.Watch)
	})
	s.Patch(t, s.ns, immutable("old"), "metadata: {finalizers: null}")
	r.Ends(wait.ExitOK, want{State: health.Available, Action: wait.Created})
}

func TestRecreatedObjectGetsTheFilesReplicas(t *testing.T) {
	s := newScenario(t)
	s.run(tc.StatefulSet("db", "ready", "replicas: 2", "serviceName: old")).Ends(wait.ExitOK)
	db := tc.StatefulSet("db", "ready", "replicas: 2", "serviceName: new")
	s.Patch(t, s.ns, db, "spec: {replicas: 3}", "scale")
	s.apply(apply.Options{Recreate: patterns(t, "sts")}, db).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Created, Says: "2 of 2"})
}

func TestEveryImmutableFieldMessageIsRecognized(t *testing.T) {
	binding := func(role string) string {
		return "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: " + role + "}}"
	}
	immutable := func(value string) string {
		return strings.Replace(tc.ConfigMap("a", "key: "+value), " data:", " immutable: true, data:", 1)
	}
	for name, versions := range map[string][2]string{
		"a container":    {tc.Pod("a", "ready"), strings.Replace(tc.Pod("a", "ready"), "containers: [", "containers: [{name: b, image: ready}, ", 1)},
		"a pod's field":  {tc.Pod("a", "ready"), tc.Pod("a", "ready", "hostname: b")},
		"a role":         {binding("old"), binding("new")},
		"immutable data": {immutable("old"), immutable("new")},
		"a selector":     {tc.Deployment("a", "ready"), tc.Workload("Deployment", "a", tc.Template("b", "ready"))},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.run(versions[0]).Ends(wait.ExitOK)
			s.run(versions[1]).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.ImmutableField})
		})
	}
}
