package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// TestMain puts this binary on the PATH as gateway.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gateway": main}) }

// A testEnv is a running gateway, and its cluster.
type testEnv struct {
	*tc.Cluster
	t       *testing.T
	address netip.AddrPort
}

// applyFile applies one of the example's own files, with the replacements made.
func applyFile(t *testing.T, c *tc.Cluster, path string, replacements ...string) (documents []string) {
	text, err := os.ReadFile(path)
	tc.Must(t, err)
	for document := range strings.SplitSeq(strings.NewReplacer(replacements...).Replace(string(text)), "\n---\n") {
		namespace := "default"
		switch obj := tc.Parse(t, document); obj.GetKind() {
		case "Namespace", "ClusterRole", "ClusterRoleBinding", "GatewayClass":
			namespace = ""
		case "ServiceAccount":
			namespace = obj.GetNamespace()
		}
		c.Apply(t, namespace, document)
		documents = append(documents, document)
	}
	return documents
}

// start runs the gateway until the test ends, and fails the test if it exits with an error.
func start(t *testing.T, c *tc.Cluster, kubeconfig string, flags ...string) *testEnv {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot send another an interrupt on Windows")
	}
	env := &testEnv{Cluster: c, t: t, address: tc.FreeAddress(t)}
	var log bytes.Buffer
	cmd := exec.Command("gateway", append(flags, "--kubeconfig", kubeconfig, "--listen", env.address.String())...) //nolint:noctx // It is interrupted, not killed.
	cmd.Stderr = &log
	tc.Must(t, cmd.Start())
	t.Cleanup(func() {
		if err := errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil || t.Failed() {
			t.Errorf("it ended with %v:\n%s", err, &log)
		}
	})
	return env
}

// backend creates a Service with port 80, whose endpoint answers with its name.
func (env *testEnv) backend(namespace, name string) {
	b := tc.Serve(env.t, tc.Says(name))
	env.Apply(env.t, namespace, tc.Service(name, "ports: [{port: 80}]"), tc.Slice(name, fmt.Sprintf("{port: %d}", b.Port()), tc.Endpoint(b.Addr().String())))
}

// get returns the body of a 200, and otherwise the status code.
func (env *testEnv) get(hostAndPath string) string {
	host, path, _ := strings.Cut(hostAndPath, "/")
	req, _ := http.NewRequest(http.MethodGet, fmt.Sprintf("http://%s/%s", env.address, path), nil) //nolint:noctx // The client has a timeout.
	req.Host = host
	resp, err := (&http.Client{Timeout: tc.Limit}).Do(req)
	if err != nil {
		return err.Error()
	}
	body, _ := io.ReadAll(resp.Body)
	_ = resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Sprint(resp.StatusCode)
	}
	return string(body)
}

func (env *testEnv) awaitResponse(hostAndPath, want string) {
	env.t.Helper()
	tc.Eventually(env.t, func() error {
		if got := env.get(hostAndPath); got != want {
			return fmt.Errorf("%s gets %s, want %s", hostAndPath, got, want)
		}
		return nil
	})
}

// expectResponseDuring sends one request after another while work runs, and
// fails unless all get the wanted response.
func (env *testEnv) expectResponseDuring(hostAndPath, want string, work func()) {
	done := make(chan struct{})
	var sending sync.WaitGroup
	sending.Go(func() {
		for last := false; !last; {
			select {
			case <-done:
				last = true
			case <-time.After(20 * time.Millisecond):
			}
			if got := env.get(hostAndPath); got != want {
				env.t.Errorf("%s got %s, want %s", hostAndPath, got, want)
				return
			}
		}
	})
	defer sending.Wait()
	defer close(done)
	work()
}

// awaitVerdict waits until upyet, with a probe, reports this state and reason
// for the object, and the message.
func (env *testEnv) awaitVerdict(document, want, message string) {
	env.t.Helper()
	obj := tc.Parse(env.t, document)
	opts := wait.Options{Probe: &wait.Probe{}}
	tc.Eventually(env.t, func() error {
		report, err := wait.Look(env.t.Context(), env.Config(), []wait.Target{wait.Object(obj.GroupVersionKind(), "default", obj.GetName())}, opts)
		if err != nil {
			return err
		}
		if item := report.Items[0]; fmt.Sprint(item.State, " ", item.Reason) != want || !strings.Contains(fmt.Sprint(item.Verdict), message) {
			return fmt.Errorf("%s is %v, want %s and %q", item, item.Verdict, want, message)
		}
		return nil
	})
}

// awaitStatus waits until the gateway has written the text into an object's status.
func (env *testEnv) awaitStatus(document, text string) {
	env.t.Helper()
	tc.Eventually(env.t, func() error {
		obj, err := env.Get(env.t, "default", document)
		if err == nil && !strings.Contains(fmt.Sprint(obj.Object["status"]), text) {
			err = fmt.Errorf("the status of %s is %v, want %q in it", obj.GetName(), obj.Object["status"], text)
		}
		return err
	})
}
