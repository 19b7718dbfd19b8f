package agent

import (
	"fmt"
	"io"
	"math"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/install"
	"github.com/upyet/upyet/internal/kube"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	perNamespace = 10
	// recoveries is how many pods are deleted, one every deleteInterval. A replacement is ready a
	// second after it starts.
	recoveries     = 500
	deleteInterval = 200 * time.Millisecond
)

func nameOf(i int) string      { return fmt.Sprint("app-", i) }
func namespaceOf(i int) string { return fmt.Sprint("team-", i/perNamespace) }

// A conditionTimes watches a resource, and records when each app's object last gained a condition.
type conditionTimes struct {
	mu    sync.Mutex
	since map[string]time.Time
}

func watchCondition(b *testing.B, c *tc.Cluster, resource schema.GroupVersionResource, condition string) *conditionTimes {
	times := &conditionTimes{since: map[string]time.Time{}}
	holds := func(obj any) bool {
		conditions, _, _ := unstructured.NestedSlice(obj.(*unstructured.Unstructured).Object, "status", "conditions")
		return slices.ContainsFunc(conditions, func(c any) bool {
			return c.(map[string]any)["type"] == condition && c.(map[string]any)["status"] == "True"
		})
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(c.Dynamic, resource, "", 0, nil, nil).Informer()
	_, err := informer.AddEventHandler(cache.FilteringResourceEventHandler{FilterFunc: holds, Handler: cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		times.mu.Lock()
		defer times.mu.Unlock()
		times.since[obj.(metav1.Object).GetLabels()["app"]] = time.Now()
	}}})
	tc.Must(b, err)
	go informer.RunWithContext(b.Context())
	return times
}

func (times *conditionTimes) after(b *testing.B, app int, earliest time.Time) (at time.Time) {
	tc.Await(b, nameOf(app), func() bool {
		times.mu.Lock()
		defer times.mu.Unlock()
		at = times.since[nameOf(app)]
		return at.After(earliest)
	})
	return at
}

type measurements struct {
	// toHub and toDeployment are the delays from a ready pod, in milliseconds and sorted.
	toHub, toDeployment []float64
	mebibytes           float64
	// watches counts the open watches on the member while all is available, and peakWatches is the most at any time.
	watches, peakWatches int
}

// measure creates Works of a Deployment, a Service and a ConfigMap each, and then replaces pods at a steady rate.
func measure(b *testing.B, upyet string, works int) (m measurements) {
	hub, member := tc.Start(b, tc.Options{NoControllers: true, NoNode: true}), tc.Start(b, tc.Options{})
	onHub, err := install.Manifests(install.Hub, install.Options{Member: "a"})
	tc.Must(b, err)
	onMember, err := install.Manifests(install.Member, install.Options{})
	tc.Must(b, err)
	hub.ApplyStream(b, onHub)
	member.ApplyStream(b, onMember)
	pods := watchCondition(b, member, schema.GroupVersionResource{Version: "v1", Resource: "pods"}, "Ready")
	deployments := watchCondition(b, member, schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}, "Available")
	reports := watchCondition(b, hub, schema.GroupVersionResource{Group: "placement.kubernetes-fleet.io", Version: "v1beta1", Resource: "works"}, "Available")

	proxy := member.Proxy(b)
	agent := exec.CommandContext(b.Context(), upyet, "agent", "--member", "a", "--hub-kubeconfig", hub.Kubeconfig, "--kubeconfig", proxy.Kubeconfig(b))
	tc.Must(b, agent.Start())
	defer func() { _, _ = agent.Process.Kill(), agent.Wait() }()

	for i := range works {
		name, namespace := nameOf(i), namespaceOf(i)
		if i%perNamespace == 0 {
			member.Apply(b, "", tc.Namespace(namespace))
			member.Apply(b, namespace, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
		}
		hub.Apply(b, "fleet-member-a", tc.Work(name, "", tc.In(namespace, tc.Deployment(name, "slow:1s")), tc.In(namespace, tc.ConfigMap(name, "k: v")),
			tc.In(namespace, tc.Service(name, "selector: {app: "+name+"}, ports: [{port: 80}]"))))
		m.peakWatches = max(m.peakWatches, proxy.Watches())
	}
	for i := range works {
		reports.after(b, i, time.Time{})
		m.peakWatches = max(m.peakWatches, proxy.Watches())
	}
	proxy.Quiet(b, 3*time.Second, func(r tc.Request) bool { return r.Method != "GET" })
	kube.Sleep(b.Context(), health.DefaultGrace, nil) // Until then the agent watches the new pods.
	m.watches = proxy.Watches()

	for done := 0; done < recoveries; done += min(works, recoveries) {
		started := time.Now()
		apps := make([]int, min(works, recoveries))
		for n := range apps {
			apps[n] = n * 37 % works // A stride spreads them over the namespaces.
			kube.Sleep(b.Context(), time.Until(started.Add(time.Duration(n)*deleteInterval)), nil)
			tc.Must(b, member.Client.CoreV1().Pods(namespaceOf(apps[n])).DeleteCollection(b.Context(),
				metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}, metav1.ListOptions{LabelSelector: "app=" + nameOf(apps[n])}))
		}
		for _, app := range apps {
			ready := pods.after(b, app, started)
			m.toHub = append(m.toHub, reports.after(b, app, started).Sub(ready).Seconds()*1000)
			m.toDeployment = append(m.toDeployment, deployments.after(b, app, started).Sub(ready).Seconds()*1000)
		}
	}
	slices.Sort(m.toHub)
	slices.Sort(m.toDeployment)
	m.mebibytes = tc.PeakMiB(b, agent.Process)
	return m
}

func percentile(sorted []float64, p float64) float64 {
	return sorted[int(math.Ceil(p/100*float64(len(sorted))))-1]
}

// BenchmarkWorks compares the delay of the condition on the hub with that of the Deployment's own,
// which is the lower bound for any agent.
func BenchmarkWorks(b *testing.B) {
	upyet, err := tc.Build(b.Context(), "cmd/upyet", io.Discard)
	tc.Must(b, err)
	var few measurements
	for _, works := range []int{100, 1000} {
		b.Run(fmt.Sprint(works), func(b *testing.B) {
			var m measurements
			for b.Loop() {
				m = measure(b, upyet, works)
			}
			b.ReportMetric(0, "ns/op")
			for _, p := range []float64{50, 99} {
				b.ReportMetric(percentile(m.toHub, p), fmt.Sprintf("hub-p%v-ms", p))
				b.ReportMetric(percentile(m.toDeployment, p), fmt.Sprintf("deployment-p%v-ms", p))
				b.ReportMetric(percentile(m.toHub, p)/percentile(m.toDeployment, p), fmt.Sprintf("times-the-deployment-p%v", p))
			}
			b.ReportMetric(m.mebibytes, "peak-MiB")
			b.ReportMetric(float64(m.watches), "idle-watches")
			b.ReportMetric(float64(m.peakWatches), "peak-watches")
			if works == 100 {
				few = m
			} else if few.watches > 0 {
				b.ReportMetric(m.mebibytes/few.mebibytes, "times-the-memory")
				b.ReportMetric(float64(m.peakWatches)/float64(few.peakWatches), "times-the-peak-watches")
			}
		})
	}
}
