package node

import (
	"testing"
	"time"
)

const (
	probed       = "readinessProbe: {tcpSocket: {port: 80}}"
	liveProbe    = "livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 4, periodSeconds: 3}"
	startupProbe = "startupProbe: {httpGet: {port: 80}, periodSeconds: 3}"
	noRestart    = "restartPolicy: Never, "
	withSidecar  = "initContainers: [{name: proxy, image: envoy, restartPolicy: Always}], "
)

func withInit(image string) string {
	return `initContainers: [{name: migrate, image: "` + image + `"}], `
}

func TestSequences(t *testing.T) {
	job := (*testPod).ownByJob
	for _, c := range []struct {
		name, spec string
		prepare    func(*testPod)
		seconds    time.Duration
		want       string
	}{
		{"a healthy pod takes one write", app("example.com:5000/nginx:1.29", probed, liveProbe, startupProbe), nil, 999, `
			0 Running Ready [0 running]`},
		{"so does one with an init container", withInit("busybox") + app("nginx"), nil, 999, `
			0 Running Ready [0 Completed:0] [0 running]`},
		{"slow", app("slow"), nil, 999, `
			0 Running [0 running]
			3 Running Ready [0 running]`},
		{"slow holds a startup probe", app("slow:1s", startupProbe), nil, 999, `
			0 Running [0 unstarted]
			1 Running Ready [0 running]`},
		{"never-ready needs no probe", app("never-ready"), nil, 999, `
			0 Running [0 running]`},

		{"a crash is Ready first, on every try", app("crash"), nil, 34, `
			0 Running Ready [0 running]
			0.5 Running [0 Error:1]
			1.5 Running Ready [1 running after Error:1]
			2 Running [1 Error:1 after Error:1]
			3 Running [1 CrashLoopBackOff after Error:1]
			13 Running Ready [2 running after Error:1]
			13.5 Running [2 Error:1 after Error:1]
			14.5 Running [2 CrashLoopBackOff after Error:1]`},
		{"a shorter back-off does not shorten a run", app("crash"), func(p *testPod) { p.timing = timing(250 * time.Millisecond) }, 2, `
			0 Running Ready [0 running]
			0.5 Running [0 Error:1]
			0.525 Running Ready [1 running after Error:1]
			1.025 Running [1 Error:1 after Error:1]
			1.05 Running [1 CrashLoopBackOff after Error:1]
			1.3 Running Ready [2 running after Error:1]
			1.8 Running [2 Error:1 after Error:1]
			1.825 Running [2 CrashLoopBackOff after Error:1]`},
		{"a late node skips nothing", app("crash"), func(p *testPod) { p.late = time.Minute }, 310, `
			0 Running Ready [0 running]
			60.5 Running [0 Error:1]
			121.5 Running Ready [1 running after Error:1]
			182 Running [1 Error:1 after Error:1]
			243 Running [1 CrashLoopBackOff after Error:1]
			303 Running Ready [2 running after Error:1]`},
		{"nor a readiness that is overdue", noRestart + app("slow"), func(p *testPod) { p.late = time.Minute }, 999, `
			0 Running [0 running]
			63 Running Ready [0 running]
			123 Succeeded [0 Completed:0]`},
		{"a probe keeps a crash from being ready", app("oom", probed), nil, 1, `
			0 Running [0 running]
			0.5 Running [0 OOMKilled:137]`},
		{"but not one that lives a while", app("crash:3s", probed), nil, 4, `
			0 Running Ready [0 running]
			3 Running [0 Error:1]
			4 Running Ready [1 running after Error:1]`},
		{"a long run starts the back-off over", app("crash:1000s"), nil, 2002, `
			0 Running Ready [0 running]
			1000 Running [0 Error:1]
			1001 Running Ready [1 running after Error:1]
			2001 Running [1 Error:1 after Error:1]
			2002 Running Ready [2 running after Error:1]`},
		{"a server that completes is restarted", app("complete", probed), nil, 3, `
			0 Running [0 running]
			0.5 Running [0 Completed:0]
			1.5 Running [1 running after Completed:0]
			2 Running [1 Completed:0 after Completed:0]
			3 Running [1 CrashLoopBackOff after Completed:0]`},
		{"flaky works on the first try that is late enough", app("flaky:5s", probed), nil, 999, `
			0 Running [0 running]
			0.5 Running [0 Error:1]
			1.5 Running [1 running after Error:1]
			2 Running [1 Error:1 after Error:1]
			3 Running [1 CrashLoopBackOff after Error:1]
			13 Running Ready [2 running after Error:1]`},

		{"a liveness loop stays Ready until the back-off outgrows a run", app("unhealthy", liveProbe), nil, 73, `
			0 Running Ready [0 running]
			13 Running Ready [1 running after Error:137]
			26 Running Ready [2 running after Error:137]
			39 Running Ready [3 running after Error:137]
			52 Running [3 CrashLoopBackOff after Error:137]
			73 Running Ready [4 running after Error:137]`},
		{"unhealthy fails a readiness probe too", app("unhealthy", liveProbe, probed), nil, 13, `
			0 Running [0 running]
			13 Running [1 running after Error:137]`},
		{"a startup probe comes first", app("unhealthy", liveProbe, startupProbe), nil, 9, `
			0 Running [0 unstarted]
			9 Running [1 unstarted after Error:137]`},
		{"a kill with no restart fails the pod", noRestart + app("unhealthy", liveProbe), nil, 999, `
			0 Running Ready [0 running]
			13 Failed [0 Error:137]`},

		{"pull errors alternate", app("unpullable"), nil, 70, `
			0 Pending [0 ErrImagePull]
			5 Pending [0 ImagePullBackOff]
			10 Pending [0 ErrImagePull]
			15 Pending [0 ImagePullBackOff]
			30 Pending [0 ErrImagePull]
			35 Pending [0 ImagePullBackOff]
			70 Pending [0 ErrImagePull]`},
		{"throttled for good", app("throttled"), nil, 10, `
			0 Pending [0 ErrImagePull]
			5 Pending [0 ImagePullBackOff]
			10 Pending [0 ErrImagePull]`},
		{"the old error stays during a pull", app("throttled:40s"), nil, 999, `
			0 Pending [0 ErrImagePull]
			5 Pending [0 ImagePullBackOff]
			50 Running Ready [0 running]`},
		{"capitals", app("Upper"), nil, 999, `
			0 Pending [0 InvalidImageName]`},
		{"a bad hook", app("bad-hook"), nil, 13, `
			0 Running [0 PostStartHookError after Completed:0]
			1 Running [1 PostStartHookError after Completed:0]
			2 Running [1 CrashLoopBackOff after Completed:0]
			12 Running [2 PostStartHookError after Completed:0]
			13 Running [2 CrashLoopBackOff after Completed:0]`},
		{"a bad command", app("bad-command"), nil, 12, `
			0 Running [0 RunContainerError after StartError:128]
			1 Running [1 RunContainerError after StartError:128]
			2 Running [1 CrashLoopBackOff after StartError:128]
			12 Running [2 RunContainerError after StartError:128]`},

		{"volumes come before the environment", app("needs-config"), func(p *testPod) { p.volumeAt, p.configAt = time.Second, 2*time.Second }, 999, `
			0 Pending [0 ContainerCreating]
			1 Pending [0 CreateContainerConfigError]
			2 Running Ready [0 running]`},
		{"and before an init container", withInit("slow") + app("needs-config"), func(p *testPod) { p.volumeAt = 5 * time.Second }, 999, `
			0 Pending [0 PodInitializing] [0 PodInitializing]
			5 Pending [0 running] [0 PodInitializing]
			8 Running Ready [0 Completed:0] [0 running]`},
		{"an init container crashes at once", withInit("crash") + app("nginx"), nil, 2, `
			0 Pending [0 running] [0 PodInitializing]
			0 Pending [0 Error:1] [0 PodInitializing]
			1 Pending [1 running after Error:1] [0 PodInitializing]
			1 Pending [1 Error:1 after Error:1] [0 PodInitializing]
			2 Pending [1 CrashLoopBackOff after Error:1] [0 PodInitializing]`},
		{"and fails a pod that does not restart", noRestart + withInit("fail") + app("nginx"), nil, 999, `
			0 Pending [0 running] [0 PodInitializing]
			0 Failed [0 Error:2] [0 PodInitializing]`},

		{"a Job works for a moment", noRestart + app("postgres:10h"), job, 999, `
			0 Running Ready [0 running]
			0.5 Succeeded [0 Completed:0]`},
		{"a Job completes at once", noRestart + app("complete"), job, 999, `
			0 Succeeded [0 Completed:0]`},
		{"a Job fails at once, but is seen running", noRestart + app("fail"), job, 999, `
			0 Running Ready [0 running]
			0 Failed [0 Error:2]`},
		{"a Job restarts in place", "restartPolicy: OnFailure, " + app("flaky:1s"), job, 999, `
			0 Running Ready [0 running]
			0 Running [0 Error:1]
			1 Running Ready [1 running after Error:1]
			1.5 Succeeded [1 Completed:0 after Error:1]`},
		{"a Job with a bad command", noRestart + app("bad-command"), job, 999, `
			0 Failed [0 StartError:128]`},
		{"a Job with a bad hook", noRestart + app("bad-hook"), job, 999, `
			0 Failed [0 Error:137]`},
		{"a live container keeps a pod Running", noRestart + "containers: [{name: a, image: fail}, {name: b, image: ready}]", nil, 999, `
			0 Running Ready [0 running] [0 running]
			0.5 Running [0 Error:2] [0 running]`},
		{"a sidecar is stopped last, and fails no pod", noRestart + withSidecar + app("complete:1s"), job, 999, `
			0 Running Ready [0 running] [0 running]
			1 Running [0 running] [0 Completed:0]
			2 Succeeded [0 Error:143] [0 Completed:0]`},
		{"a sidecar's crash leaves the others running", "initContainers: [{name: proxy, image: crash, restartPolicy: Always}], " + app("slow:1s"), nil, 1, `
			0 Running [0 running] [0 running]
			0.5 Running [0 Error:1] [0 running]
			1 Running [0 Error:1] [0 running]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newTestPod(t, c.spec)
			if c.prepare != nil {
				c.prepare(p)
			}
			wantLines(t, p.runUntil(c.seconds*time.Second).writes, c.want)
		})
	}
}

func TestBackOffDoublesUpToItsCap(t *testing.T) {
	for _, first := range []time.Duration{DefaultBackOff, 250 * time.Millisecond} {
		var backOff time.Duration
		for _, factor := range []time.Duration{1, 2, 4, 8, 16, 30, 30} {
			backOff = timing(first).nextBackOff(backOff)
			if backOff != factor*first {
				t.Fatalf("got %v, want %v", backOff, factor*first)
			}
		}
	}
}

func TestStepThatWasNotWrittenIsTakenAgain(t *testing.T) {
	p := newTestPod(t, app("bad-hook")).runUntil(0)
	p.newSync(time.Second).advance()
	p.writes, p.events = nil, nil
	p.syncAt(5 * time.Second)
	wantLines(t, p.writes, "5 Running [1 PostStartHookError after Completed:0]")
	wantLines(t, p.events[:1], "5 Warning FailedPostStartHook x2 spec.containers{app}: PostStartHook failed")
}

func TestNewImageRestartsTheContainerAtOnce(t *testing.T) {
	for image, want := range map[string]string{
		"ready":      "6 Running Ready [1 running after Error:143]",
		"crash":      "6 Running Ready [2 running after Error:1]",
		"unpullable": "6 Running Ready [0 running]",
	} {
		p := newTestPod(t, app(image)).runUntil(5 * time.Second)
		p.Pod, p.writes = p.DeepCopy(), nil
		p.Spec.Containers[0].Image = "nginx"
		p.syncAt(6 * time.Second)
		wantLines(t, p.runUntil(time.Hour).writes, want)
	}
}

func TestDeletedPodGetsAFinalPhase(t *testing.T) {
	for image, want := range map[string]string{
		"ready":      "6 Failed [0 Error:143]",
		"crash":      "6 Failed [1 Error:1]",
		"unpullable": "6 Failed [0 ImagePullBackOff]",
	} {
		p := newTestPod(t, app(image)).runUntil(5 * time.Second)
		p.writes = nil
		s := p.newSync(6 * time.Second)
		s.stop()
		p.commit(s)
		wantLines(t, p.writes, want)
	}
}

func TestResumedPodContinues(t *testing.T) {
	for _, spec := range []string{app("crash:2s"), app("unhealthy", liveProbe), withInit("slow") + app("slow"), noRestart + withSidecar + app("fail:9s")} {
		want := newTestPod(t, spec).runUntil(20 * time.Second).summary()
		for age := time.Duration(0); age < 9*time.Second; age += time.Second {
			p := newTestPod(t, spec).runUntil(age)
			p.state = resumePod(p.Pod, p.timing)
			p.syncAt(age)
			if got := p.runUntil(20 * time.Second).summary(); got != want {
				t.Errorf("%s, resumed at %v: got %q, want %q", spec, age, got, want)
			}
		}
	}
}
