package fleet

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	fleetSize = 100
	latency   = 50 * time.Millisecond
)

// BenchmarkStatusAgainstKubectlLoop has 100 contexts share one API server,
// behind a proxy that delays each request. kubectl's discovery cache is warm.
func BenchmarkStatusAgainstKubectlLoop(b *testing.B) {
	kubectl := tc.Kubectl(b)
	upyet, err := tc.Build(b.Context(), "cmd/upyet", io.Discard)
	tc.Must(b, err)
	c := tc.Start(b, tc.Options{})
	namespace, proxy := c.Namespace(b), c.Proxy(b)
	c.Apply(b, namespace, tc.Deployment("web", "ready"), tc.Service("web", "selector: {app: web}", "ports: [{port: 80}]"))
	contexts := contextsFor(fleetSize, proxy.Config(), namespace)
	// Each context has a file of its own too, so that kubectl does not pay for reading all of them each time.
	all, own := tc.Kubeconfig(b, contexts...), make([]string, fleetSize)
	for i, context := range contexts {
		own[i] = tc.Kubeconfig(b, context)
	}
	cache := b.TempDir()
	run := func(b *testing.B, kubeconfig, program string, args ...string) time.Duration {
		cmd := exec.CommandContext(b.Context(), program, args...)
		cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+cache)
		started := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s %v: %v\n%s", program, args, err, out)
		}
		return time.Since(started)
	}
	run(b, all, upyet, "wait", "deploy/web", "svc/web")
	run(b, all, kubectl, "get", "deploy/web")
	proxy.Set(tc.Latency(latency))

	for _, c := range []struct {
		name        string
		status, get []string
	}{
		{"one object", []string{"deploy/web"}, []string{"deploy/web"}},
		{"a namespace", nil, []string{"deploy,sts,ds,rs,rc,cronjob,job,pod,svc,ingress,pvc"}},
		{"a namespace against one kind", nil, []string{"deploy"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ours, loop time.Duration
			for b.Loop() {
				ours += run(b, all, upyet, slices.Concat([]string{"status", "--contexts", "member-*"}, c.status)...)
				for _, kubeconfig := range own {
					loop += run(b, kubeconfig, kubectl, append([]string{"get"}, c.get...)...)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()/float64(b.N), "upyet-s")
			b.ReportMetric(loop.Seconds()/float64(b.N), "kubectl-s")
			b.ReportMetric(float64(loop)/float64(ours), "times-faster")
		})
	}
}

func contextsFor(n int, cfg *rest.Config, namespace string) []tc.Context {
	contexts := make([]tc.Context, n)
	for i := range contexts {
		contexts[i] = tc.Context{Name: fmt.Sprintf("member-%03d", i), Config: cfg, Namespace: namespace}
	}
	return contexts
}
