package pods

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/bench/internal/table"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var (
	binaryFlag  = flag.String("binary", "", "the upyet to measure, in place of this checkout's")
	maxPodsFlag = flag.Int("max-pods", 1000, "leave out the runs with more pods than this")
)

const (
	// interval separates the events of two pods. It is long enough for upyet to judge after each.
	interval = 100 * time.Millisecond

	readinessGate = "example.com/ready"
)

// A scenario is one way for the pods of a Deployment to come up.
type scenario struct {
	name string
	// template is the Deployment's selector and pod template.
	template string
	// drive, if set, makes the pods ready.
	drive func(*run)
}

func scenarios() []scenario {
	gated := tc.Template("web", "ready", "readinessGates: [{conditionType: "+readinessGate+"}]")
	return []scenario{
		{"turn ready together", tc.Template("web", "slow:3s"), nil},
		{"turn ready one by one", tc.Unprobed(gated), func(r *run) {
			r.setGates(corev1.ConditionTrue, interval)
		}},
		{"change one by one while unready", gated, func(r *run) {
			r.setGates(corev1.ConditionFalse, interval)
			r.setGates(corev1.ConditionTrue, 0)
		}},
	}
}

// BenchmarkPods applies a Deployment with its Service, and again with ten times the pods.
func BenchmarkPods(b *testing.B) {
	binary, sizes := upyet(b), slices.DeleteFunc([]int{30, 100}, func(pods int) bool { return 10*pods > *maxPodsFlag })
	type key struct {
		scenario string
		pods     int
	}
	samples := map[key][]time.Duration{}
	for b.Loop() {
		c, err := tc.Launch(b.Context(), tc.Options{})
		tc.Must(b, err)
		for _, few := range sizes {
			for _, s := range scenarios() {
				for _, pods := range []int{few, 10 * few} {
					r := &run{t: b, cluster: c, namespace: c.Namespace(b), pods: pods}
					k := key{s.name, pods}
					samples[k] = append(samples[k], r.cpuTime(binary, s))
				}
			}
		}
		tc.Must(b, c.Close())
	}

	rows := table.Table{{"The pods", "Pods", "CPU time", "With ten times the pods", "Times as much"}}
	for _, s := range scenarios() {
		for _, pods := range sizes {
			few, many := median(samples[key{s.name, pods}]).Seconds(), median(samples[key{s.name, 10 * pods}]).Seconds()
			rows.Add(s.name, fmt.Sprint(pods), fmt.Sprintf("%.2f s", few), fmt.Sprintf("%.2f s", many), fmt.Sprintf("%.1f", many/few))
		}
	}
	b.ReportMetric(0, "ns/op")
	rows.Publish(b, "pods")
}

func upyet(t testing.TB) string {
	if *binaryFlag != "" {
		return *binaryFlag
	}
	binary, err := tc.Build(t.Context(), "cmd/upyet", io.Discard)
	tc.Must(t, err)
	return binary
}

func median(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

// A run is one upyet apply, in a namespace of its own.
type run struct {
	t         testing.TB
	cluster   *tc.Cluster
	namespace string
	pods      int
}

// cpuTime returns the user and system time of the upyet process.
func (r *run) cpuTime(binary string, s scenario) time.Duration {
	var output bytes.Buffer
	cmd := exec.CommandContext(r.t.Context(), binary, "apply", "-f", "-", "-n", r.namespace, "--timeout=15m")
	cmd.Env = []string{"HOME=" + r.t.TempDir(), "KUBECONFIG=" + r.cluster.Kubeconfig}
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.Stdin = strings.NewReader("---\n" + tc.Workload("Deployment", "web", fmt.Sprint("replicas: ", r.pods), s.template) +
		"\n---\n" + tc.Service("web", "selector: {app: web}", "ports: [{port: 80}]"))
	tc.Must(r.t, cmd.Start())
	if s.drive != nil {
		s.drive(r)
	}
	if err := cmd.Wait(); err != nil {
		r.t.Fatalf("%d pods that %s: %v\n%s", r.pods, s.name, err, &output)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// setGates sets the condition of each pod's readiness gate, with a pause between two pods.
func (r *run) setGates(status corev1.ConditionStatus, pause time.Duration) {
	patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": %q, "status": %q}]}}`, readinessGate, status)
	for _, pod := range r.runningPods() {
		<-time.After(pause)
		_, err := r.cluster.Client.CoreV1().Pods(r.namespace).Patch(r.t.Context(), pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
		tc.Must(r.t, err)
	}
}

// runningPods returns the pods once all of them run.
func (r *run) runningPods() []corev1.Pod {
	var pods []corev1.Pod
	tc.Await(r.t, "all pods to run", func() bool {
		<-time.After(time.Second) // Frequent lists of so many pods would slow the control plane down.
		list, err := r.cluster.Client.CoreV1().Pods(r.namespace).List(r.t.Context(), metav1.ListOptions{FieldSelector: "status.phase=Running"})
		tc.Must(r.t, err)
		pods = list.Items
		return len(pods) == r.pods
	})
	return pods
}
