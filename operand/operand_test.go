package operand_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/gate/gatetest"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/operand"
)

var shared = tc.Shared(tc.Options{})

type testEnv struct {
	*tc.Cluster
	t  *testing.T
	ns string
}

func newTestEnv(t *testing.T, documents ...string) testEnv {
	t.Parallel()
	env := testEnv{shared(t), t, shared(t).Namespace(t)}
	env.Apply(t, env.ns, documents...)
	return env
}

func (env testEnv) checker(cfg *rest.Config) operand.Checker {
	c, err := client.New(cfg, client.Options{})
	tc.Must(env.t, err)
	return operand.Checker{Reader: c, Grace: -1}
}

func (env testEnv) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: env.ns, Name: name}
}

// await waits for a valid condition whose status, reason and message, joined by spaces, start with want.
func (env testEnv) await(c operand.Checker, want string, operands ...client.Object) (report operand.Report) {
	env.t.Helper()
	tc.Eventually(env.t, func() error {
		report = c.Check(env.t.Context(), operands...)
		condition := report.Condition("Available", 1)
		if got := fmt.Sprint(condition.Status, " ", condition.Reason, " ", condition.Message); !strings.HasPrefix(got, want) {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		if strings.Contains(condition.Message, " --") {
			return fmt.Errorf("%q names a flag", condition.Message)
		}
		condition.LastTransitionTime = metav1.Now()
		return validation.ValidateCondition(condition, field.NewPath("condition")).ToAggregate()
	})
	return report
}

func TestTypedOperandsAreJudgedByTheirKinds(t *testing.T) {
	env := newTestEnv(t, tc.ConfigMap("settings"), tc.Deployment("web", "ready"), tc.Service("web", "selector: {app: web}", "ports: [{port: 80}]"),
		tc.Job("migrate", "fail", "backoffLimit: 0"), tc.Deployment("broken", "crash"), tc.Service("nowhere", "selector: {app: none}", "ports: [{port: 80}]"))
	c := env.checker(env.Config())
	settings, web := &corev1.ConfigMap{ObjectMeta: env.named("settings")}, &appsv1.Deployment{ObjectMeta: env.named("web")}

	env.await(c, "True OperandsAvailable", settings, web, &corev1.Service{ObjectMeta: env.named("web")})
	report := env.await(c, "True OperandsAvailable", settings)
	if report.RequeueAfter != 0 || web.Kind != "" || web.UID != "" {
		t.Errorf("got %+v, and the argument is now %+v", report, web)
	}
	env.await(c, "False BackoffLimitExceeded Job/migrate is Failed", web, &corev1.Secret{ObjectMeta: env.named("none")}, &batchv1.Job{ObjectMeta: env.named("migrate")})
	env.await(c, "False NotFound Secret/none is Missing", &corev1.Secret{ObjectMeta: env.named("none")})
	env.await(c, "False SelectorMatchesNothing Service/nowhere", &corev1.Service{ObjectMeta: env.named("nowhere")})
	report = env.await(c, "False CrashLoopBackOff Deployment/broken is Failed", settings, &appsv1.Deployment{ObjectMeta: env.named("broken")})
	if report.RequeueAfter <= 0 || !strings.Contains(report.Condition("Available", 1).Message, "(Pod/broken-") {
		t.Errorf("got %+v", report)
	}
}

func TestRightsInTheGuideAreEnough(t *testing.T) {
	env := newTestEnv(t, tc.Deployment("web", "ready"), tc.Service("web", "selector: {app: web}", "ports: [{port: 80}]"), tc.Job("migrate", "complete"))
	user := env.User(t, env.ns, tc.Rule("get", "deployments.apps"), tc.Rule("get", "jobs.batch"), tc.Rule("get", "services"),
		tc.Rule("get list", "pods"), tc.Rule("get list", "events"), tc.Rule("get list", "replicasets.apps"), tc.Rule("list", "endpointslices.discovery.k8s.io"))
	report := env.await(env.checker(user), "True",
		&appsv1.Deployment{ObjectMeta: env.named("web")}, &corev1.Service{ObjectMeta: env.named("web")}, &batchv1.Job{ObjectMeta: env.named("migrate")})
	if message := report.Condition("Available", 1).Message; message != "every operand is available" {
		t.Error(message)
	}
}

func TestPodWithoutAProbeHasToSettle(t *testing.T) {
	env := newTestEnv(t, tc.Unprobed(tc.Deployment("web", "ready")))
	c, web := env.checker(env.Config()), &appsv1.Deployment{ObjectMeta: env.named("web")}
	c.Settle = time.Hour
	env.await(c, "False Settling", web)
	c.Settle = -1
	env.await(c, "True", web)
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	env := newTestEnv(t, tc.Deployment("web", "ready"))
	proxy, web := env.Proxy(t), &appsv1.Deployment{ObjectMeta: env.named("web")}
	c := env.checker(proxy.Config())
	env.await(c, "True", web)

	proxy.Set(tc.Status(500).When(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/pods") }))
	env.await(c, "Unknown ServerError Deployment/web is Unknown: cannot read its Pod objects", web)
	proxy.Set(tc.Status(404))
	env.await(c, "Unknown ServerError", web)
	env.await(env.checker(env.User(t, env.ns)), "Unknown Forbidden", web)
	env.await(c, "Unknown MalformedObject *v1.Gateway is not in the scheme", &gatewayv1.Gateway{ObjectMeta: env.named("web")})
	env.await(c, "Unknown MalformedObject Deployment/ is Unknown: it has no name", &appsv1.Deployment{})
	env.await(c, "Unknown NoOperands")
	env.await(c, "Unknown MalformedObject Deployment/web is Unknown: it has no namespace", &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}})
	c = env.checker(env.User(t, env.ns, tc.Rule("get", "deployments.apps")))
	c.Settle = -1 // The Deployment's own status would be trusted at once.
	env.await(c, "Unknown Forbidden Deployment/web is Unknown: cannot read its pods", web)
}

func TestCustomOperands(t *testing.T) {
	env := newTestEnv(t)
	data, reporting := tc.NewCRD("Setting"), tc.NewCRD("Cache")
	reporting.Status = true
	operandOf := func(d tc.CRD) client.Object { return tc.Parse(t, tc.In(env.ns, d.Object("app"))) }
	c := env.checker(env.Config())
	env.await(c, "False KindNotServed", operandOf(data))
	for _, d := range []tc.CRD{data, reporting} {
		env.Install(t, d)
		env.Apply(t, env.ns, d.Object("app"))
	}
	env.await(c, "True", operandOf(data))
	env.await(c, "False NoStatus", operandOf(reporting))
	env.Patch(t, env.ns, reporting.Object("app"), "{status: {colour: red}}", "status")
	env.await(c, "Unknown NoSignal", operandOf(reporting))
	c.Rules = &health.Rules{}
	tc.Must(t, c.Rules.Add(health.Rule{APIVersion: reporting.Group + "/v1", Kind: reporting.Kind, Current: "status.colour == 'red'"}))
	env.await(c, "True", operandOf(reporting))

	// Discovery stands in for the CRD.
	user := env.User(t, env.ns, tc.Rule("get", data.Plural()+"."+data.Group))
	c = env.checker(user)
	env.await(c, "Unknown Forbidden Setting/app is Unknown: cannot read its CRD", operandOf(data))
	mgr, err := gate.NewManager(user, manager.Options{})
	tc.Must(t, err)
	kind := apis.Kind{Group: data.Group, Kind: data.Kind, Versions: []string{"v1"}}
	_, err = mgr.Await(t.Context(), kind)
	tc.Must(t, err)
	c.Gate = mgr
	env.await(c, "True OperandsAvailable every operand is available; Setting/app is Available: exists (", operandOf(data))

	fake := gatetest.New(t, nil)
	fake.Set(kind, gate.Usable)
	c.Gate = fake
	env.await(c, "False NoStatus", operandOf(data))
	fake.SetNoStatus(kind)
	env.await(c, "True", operandOf(data))
}

func TestConditionNamesTheWorstFew(t *testing.T) {
	var report operand.Report
	for i, state := range []health.State{health.Unknown, health.Available, health.NotYet, health.NotYet, health.NotYet, health.NotYet, health.Failed} {
		report.Items = append(report.Items, operand.Item{Kind: "Job", Name: fmt.Sprint(i), Verdict: health.Verdict{State: state, Reason: "not a reason", Message: "why"}})
	}
	got := report.Condition("Available", 7)
	want := metav1.Condition{
		Type: "Available", Status: metav1.ConditionFalse, ObservedGeneration: 7, Reason: "NotReady",
		Message: "Job/6 is Failed: why; Job/2 is NotYet: why; Job/3 is NotYet: why; Job/4 is NotYet: why; Job/5 is NotYet: why; and 1 more",
	}
	if got != want {
		t.Errorf("got %+v", got)
	}
}
