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

// A fault meets a rollout that waits for a node, which comes once the fault has
// passed or is in place for good. So exit 0 is right, though only after that.
type fault struct {
	name string
	// early is before the tool starts. midWait is once it has applied, and it has had time to begin waiting.
	early, midWait func(*scene)
	// end comes after lasts, which counts from the start if there is an early part.
	lasts time.Duration
	end   func(*scene)
	// own means that it affects the whole cluster.
	own bool
}

func (s *scene) heal() { s.proxy.Set(tc.Latency(latency)) }

func faults() []fault {
	answer := func(code int) func(*scene) {
		return func(s *scene) {
			s.proxy.Set(tc.Status(code))
			s.proxy.CutStreams()
		}
	}
	stop := func(s *scene) { s.proxy.Refuse(); s.StopAPIServer(s.t) }
	start := func(s *scene) { s.StartAPIServer(s.t); s.proxy.Accept() }
	return []fault{
		{name: "the API server is down for 5 s at the start", early: stop, lasts: 5 * time.Second, end: start, own: true},
		{name: "it is restarted in mid-wait", midWait: stop, end: start, own: true},
		{name: "500s for 5 s at the start", early: answer(http.StatusInternalServerError), lasts: 5 * time.Second, end: (*scene).heal},
		{name: "500s for 5 s in mid-wait", midWait: answer(http.StatusInternalServerError), lasts: 5 * time.Second, end: (*scene).heal},
		{name: "429s for 5 s at the start", early: answer(http.StatusTooManyRequests), lasts: 5 * time.Second, end: (*scene).heal},
		{name: "429s for 15 s in mid-wait", midWait: answer(http.StatusTooManyRequests), lasts: 15 * time.Second, end: (*scene).heal},
		{name: "watches are cut five times", midWait: func(s *scene) {
			for range 5 {
				s.proxy.CutStreams()
				pause(s.t, time.Second)
			}
		}},
		{name: "the connection goes silent for good", midWait: func(s *scene) { s.proxy.Freeze() }},
		{name: "an aggregated API is broken", own: true, early: func(s *scene) {
			s.Apply(s.t, "", tc.BrokenAPI("metrics.example.com"))
			tc.Await(s.t, "discovery to fail", func() bool {
				_, _, err := s.Client.Discovery().ServerGroupsAndResources()
				return err != nil
			})
		}},
	}
}

// meet reports whether the tool passed, and no sooner than the rollout did.
func (f fault) meet(s *scene) (r result, right bool) {
	web := tc.Workload("Deployment", "web", tc.Template("web", "ready", "nodeSelector: {pool: "+s.namespace+"}"))
	pass := func() {
		if pause(s.t, f.lasts); f.end != nil {
			f.end(s)
		}
	}
	if f.early != nil {
		f.early(s)
	}
	end := s.start(newWork(s.t, faultTimeout, web))
	if f.early != nil {
		pass()
	} else {
		tc.Eventually(s.t, func() error { _, err := s.Get(s.t, s.namespace, web); return err })
		pause(s.t, 2*time.Second)
		f.midWait(s)
		pass()
	}
	released := time.Now()
	s.Apply(s.t, "", "{apiVersion: v1, kind: Node, metadata: {name: "+s.namespace+", labels: {pool: "+s.namespace+", sandbox.upyet.dev/simulated: 'true'}}}")
	if r = end(); r.code != 0 || r.ended.Before(released) {
		return r, false
	}
	live, err := s.Client.AppsV1().Deployments(s.namespace).Get(s.t.Context(), "web", metav1.GetOptions{})
	tc.Must(s.t, err)
	_, up := isUp(live)
	return r, up
}

func TestUpyetIsRightUnderEveryFault(t *testing.T) {
	tool, meter := upyet(t), build(t, "bench/cmd/meter")
	shared := tc.Start(t, tc.Options{RealBackOff: true})
	for _, f := range faults() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			c := shared
			if f.own {
				c = tc.Start(t, tc.Options{RealBackOff: true})
			}
			if r, right := f.meet(newScene(t, c, meter, tool)); !right {
				t.Errorf("%s:\n%s", r.ending(), r.output)
			}
		})
	}
}

// BenchmarkFaults gives each run a cluster of its own.
func BenchmarkFaults(b *testing.B) {
	tools, meter := everyTool(b)[:3], build(b, "bench/cmd/meter")
	var rows table.Table
	for b.Loop() {
		rows = table.Table{{"Fault", tools[0].name, tools[1].name, tools[2].name}}
		for _, f := range faults() {
			row := []string{f.name}
			for _, tool := range tools {
				onEmptyCluster(b, func(c *tc.Cluster) {
					r, right := f.meet(newScene(b, c, meter, tool))
					mark := "✓ "
					if !right {
						mark = "✗ "
						b.Logf("%s, %s:\n%s", f.name, tool.name, r.output)
					}
					row = append(row, mark+r.ending())
				})
			}
			rows.Add(row...)
		}
	}
	publish(b, rows, "faults")
}
