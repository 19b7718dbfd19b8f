package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/internal/install"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// A daemon is a program that runs until the test ends. A failing test shows the end of its log.
type daemon struct {
	*os.Process
	logFile string
	kill    func()
}

func startDaemon(t *testing.T, env []string, program string, args ...string) daemon {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	tc.Must(t, err)
	cmd := exec.Command(program, args...) //nolint:noctx // Its clean-up kills it, and waits.
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), log, log
	tc.Must(t, cmd.Start())
	d := daemon{Process: cmd.Process, logFile: log.Name(), kill: sync.OnceFunc(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), log.Close() })}
	t.Cleanup(func() {
		d.kill()
		if text := d.log(t); t.Failed() || strings.Contains(text, "DATA RACE") {
			t.Errorf("the log of %s:\n%s", filepath.Base(program), text[max(len(text)-6000, 0):])
		}
	})
	return d
}

func (d daemon) log(t *testing.T) string {
	text, err := os.ReadFile(d.logFile)
	tc.Must(t, err)
	return string(text)
}

// A memberPod is the container of KubeFleet's member chart. A test cannot be in a pod, so
// it gets its account from KUBECONFIG, and listens on loopback in place of the chart's ports.
type memberPod struct {
	args, env []string
	tokenFile string
	// probes and metrics have the two addresses of each.
	probes, metrics [2]string
}

func newMemberPod(t *testing.T, kubeconfig string, args, env []string) memberPod {
	p := memberPod{tokenFile: filepath.Join(t.TempDir(), "token")}
	for i, prefix := range []string{"--hub-", "--"} {
		p.probes[i], p.metrics[i] = tc.FreeAddress(t).String(), tc.FreeAddress(t).String()
		args = append(args, prefix+"health-probe-bind-address="+p.probes[i], prefix+"metrics-bind-address="+p.metrics[i])
	}
	p.args, p.env = args, slices.Concat(env, []string{"CONFIG_PATH=" + p.tokenFile, "KUBECONFIG=" + kubeconfig})
	return p
}

// writeToken does what the chart's sidecar does, with a new token of the member's identity.
func (p memberPod) writeToken(t *testing.T, m tc.Membership) (token string) {
	cfg, err := clientcmd.BuildConfigFromFlags("", m.Hub.AccountKubeconfig(t, m.Name))
	tc.Must(t, err)
	tc.Must(t, os.WriteFile(p.tokenFile, []byte(cfg.BearerToken), 0o600))
	return cfg.BearerToken
}

func awaitPage(t *testing.T, url string, code int, text string) {
	t.Helper()
	tc.Eventually(t, func() error {
		response, err := http.Get("http://" + url)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		if err == nil && (response.StatusCode != code || !strings.Contains(string(body), text)) {
			err = fmt.Errorf("%s gives %d, want %d and %q:\n%s", url, response.StatusCode, code, text, body)
		}
		return err
	})
}

// One cluster is the hub and the member, with an identity for each part.
func TestStartedAsByKubeFleetsMemberChart(t *testing.T) {
	t.Parallel()
	c := shared(t)
	for _, side := range []install.Side{install.Hub, install.Member} {
		crd, err := install.Manifests(side, install.Options{})
		tc.Must(t, err)
		c.ApplyStream(t, crd)
	}
	c.ApplyStream(t, []byte(tc.MembershipCRD))
	m, onMember := c.NewMembership(t), c.NewMembership(t)
	c.GrantAsMemberChart(t, onMember.User())
	m.Join(t)

	// The hub is behind a gateway that needs a header, and that refuses a token once it has expired.
	var expired atomic.Value
	hub := c.Proxy(t)
	hub.Set(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Header.Get("X-Tenant") != "blue" || r.Header.Get("Authorization") == expired.Load() {
			server = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
		}
		server.ServeHTTP(w, r)
	})
	pod := newMemberPod(t, c.AccountKubeconfig(t, onMember.Name),
		strings.Fields("--leader-elect=true --tls-insecure=false --v=5 -add_dir_header --enable-pprof=true --pprof-port=6065 --hub-pprof-port=6066 "+
			"--work-applier-priority-linear-equation-coeff-a -3 --region=eu --skip=jobs"),
		[]string{
			"MEMBER_CLUSTER_NAME=" + m.Name, "HUB_SERVER_URL=" + hub.Config().Host, "HUB_KUBE_HEADER=X-Tenant: blue",
			"HUB_CERTIFICATE_AUTHORITY=" + base64.StdEncoding.EncodeToString(hub.Config().CAData),
		})
	agent := startDaemon(t, pod.env, "upyet", pod.args...)
	awaitPage(t, pod.probes[0]+"/healthz", http.StatusOK, "ok")
	awaitPage(t, pod.probes[0]+"/readyz/gate", http.StatusInternalServerError, "token")

	token := pod.writeToken(t, m)
	m.AwaitAgent(t, "Joined", metav1.ConditionTrue)
	startApply(t, c.Kubeconfig, tc.In(m.Namespace, tc.Work(m.Name, "", tc.In(m.Name, tc.Job("broken", "fail"))))).ends(0)
	for i := range pod.probes {
		awaitPage(t, pod.probes[i]+"/readyz", http.StatusOK, "ok")
		awaitPage(t, pod.metrics[i]+"/metrics", http.StatusOK, fmt.Sprintf("upyet_agent_leader{member=%q} 1", m.Name))
	}

	expired.Store("Bearer " + token)
	pod.writeToken(t, m)
	m.Leave(t)
	m.AwaitAgent(t, "Joined", metav1.ConditionFalse)
	if log := agent.log(t); strings.Count(log, "--add_dir_header") != 1 || strings.Contains(log, token) {
		t.Error("it has not named the ignored flags once, or has printed the token")
	}
}
