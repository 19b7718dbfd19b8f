package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// TestFleetScripts runs testdata/fleet/*.txtar. All contexts but "other" share one cluster, and each has a namespace of its own.
func TestFleetScripts(t *testing.T) {
	t.Parallel()
	c, other := shared(t), tc.Start(t, tc.Options{NoControllers: true, NoNode: true})
	locked, kcp := c.Proxy(t), c.Proxy(t)
	locked.Set(tc.Status(http.StatusForbidden))
	kcp.Set(tc.KCP(map[string]tc.Workspace{"root": {}, "root:a": {}, "root:closed": {Refusal: http.StatusForbidden}}))
	runScripts(t, filepath.Join("testdata", "fleet"), func(env *testscript.Env) {
		contexts := []tc.Context{{Name: "locked", Config: locked.Config()}, {Name: "kcp", Config: kcp.Config()}, {Name: "other", Config: other.Config()}}
		for _, name := range []string{"prod-a", "prod-b", "prod-c", "prod-d"} {
			contexts = append(contexts, tc.Context{Name: name, Config: c.Config(), Namespace: c.Namespace(t)})
		}
		env.Setenv("KUBECONFIG", tc.Kubeconfig(t, contexts...))
	})
}

// background runs a program until the test ends, or until stop interrupts it and returns its exit code.
func background(t *testing.T, read func(stdout io.Reader), program string, args ...string) (stop func() int) {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "KUBECACHEDIR="+t.TempDir()), t.Output()
	stdout, err := cmd.StdoutPipe()
	tc.Must(t, err)
	tc.Must(t, cmd.Start())
	var wg sync.WaitGroup
	wg.Go(func() { read(stdout) })
	stop = sync.OnceValue(func() int {
		_ = cmd.Process.Signal(os.Interrupt)
		wg.Wait()
		return exitCode(cmd.Wait())
	})
	t.Cleanup(func() { stop() })
	return stop
}

// kubectlRows tracks the table printed by kubectl get --watch --output-watch-events.
type kubectlRows struct{ versions, deleted sync.Map }

func (k *kubectlRows) read(stdout io.Reader) {
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		row := strings.Fields(lines.Text())
		switch key := row[1] + "|default/" + row[2]; row[0] {
		case "EVENT":
		case "DELETED":
			k.versions.Delete(key)
			k.deleted.Store(key, true)
		default:
			k.versions.Store(key, row[3])
		}
	}
}

func (k *kubectlRows) await(t *testing.T, objects tc.Snapshot) {
	t.Helper()
	want := tc.Snapshot{}
	for key, state := range objects {
		want[key] = tc.ObjectState{APIVersion: state.APIVersion}
	}
	tc.Eventually(t, func() error {
		got := tc.Snapshot{}
		for key, version := range k.versions.Range {
			got[key.(string)] = tc.ObjectState{APIVersion: version.(string)}
		}
		return got.Diff(want)
	})
}

func informer(t *testing.T, client metadata.ResourceInterface) *tc.Recorder {
	recorder := &tc.Recorder{}
	_, controller := fleet.NewInformer(client, metav1.ListOptions{}, cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { recorder.Record(watch.Added, obj.(metav1.Object)) },
		UpdateFunc: func(_, obj any) { recorder.Record(watch.Modified, obj.(metav1.Object)) },
		DeleteFunc: func(obj any) { recorder.Record(watch.Deleted, obj.(metav1.Object)) },
	})
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() { controller.RunWithContext(ctx) })
	t.Cleanup(func() { cancel(); wg.Wait() })
	return recorder
}

func TestThreeClustersWithThreeVersionsOfOneResource(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot send another an interrupt on Windows")
	}
	t.Parallel()
	bare := tc.Options{NoControllers: true, NoNode: true}
	a, b, c := shared(t), tc.Start(t, bare), tc.Start(t, bare)
	onA := tc.NewCRD("Cache")
	onB, onC := onA, onA
	onA.Schema = "{type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}"
	onB.Versions, onB.Schema = []string{"v2"}, "{type: object, properties: {spec: {type: object, properties: {size: {type: string}}}}}"
	onC.Versions = []string{"v1beta1"}
	a.Install(t, onA)
	a.Apply(t, "default", onA.Object("same", "size: 1"), onA.Object("own", "size: 2"))
	b.Install(t, onB)
	b.Apply(t, "default", onB.Object("same", "size: small"), onB.Object("goes", "size: large"))
	toB := b.Proxy(t)
	kubeconfig := tc.Kubeconfig(t, tc.Context{Name: "a", Config: a.Config()}, tc.Context{Name: "b", Config: toB.Config()}, tc.Context{Name: "c", Config: c.Config()})
	inA, inB, inC := a.Snapshot(t, "a", onA, "", ""), b.Snapshot(t, "b", onB, "", ""), tc.Snapshot{}

	caches, members := "caches."+onA.Group, []string{"--kubeconfig", kubeconfig, "--contexts", "*"}
	get := func(code int, note string, want ...tc.Snapshot) {
		t.Helper()
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "upyet", append([]string{"get", caches, "-o", "json"}, members...)...)
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		var list metav1.PartialObjectMetadataList
		if exitCode(err) != code || json.Unmarshal(out, &list) != nil || !strings.Contains(stderr.String(), note) {
			t.Fatalf("got %v:\n%s%s", err, &stderr, out)
		}
		got := tc.Snapshot{}
		for i := range list.Items {
			got.Add(&list.Items[i])
		}
		tc.Must(t, got.Diff(tc.Merge(want...)))
	}
	get(0, "note: c: the cluster does not serve", inA, inB)

	written := filepath.Join(t.TempDir(), "fleet.yaml")
	stopServing := background(t, func(io.Reader) {}, "upyet", append([]string{"serve", "--write-kubeconfig", written}, members...)...)
	clientFor := func(context string) metadata.ResourceInterface {
		var cfg *rest.Config
		tc.Eventually(t, func() (err error) {
			cfg, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
				&clientcmd.ClientConfigLoadingRules{ExplicitPath: written}, &clientcmd.ConfigOverrides{CurrentContext: context}).ClientConfig()
			return err
		})
		return metadata.NewForConfigOrDie(cfg).Resource(schema.GroupVersionResource{Group: onA.Group, Version: "v1", Resource: "caches"})
	}
	all, onlyB, fromGet := informer(t, clientFor("")), informer(t, clientFor("b")), &tc.Recorder{}
	stopWatching := background(t, func(stdout io.Reader) {
		for decoder := json.NewDecoder(stdout); ; {
			var event struct {
				Type   watch.EventType
				Object metav1.PartialObjectMetadata
			}
			if decoder.Decode(&event) != nil {
				return
			}
			fromGet.Record(event.Type, &event.Object)
		}
	}, "upyet", append([]string{"get", caches, "--watch", "-o", "json"}, members...)...)
	var rows kubectlRows
	kubectl := os.Getenv(tc.KubectlVariable)
	if kubectl != "" {
		background(t, rows.read, kubectl, "--kubeconfig", written, "get", caches, "--watch", "--output-watch-events")
	} else {
		t.Logf("kubectl's part is left out; set %s to its path", tc.KubectlVariable)
	}
	awaitAllWatchers := func() {
		t.Helper()
		all.Await(t, inA, inB, inC)
		fromGet.Await(t, inA, inB, inC)
		onlyB.Await(t, inB)
		if kubectl != "" {
			rows.await(t, tc.Merge(inA, inB, inC))
		}
	}
	awaitAllWatchers()

	// The CRD arrives on c, and changes version on a.
	c.Install(t, onC)
	c.Apply(t, "default", onC.Object("same"))
	onA.Versions = []string{"v3", "-v1"}
	a.Install(t, onA)
	inA, inC = a.Snapshot(t, "a", onA, "", ""), c.Snapshot(t, "c", onC, "", "")
	awaitAllWatchers()

	// b hangs, and its watchers keep what they have.
	toB.Set(tc.Hang())
	toB.Freeze()
	b.Delete(t, "default", onB.Object("goes"))
	b.Apply(t, "default", onB.Object("meanwhile", "size: small"))
	c.Apply(t, "default", onC.Object("prompt"))
	inC = c.Snapshot(t, "c", onC, "", "")
	awaitAllWatchers()
	get(4, "could not ask b", inA, inC)
	toB.More(t, 1, nil)
	awaitAllWatchers()

	toB.Heal()
	inB = b.Snapshot(t, "b", onB, "", "")
	awaitAllWatchers()
	deleted := slices.Concat(all.Deleted(), fromGet.Deleted(), onlyB.Deleted())
	for key := range rows.deleted.Range {
		deleted = append(deleted, fmt.Sprint(key))
	}
	if !slices.Equal(slices.Compact(deleted), []string{"b|default/goes"}) {
		t.Errorf("deleted %q", deleted)
	}
	if watching, serving := stopWatching(), stopServing(); watching != 130 || serving != 130 {
		t.Errorf("get exited %d, and serve %d", watching, serving)
	}
	if _, err := os.Stat(written); err == nil {
		t.Error("the token's file is left")
	}
}
