package cluster

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
)

func TestClustersAreSeparateEnforceRBACAndSurviveARestart(t *testing.T) {
	t.Parallel()
	light := Options{NoControllers: true, NoNode: true}
	a, b := Start(t, light), Start(t, light)
	a.Apply(t, "default", ConfigMap("only-a"))
	if _, err := b.Get(t, "default", ConfigMap("only-a")); !apierrors.IsNotFound(err) {
		t.Errorf("the other cluster: %v", err)
	}
	a.RestartAPIServer(t)
	_, err := a.Get(t, "default", ConfigMap("only-a"))
	Must(t, err)

	unprivileged, err := kubernetes.NewForConfig(a.User(t, "default"))
	Must(t, err)
	if _, err := unprivileged.CoreV1().ConfigMaps("default").List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("a user with no role: %v", err)
	}
	info, err := a.Client.Discovery().ServerVersion()
	Must(t, err)
	if v, err := version.ParseSemantic(info.GitVersion); err != nil || v.Major() != 1 {
		t.Errorf("kubectl cannot use the version %s", info.GitVersion)
	}

	p := a.Proxy(t)
	p.Set(Latency(50 * time.Millisecond))
	slow, err := kubernetes.NewForConfig(p.Config())
	Must(t, err)
	started := time.Now()
	if _, err := slow.Discovery().ServerVersion(); err != nil || time.Since(started) < 50*time.Millisecond {
		t.Errorf("no latency was added: %v", err)
	}
}

// The node gets this signal when it writes to an API server that was just killed.
func TestBrokenPipeDoesNotEndTheSandbox(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGPIPE")
	}
	t.Parallel()
	c := Start(t, Options{NoControllers: true, NoNode: true})
	Must(t, c.process.Process.Signal(syscall.SIGPIPE))
	c.RestartAPIServer(t)
	c.Apply(t, "default", ConfigMap("still-up"))
}

func TestSandboxLeavesNothingBehind(t *testing.T) {
	for name, end := range map[string]func(*Cluster){
		"stdin closes": func(c *Cluster) { _ = c.Close() },
		"it is killed": func(c *Cluster) { _, _ = c.process.Process.Kill(), c.process.Wait() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, err := Launch(t.Context(), Options{NoControllers: true, NoNode: true})
			Must(t, err)
			server, err := url.Parse(c.config.Host)
			Must(t, err)
			end(c)
			Eventually(t, func() error {
				if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Host); err == nil {
					return errors.Join(errors.New("the API server still listens"), conn.Close())
				}
				if _, err := os.Stat(filepath.Dir(c.Kubeconfig)); !errors.Is(err, fs.ErrNotExist) {
					return errors.New("the directory is still there")
				}
				return nil
			})
		})
	}
}

func TestNodeJoinsThroughAKubeconfigAndSaysThatItIsSimulated(t *testing.T) {
	t.Parallel()
	c := Start(t, Options{NoNode: true})
	c.Apply(t, "default", Pod("app", "ready"))
	binary, err := Sandbox(t.Context())
	Must(t, err)
	node := exec.CommandContext(t.Context(), binary, "node", "--kubeconfig", c.Kubeconfig)
	stderr, err := node.StderrPipe()
	Must(t, err)
	Must(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() })
	if notice, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.Contains(notice, "runs no container") {
		t.Errorf("it said %q", notice)
	}
	Eventually(t, func() error {
		pod, err := c.Client.CoreV1().Pods("default").Get(t.Context(), "app", metav1.GetOptions{})
		if err == nil && pod.Status.Phase != corev1.PodRunning {
			err = fmt.Errorf("the pod is %s", pod.Status.Phase)
		}
		return err
	})
}
