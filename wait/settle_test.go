package wait_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

func settling(d time.Duration) wait.Options { return wait.Options{Settle: health.Settle{Duration: d}} }

func isPods(r tc.Request) bool { return strings.HasSuffix(r.Path, "/pods") }

func TestACrashLoopWithNoReadinessProbeFails(t *testing.T) {
	for name, document := range map[string]string{
		"Deployment": tc.Deployment("web", "crash"), "StatefulSet": tc.StatefulSet("web", "oom:1s"), "DaemonSet": tc.DaemonSet("web", "crash"), "Pod": tc.Pod("web", "crash"),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			web := logging(tc.Unprobed(document), "no database")
			f.apply(web)
			opts := settling(time.Minute)
			opts.Grace = 3 * time.Second
			r := f.wait(opts, web)
			r.Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.CrashLoopBackOff, Says: "no database"})
			r.Never(health.Available)
		})
	}
}

func TestAFailingLivenessProbeIsACrashLoop(t *testing.T) {
	f := newFixture(t)
	web := strings.Replace(tc.Deployment("web", "unhealthy"), "readinessProbe: {", "livenessProbe: {periodSeconds: 1, failureThreshold: 2, ", 1)
	f.apply(web)
	opts := settling(time.Minute)
	opts.Grace = 3 * time.Second
	r := f.wait(opts, web)
	r.Ends(wait.ExitFailed, want{State: health.Failed, Says: "times for failing its liveness probe"}, want{State: health.Failed, Says: "Liveness probe failed"})
	r.Never(health.Available)
}

func TestWhatWouldHealIsNotFailed(t *testing.T) {
	f := newFixture(t)
	// The grace period ends in the middle of the second pull.
	web := tc.Deployment("web", "throttled:4s")
	f.apply(web)
	r := f.wait(wait.Options{Grace: 2 * time.Second}, web)
	r.Await(want{State: health.NotYet, Says: "429"})
	r.Ends(wait.ExitOK)

	web = tc.Deployment("always", "throttled")
	f.apply(web)
	f.wait(wait.Options{Grace: time.Second}, web).Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.ImagePullBackOff})
}

func TestSettlingIsExplainedOnceAndCostsNoSecondWait(t *testing.T) {
	f := newFixture(t)
	documents := []string{tc.Unprobed(tc.Deployment("a", "ready")), tc.Unprobed(tc.Deployment("b", "ready")), tc.Deployment("probed", "ready")}
	r := f.wait(settling(3*time.Second), documents...)
	f.apply(documents...)
	r.Await(want{State: health.NotYet, Reason: health.Settling, Says: "container app has no readiness probe"})
	var warnings []string
	for _, item := range r.Ends(wait.ExitOK).Items {
		warnings = append(warnings, item.Warnings...)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "a readiness probe on each container ends that wait") {
		t.Errorf("the warnings are %q", warnings)
	}

	// Of the three seconds, two are lost to the precision of the server's timestamps.
	again := f.wait(settling(time.Second), documents...)
	again.Ends(wait.ExitOK)
	again.Never(health.NotYet)
}

func TestTheTimeoutEndsASettleTimeWithAWarning(t *testing.T) {
	f := newFixture(t)
	web := tc.Deployment("web", "ready")
	f.applyAndWait(web)
	for _, opts := range []wait.Options{{Timeout: 2 * time.Second}, {Once: true}} {
		opts.Settle = health.Settle{Duration: time.Hour, AllPods: true}
		f.wait(opts, web).Ends(wait.ExitOK, want{State: health.Available, Reason: health.Settling, Says: "before its pods had been ready for the settle time of 1h"})
	}
}

func TestTheTimeoutDoesNotPassAFailingLivenessProbe(t *testing.T) {
	f := newFixture(t)
	web := strings.Replace(tc.Deployment("web", "unhealthy"), "readinessProbe: {", "livenessProbe: {periodSeconds: 1, failureThreshold: 1000, ", 1)
	f.apply(web)
	opts := settling(time.Hour)
	f.wait(opts, web).Await(want{State: health.NotYet, Reason: health.LivenessProbeFailed})
	opts.Timeout = 2 * time.Second
	f.wait(opts, web).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: health.LivenessProbeFailed, Says: "Liveness probe failed"})
}

func TestAServiceAndARouteNeedAPodThatStaysUp(t *testing.T) {
	f := newFixture(t)
	service, ingress := tc.Service("web", "selector: {app: web}", port80), f.ingress(tc.Paths("a.example.com", "/ web 80"))
	f.publish(ingress)
	crashing := f.wait(settling(time.Minute), service, ingress)
	f.apply(service, tc.Unprobed(tc.Deployment("web", "crash:2s")))
	crashing.Await(want{State: health.NotYet, Reason: health.CrashLoopBackOff, Says: "no pod of Service web has stayed up"})
	crashing.Never(health.Available)

	f.apply(tc.Unprobed(tc.Deployment("web", "ready")))
	f.wait(settling(3*time.Second), service, ingress, tc.Deployment("web", "ready")).Ends(wait.ExitOK)

	opts := settling(time.Hour)
	opts.Timeout = 2 * time.Second
	f.wait(opts, ingress).Ends(wait.ExitOK, want{State: health.Available, Reason: health.Settling, Says: "before its pods had been ready"})

	p := f.proxied()
	p.Set(tc.Status(http.StatusForbidden).When(isPods))
	f.wait(opts, service).Ends(wait.ExitOK, want{State: health.Available, Says: "the pods of Service web cannot be read"})
	p.Set(tc.Status(http.StatusInternalServerError).When(isPods))
	f.wait(opts, service).Ends(wait.ExitUnknown, want{State: health.Unknown, Says: "read the pods of Service web"})

	// Once the EndpointSlices have been unchanged for long enough, no pod is needed.
	opts = settling(time.Second)
	opts.Grace = time.Second
	f.wait(opts, service, ingress).Ends(wait.ExitOK)
}

func TestLookDistrustsAContainerBetweenTwoCrashes(t *testing.T) {
	f := newFixture(t)
	web := tc.Unprobed(tc.Deployment("web", "flaky:500ms"))
	f.apply(web)
	tc.Await(t, "a run that works", func() bool {
		report, err := f.look(wait.Options{Grace: time.Hour}, f.targets(web)...).Result()
		tc.Must(t, err)
		item := report.Items[0]
		return item.State == health.NotYet && len(item.Causes) > 0 && strings.Contains(item.Causes[0].Message, "it runs again")
	})
}

func TestPodsThatCannotBeRead(t *testing.T) {
	f := newFixture(t)
	web := tc.Deployment("web", "ready")
	f.applyAndWait(web)
	p := f.proxied()
	opts := wait.Options{Timeout: 2 * time.Second, Grace: time.Hour}
	p.Set(tc.Status(http.StatusInternalServerError).When(isPods))
	f.wait(opts, web).Ends(wait.ExitUnknown, want{State: health.Unknown, Says: "read its pods"})
	p.Set(tc.Status(http.StatusForbidden).When(isPods))
	f.wait(opts, web).Ends(wait.ExitOK, want{State: health.Available, Says: "its pods cannot be read"})
}
