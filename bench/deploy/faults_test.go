//go:build linux

package deploy

import (
	"net/http"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/bench/internal/table"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// faultTimeout leaves time for the sandbox's controllers, which back off while the server is away.
const faultTimeout = 100 * time.Second

// A fault is injected into a rollout that waits for a node. The node is created once the fault has
// passed or is permanent, so exit 0 is correct, but only after that.
type fault struct {
	name string
	// early runs before the tool starts. midWait runs once the tool has applied, and has had time to start waiting.
	early, midWait func(*env)
	// end runs after duration, which counts from the tool's start if early is set.
	duration time.Duration
	end      func(*env)
	// clusterWide is true if the fault affects the whole cluster, and not only the proxy.
	clusterWide bool
}

func (e *env) heal() { e.proxy.Set(tc.Latency(latency)) }

func faults() []fault {
	respondWith := func(code int) func(*env) {
		return func(e *env) {
			e.proxy.Set(tc.Status(code))
			e.proxy.CutStreams()
		}
	}
	stop := func(e *env) { e.proxy.Refuse(); e.StopAPIServer(e.t) }
	start := func(e *env) { e.StartAPIServer(e.t); e.proxy.Accept() }
	return []fault{
		{name: "the API server is down for 5 s at the start", early: stop, duration: 5 * time.Second, end: start, clusterWide: true},
		{name: "it is restarted in mid-wait", midWait: stop, end: start, clusterWide: true},
		{name: "500s for 5 s at the start", early: respondWith(http.StatusInternalServerError), duration: 5 * time.Second, end: (*env).heal},
		{name: "500s for 5 s in mid-wait", midWait: respondWith(http.StatusInternalServerError), duration: 5 * time.Second, end: (*env).heal},
		{name: "429s for 5 s at the start", early: respondWith(http.StatusTooManyRequests), duration: 5 * time.Second, end: (*env).heal},
		{name: "429s for 15 s in mid-wait", midWait: respondWith(http.StatusTooManyRequests), duration: 15 * time.Second, end: (*env).heal},
		{name: "watches are cut five times", midWait: func(e *env) {
			for range 5 {
				e.proxy.CutStreams()
				pause(e.t, time.Second)
			}
		}},
		{name: "the connection goes silent for good", midWait: func(e *env) { e.proxy.Freeze() }},
		{name: "an aggregated API is broken", clusterWide: true, early: func(e *env) {
			e.Apply(e.t, "", tc.BrokenAPI("metrics.example.com"))
			tc.Await(e.t, "discovery to fail", func() bool {
				_, _, err := e.Client.Discovery().ServerGroupsAndResources()
				return err != nil
			})
		}},
	}
}

// run runs the tool under the fault. It is correct if the tool exits 0, and no sooner than the rollout finishes.
func (f fault) run(e *env) (r result, correct bool) {
	web := tc.Workload("Deployment", "web", tc.Template("web", "ready", "nodeSelector: {pool: "+e.namespace+"}"))
	endFault := func() {
		pause(e.t, f.duration)
		if f.end != nil {
			f.end(e)
		}
	}
	if f.early != nil {
		f.early(e)
	}
	awaitTool := e.start(newWorkload(e.t, faultTimeout, web))
	if f.early != nil {
		endFault()
	} else {
		tc.Eventually(e.t, func() error { _, err := e.Get(e.t, e.namespace, web); return err })
		pause(e.t, 2*time.Second)
		f.midWait(e)
		endFault()
	}
	released := time.Now()
	e.Apply(e.t, "", "{apiVersion: v1, kind: Node, metadata: {name: "+e.namespace+", labels: {pool: "+e.namespace+", sandbox.upyet.dev/simulated: 'true'}}}")
	r = awaitTool()
	if r.code != 0 || r.ended.Before(released) {
		return r, false
	}
	live, err := e.Client.AppsV1().Deployments(e.namespace).Get(e.t.Context(), "web", metav1.GetOptions{})
	tc.Must(e.t, err)
	_, up := isUp(live)
	return r, up
}

func TestUpyetIsCorrectUnderEveryFault(t *testing.T) {
	tool, meter := upyet(t), build(t, "bench/cmd/meter")
	shared := tc.Start(t, tc.Options{RealBackOff: true})
	for _, f := range faults() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			c := shared
			if f.clusterWide {
				c = tc.Start(t, tc.Options{RealBackOff: true})
			}
			if r, correct := f.run(newEnv(t, c, meter, tool)); !correct {
				t.Errorf("%s:\n%s", r.exitSummary(), r.output)
			}
		})
	}
}

// BenchmarkFaults uses a new cluster for each run.
func BenchmarkFaults(b *testing.B) {
	tools, meter := allTools(b)[:3], build(b, "bench/cmd/meter")
	var rows table.Table
	for b.Loop() {
		rows = table.Table{{"Fault", tools[0].name, tools[1].name, tools[2].name}}
		for _, f := range faults() {
			row := []string{f.name}
			for _, tool := range tools {
				onEmptyCluster(b, func(c *tc.Cluster) {
					r, correct := f.run(newEnv(b, c, meter, tool))
					mark := "✓ "
					if !correct {
						mark = "✗ "
						b.Logf("%s, %s:\n%s", f.name, tool.name, r.output)
					}
					row = append(row, mark+r.exitSummary())
				})
			}
			rows.Add(row...)
		}
	}
	publish(b, rows, "faults")
}
