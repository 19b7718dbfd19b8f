package e2e

import (
	"fmt"
	"strings"
	"time"

	"github.com/upyet/upyet/wait"
)

// A testCase is a deploy, and the expected result.
type testCase struct {
	name string
	// previous, if set, is applied first and must come up. manifest is the deploy under test.
	previous, manifest string
	// inBackOff applies the manifest with kubectl first, and waits for its back-off.
	inBackOff bool
	// afterApply is a kubectl command that runs once the controller has observed the write.
	afterApply string

	code wait.ExitCode
	// contains are substrings of upyet's report.
	contains []string
	// logs is a substring of what the report's hint must print.
	logs string
	// settle is set for a first crash that comes after the default settle time. upyet then runs with both.
	settle time.Duration
}

// The scripts need only sh, sleep, httpd and dd.
const (
	serve    = "echo listening on 8080; echo ok >/tmp/ok; exec httpd -f -p 8080 -h /tmp"
	database = "fatal: cannot reach the database"
	die      = "echo '" + database + "'; exit 1"
	column   = "migration 42: column exists"
	migrate  = "echo '" + column + "'; exit 1"
	allocate = "echo loading; exec dd if=/dev/zero of=/dev/null bs=200M"
	// thirdTry works on its third run.
	thirdTry = "echo >>/state/runs; n=0; while read x; do n=$((n+1)); done </state/runs; [ $n -gt 2 ] || { " + die + "; }; " + serve
	// lateDatabase works from 25 s after its first run.
	lateDatabase = "read now x </proc/uptime; now=${now%.*}; [ -f /state/t ] || echo $now >/state/t; read t </state/t; " +
		"[ $((now-t)) -ge 25 ] || { " + die + "; }; " + serve
)

// Fields of a container, and of a pod.
const (
	passes      = "{httpGet: {path: /ok, port: 8080}, periodSeconds: 3, timeoutSeconds: 3}"
	fails       = "{httpGet: {path: /nope, port: 8080}, periodSeconds: 3, timeoutSeconds: 3}"
	probed      = "readinessProbe: " + passes
	limited     = "resources: {limits: {memory: 32Mi}}"
	noCommand   = "command: [/bin/nope]"
	mount       = "volumeMounts: [{name: v, mountPath: /state}]"
	emptyDir    = "volumes: [{name: v, emptyDir: {}}]"
	noConfigMap = "volumes: [{name: v, configMap: {name: settings}}]"
)

func sh(script string) string { return fmt.Sprintf("command: [sh, -c, %q]", script) }

func container(name, image string, fields ...string) string {
	return fmt.Sprintf("[{name: %s, image: %q, %s}]", name, image, strings.Join(fields, ", "))
}

func deployment(containers string, pod ...string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
	template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: 2, containers: ` + containers + ", " + strings.Join(pod, ", ") + "}}}}"
}

func job(containers, restartPolicy string, backoffLimit int) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {backoffLimit: %d, template: {spec: {restartPolicy: %s, containers: %s}}}}",
		backoffLimit, restartPolicy, containers)
}

func cases(image string) []testCase {
	app := func(fields ...string) string { return container("app", image, fields...) }
	initContainer := func(script string) string { return "initContainers: " + container("migrate", image, sh(script)) }
	repository, _, _ := strings.Cut(image, "busybox")
	healthy, after3s := deployment(app(sh(serve), probed)), deployment(app(sh("sleep 3; "+die)))
	crashLoop := func(c testCase) testCase {
		c.code, c.contains, c.logs = wait.ExitFailed, []string{"CrashLoopBackOff", "exited with code 1", "│ " + database}, database
		return c
	}
	failed := func(name, manifest string, contains ...string) testCase {
		return testCase{name: name, manifest: manifest, code: wait.ExitFailed, contains: contains}
	}
	stuck := func(name, manifest string, contains ...string) testCase {
		return testCase{name: name, manifest: manifest, code: wait.ExitNotYet, contains: contains}
	}
	return []testCase{
		{name: "healthy", manifest: healthy},
		{name: "healthy-no-probe", manifest: deployment(app(sh(serve))), contains: []string{"a readiness probe"}},
		{name: "crash-twice", manifest: deployment(app(sh(thirdTry), mount), emptyDir)},
		{name: "crash-twice-probe", manifest: deployment(app(sh(thirdTry), mount, probed), emptyDir)},
		{name: "database-after-25s", manifest: deployment(app(sh(lateDatabase), mount, probed), emptyDir)},

		crashLoop(testCase{name: "exit-at-once", manifest: deployment(app(sh(die)))}),
		crashLoop(testCase{name: "exit-after-3s", manifest: after3s}),
		crashLoop(testCase{name: "exit-after-15s", manifest: deployment(app(sh("sleep 15; " + die))), settle: 30 * time.Second}),
		crashLoop(testCase{name: "exit-after-15s-probe", manifest: deployment(app(sh("sleep 15; "+die), probed))}),
		crashLoop(testCase{name: "min-ready", manifest: strings.Replace(after3s, "spec: {", "spec: {minReadySeconds: 20, ", 1)}),
		crashLoop(testCase{name: "reapply-crash-loop", manifest: after3s, inBackOff: true}),
		crashLoop(testCase{name: "bad-upgrade", previous: healthy, manifest: deployment(app(sh(die), probed))}),
		crashLoop(testCase{name: "bad-upgrade-no-probe", previous: deployment(app(sh(serve))), manifest: after3s}),
		crashLoop(testCase{name: "init-crash", manifest: deployment(app(sh(serve)), initContainer(die))}),
		failed("oom", deployment(app(sh(allocate), limited)), "OOMKilled"),
		failed("oom-probe", deployment(app(sh(allocate), limited, probed)), "OOMKilled"),
		failed("liveness", deployment(app(sh(serve), "livenessProbe: "+fails)), "failing its liveness probe", "Liveness probe failed"),
		failed("liveness-probe", deployment(app(sh(serve), "livenessProbe: "+fails, "readinessProbe: "+fails)),
			"failing its liveness probe", "Liveness probe failed", "Readiness probe failed"),
		failed("startup-probe", deployment(app(sh(serve), "startupProbe: "+fails)), "failing its startup probe"),
		failed("bad-command", deployment(app(noCommand)), "/bin/nope"),
		failed("post-start", deployment(app(sh(serve), "lifecycle: {postStart: {exec: {"+sh("echo hook broke; exit 1")+"}}}")), "postStart hook", "hook broke"),
		failed("missing-image", deployment(container("app", repository+"missing-image-for-upyet:1")), "ImagePullBackOff"),
		failed("missing-secret", deployment(app(sh(serve), "env: [{name: P, valueFrom: {secretKeyRef: {name: db, key: password}}}]")), "Secret db"),
		failed("non-root", deployment(app(sh(serve), "securityContext: {runAsNonRoot: true}")), "runAsNonRoot"),
		{name: "failed-job", manifest: job(app(sh(migrate)), "Never", 0), code: wait.ExitFailed, contains: []string{"│ " + column}, logs: column},
		failed("job-on-failure", job(app(sh(migrate)), "OnFailure", 2), "backoff limit", "│ "+column),
		failed("job-bad-command", job(app(noCommand), "Never", 0), "/bin/nope"),

		stuck("readiness", deployment(app(sh(serve), "readinessProbe: "+fails)), "running, but not ready", "Readiness probe failed"),
		stuck("missing-configmap", deployment(app(sh(serve), mount), noConfigMap), "ConfigMap settings"),
		stuck("init-missing-configmap", deployment(app(sh(serve), mount), initContainer(":"), noConfigMap), "ConfigMap settings"),
		stuck("unschedulable", deployment(app(sh(serve), `resources: {requests: {cpu: "4096"}}`)), "Insufficient cpu"),

		{
			name: "rollout-undo", previous: healthy, manifest: deployment(app(sh(die), probed)), afterApply: "rollout undo deployment/web",
			code: wait.ExitFailed, contains: []string{`"kubectl" has changed`},
		},
	}
}
