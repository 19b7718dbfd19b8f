package node

import (
	"testing"
	"time"
)

func TestEvents(t *testing.T) {
	for _, c := range []struct {
		name, spec string
		prepare    func(*testPod)
		seconds    time.Duration
		want       string
	}{
		{"a healthy pod has none", withInit("busybox") + app("slow", probed), nil, 999, ""},
		{"readiness keeps failing", app("never-ready", probed), nil, 10, `
			0 Warning Unhealthy x1 spec.containers{app}: Readiness probe failed: dial tcp 198.18.0.1:80: connect: connection refused
			10 Warning Unhealthy x2 spec.containers{app}: Readiness probe failed: dial tcp 198.18.0.1:80: connect: connection refused`},
		{"liveness counts on across runs", app("unhealthy", liveProbe), nil, 17, `
			4 Warning Unhealthy x1 spec.containers{app}: Liveness probe failed: HTTP probe failed with statuscode: 503
			7 Warning Unhealthy x2 spec.containers{app}: Liveness probe failed: HTTP probe failed with statuscode: 503
			10 Warning Unhealthy x3 spec.containers{app}: Liveness probe failed: HTTP probe failed with statuscode: 503
			10 Normal Killing x1 spec.containers{app}: Container app failed liveness probe, will be restarted
			17 Warning Unhealthy x4 spec.containers{app}: Liveness probe failed: HTTP probe failed with statuscode: 503`},
		{"a late node dates them inside the run", noRestart + app("unhealthy", startupProbe), func(p *testPod) { p.late = time.Minute }, 999, `
			0 Warning Unhealthy x1 spec.containers{app}: Startup probe failed: HTTP probe failed with statuscode: 503
			6 Warning Unhealthy x2 spec.containers{app}: Startup probe failed: HTTP probe failed with statuscode: 503
			6 Normal Killing x1 spec.containers{app}: Container app failed startup probe`},
		{"an init container's back-off", withInit("crash") + app("nginx"), nil, 5, `
			2 Warning BackOff x1 spec.initContainers{migrate}: Back-off restarting failed container migrate in pod web_shop(1)`},
		{"a failed hook", app("bad-hook"), nil, 0, `
			0 Warning FailedPostStartHook x1 spec.containers{app}: PostStartHook failed
			0 Normal Killing x1 spec.containers{app}: FailedPostStartHook`},
		{"only Events show a second pull", app("throttled:40s"), func(p *testPod) { p.runUntil(0).events = nil }, 999, `
			5 Normal BackOff x1 spec.containers{app}: Back-off pulling image "throttled:40s"
			5 Warning Failed x1 spec.containers{app}: Error: ImagePullBackOff
			10 Normal Pulling x2 spec.containers{app}: Pulling image "throttled:40s"
			50 Normal Pulled x1 spec.containers{app}: Successfully pulled image "throttled:40s" in 40s`},
		{"what is missing is reported once", app("needs-config"), func(p *testPod) { p.volumeAt, p.configAt = time.Second, 2*time.Second }, 999, `
			0 Warning FailedMount x1 : no volume
			1 Warning Failed x1 spec.containers{app}: Error: no secret`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newTestPod(t, c.spec)
			if c.prepare != nil {
				c.prepare(p)
			}
			wantLines(t, p.runUntil(c.seconds*time.Second).events, c.want)
		})
	}
}
