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

// A stage is a running gateway, and its cluster.
type stage struct {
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

// start runs the gateway until the test ends, which it has to survive.
func start(t *testing.T, c *tc.Cluster, kubeconfig string, flags ...string) *stage {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot send another an interrupt on Windows")
	}
	s := &stage{Cluster: c, t: t, address: tc.FreeAddress(t)}
	var log bytes.Buffer
	cmd := exec.Command("gateway", append(flags, "--kubeconfig", kubeconfig, "--listen", s.address.String())...) //nolint:noctx // It is interrupted, not killed.
	cmd.Stderr = &log
	tc.Must(t, cmd.Start())
	t.Cleanup(func() {
		if err := errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil || t.Failed() {
			t.Errorf("it ended with %v:\n%s", err, &log)
		}
	})
	return s
}

// backend puts a Service with port 80, whose endpoint answers with its name.
func (s *stage) backend(namespace, name string) {
	b := tc.Serve(s.t, tc.Says(name))
	s.Apply(s.t, namespace, tc.Service(name, "ports: [{port: 80}]"), tc.Slice(name, fmt.Sprintf("{port: %d}", b.Port()), tc.Endpoint(b.Addr().String())))
}

// get gives the body of a 200, and otherwise the status.
func (s *stage) get(hostAndPath string) string {
	host, path, _ := strings.Cut(hostAndPath, "/")
	req, _ := http.NewRequest(http.MethodGet, fmt.Sprintf("http://%s/%s", s.address, path), nil) //nolint:noctx // The client has a timeout.
	req.Host = host
	resp, err := (&http.Client{Timeout: tc.Limit}).Do(req)
	if err != nil {
		return err.Error()
	}
	body, _ := io.ReadAll(resp.Body)
	if _ = resp.Body.Close(); resp.StatusCode != http.StatusOK {
		return fmt.Sprint(resp.StatusCode)
	}
	return string(body)
}

func (s *stage) answers(hostAndPath, want string) {
	s.t.Helper()
	tc.Eventually(s.t, func() error {
		if got := s.get(hostAndPath); got != want {
			return fmt.Errorf("%s gets %s, want %s", hostAndPath, got, want)
		}
		return nil
	})
}

// keepsAnswering sends one request after another while work runs, and all must get the answer.
func (s *stage) keepsAnswering(hostAndPath, want string, work func()) {
	done := make(chan struct{})
	var sending sync.WaitGroup
	sending.Go(func() {
		for last := false; !last; {
			select {
			case <-done:
				last = true
			case <-time.After(20 * time.Millisecond):
			}
			if got := s.get(hostAndPath); got != want {
				s.t.Errorf("%s got %s, want %s", hostAndPath, got, want)
				return
			}
		}
	})
	defer sending.Wait()
	defer close(done)
	work()
}

// judged returns once upyet, with a probe, gives the object this state and reason, and says so.
func (s *stage) judged(document, want, says string) {
	s.t.Helper()
	obj := tc.Parse(s.t, document)
	opts := wait.Options{Probe: &wait.Probe{}}
	tc.Eventually(s.t, func() error {
		report, err := wait.Look(s.t.Context(), s.Config(), []wait.Target{wait.Object(obj.GroupVersionKind(), "default", obj.GetName())}, opts)
		if err != nil {
			return err
		}
		if item := report.Items[0]; fmt.Sprint(item.State, " ", item.Reason) != want || !strings.Contains(fmt.Sprint(item.Verdict), says) {
			return fmt.Errorf("%s is %v, want %s and %q", item, item.Verdict, want, says)
		}
		return nil
	})
}

// reports returns once the gateway has written the text into an object's status.
func (s *stage) reports(document, text string) {
	s.t.Helper()
	tc.Eventually(s.t, func() error {
		obj, err := s.Get(s.t, "default", document)
		if err == nil && !strings.Contains(fmt.Sprint(obj.Object["status"]), text) {
			err = fmt.Errorf("the status of %s is %v, want %q in it", obj.GetName(), obj.Object["status"], text)
		}
		return err
	})
}
