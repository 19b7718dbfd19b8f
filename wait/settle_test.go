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
			s := newScene(t)
			web := logging(tc.Unprobed(document), "no database")
			s.put(web)
			opts := settling(time.Minute)
			opts.Grace = 3 * time.Second
			r := s.wait(opts, web)
			r.Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.CrashLoopBackOff, Says: "no database"})
			r.Never(health.Available)
		})
	}
}

func TestAFailingLivenessProbeIsACrashLoop(t *testing.T) {
	s := newScene(t)
	web := strings.Replace(tc.Deployment("web", "unhealthy"), "readinessProbe: {", "livenessProbe: {periodSeconds: 1, failureThreshold: 2, ", 1)
	s.put(web)
	opts := settling(time.Minute)
	opts.Grace = 3 * time.Second
	r := s.wait(opts, web)
	r.Ends(wait.ExitFailed, want{State: health.Failed, Says: "times for failing its liveness probe"}, want{State: health.Failed, Says: "Liveness probe failed"})
	r.Never(health.Available)
}

func TestWhatWouldHealIsNotFailed(t *testing.T) {
	s := newScene(t)
	// The grace period ends in the middle of the second pull.
	web := tc.Deployment("web", "throttled:4s")
	s.put(web)
	r := s.wait(wait.Options{Grace: 2 * time.Second}, web)
	r.Await(want{State: health.NotYet, Says: "429"})
	r.Ends(wait.ExitOK)

	web = tc.Deployment("always", "throttled")
	s.put(web)
	s.wait(wait.Options{Grace: time.Second}, web).Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.ImagePullBackOff})
}

func TestSettlingIsExplainedOnceAndCostsNoSecondWait(t *testing.T) {
	s := newScene(t)
	documents := []string{tc.Unprobed(tc.Deployment("a", "ready")), tc.Unprobed(tc.Deployment("b", "ready")), tc.Deployment("probed", "ready")}
	r := s.wait(settling(3*time.Second), documents...)
	s.put(documents...)
	r.Await(want{State: health.NotYet, Reason: health.Settling, Says: "container app has no readiness probe"})
	var warnings []string
	for _, item := range r.Ends(wait.ExitOK).Items {
		warnings = append(warnings, item.Warnings...)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "a readiness probe on each container ends that wait") {
		t.Errorf("the warnings are %q", warnings)
	}

	// Of the three seconds, two are lost to the precision of the server's timestamps.
	again := s.wait(settling(time.Second), documents...)
	again.Ends(wait.ExitOK)
	again.Never(health.NotYet)
}

func TestTheTimeoutEndsASettleTimeWithAWarning(t *testing.T) {
	s := newScene(t)
	web := tc.Deployment("web", "ready")
	s.settle(web)
	for _, opts := range []wait.Options{{Timeout: 2 * time.Second}, {Once: true}} {
		opts.Settle = health.Settle{Duration: time.Hour, AllPods: true}
		s.wait(opts, web).Ends(wait.ExitOK, want{State: health.Available, Reason: health.Settling, Says: "before its pods had been ready for the settle time of 1h"})
	}
}

func TestTheTimeoutDoesNotPassAFailingLivenessProbe(t *testing.T) {
	s := newScene(t)
	web := strings.Replace(tc.Deployment("web", "unhealthy"), "readinessProbe: {", "livenessProbe: {periodSeconds: 1, failureThreshold: 1000, ", 1)
	s.put(web)
	opts := settling(time.Hour)
	s.wait(opts, web).Await(want{State: health.NotYet, Reason: health.LivenessProbeFailed})
	opts.Timeout = 2 * time.Second
	s.wait(opts, web).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: health.LivenessProbeFailed, Says: "Liveness probe failed"})
}

func TestAServiceAndARouteNeedAPodThatStaysUp(t *testing.T) {
	s := newScene(t)
	service, ingress := tc.Service("web", "selector: {app: web}", port80), s.ingress(tc.Paths("a.example.com", "/ web 80"))
	s.publish(ingress)
	crashing := s.wait(settling(time.Minute), service, ingress)
	s.put(service, tc.Unprobed(tc.Deployment("web", "crash:2s")))
	crashing.Await(want{State: health.NotYet, Reason: health.CrashLoopBackOff, Says: "no pod of Service web has stayed up"})
	crashing.Never(health.Available)

	s.put(tc.Unprobed(tc.Deployment("web", "ready")))
	s.wait(settling(3*time.Second), service, ingress, tc.Deployment("web", "ready")).Ends(wait.ExitOK)

	opts := settling(time.Hour)
	opts.Timeout = 2 * time.Second
	s.wait(opts, ingress).Ends(wait.ExitOK, want{State: health.Available, Reason: health.Settling, Says: "before its pods had been ready"})

	p := s.proxied()
	p.Set(tc.Status(http.StatusForbidden).When(isPods))
	s.wait(opts, service).Ends(wait.ExitOK, want{State: health.Available, Says: "the pods of Service web cannot be read"})
	p.Set(tc.Status(http.StatusInternalServerError).When(isPods))
	s.wait(opts, service).Ends(wait.ExitUnknown, want{State: health.Unknown, Says: "read the pods of Service web"})

	// Once the EndpointSlices have stood still for long enough, no pod is needed.
	opts = settling(time.Second)
	opts.Grace = time.Second
	s.wait(opts, service, ingress).Ends(wait.ExitOK)
}

func TestOneLookDistrustsAContainerBetweenTwoCrashes(t *testing.T) {
	s := newScene(t)
	web := tc.Unprobed(tc.Deployment("web", "flaky:500ms"))
	s.put(web)
	tc.Await(t, "a run that works", func() bool {
		report, err := s.look(wait.Options{Grace: time.Hour}, s.targets(web)...).Result()
		tc.Must(t, err)
		item := report.Items[0]
		return item.State == health.NotYet && len(item.Causes) > 0 && strings.Contains(item.Causes[0].Message, "it runs again")
	})
}

func TestPodsThatCannotBeRead(t *testing.T) {
	s := newScene(t)
	web := tc.Deployment("web", "ready")
	s.settle(web)
	p := s.proxied()
	opts := wait.Options{Timeout: 2 * time.Second, Grace: time.Hour}
	p.Set(tc.Status(http.StatusInternalServerError).When(isPods))
	s.wait(opts, web).Ends(wait.ExitUnknown, want{State: health.Unknown, Says: "read its pods"})
	p.Set(tc.Status(http.StatusForbidden).When(isPods))
	s.wait(opts, web).Ends(wait.ExitOK, want{State: health.Available, Says: "its pods cannot be read"})
}
