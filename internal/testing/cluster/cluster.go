// Package cluster provides real clusters for tests, a proxy that injects faults in front of their
// API server, and builders for manifests. It runs the sandbox as a child process, and never links
// it.
package cluster

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Options choose what a cluster runs besides its API server.
type Options struct {
	NoControllers, NoNode bool
	// RealBackOff makes the node back off for as long as a kubelet does, instead of a fortieth of that.
	RealBackOff bool
}

// Cluster is a running sandbox.
type Cluster struct {
	// Kubeconfig is the path of an admin's kubeconfig.
	Kubeconfig string
	Client     kubernetes.Interface
	Dynamic    dynamic.Interface

	config  *rest.Config
	process *exec.Cmd
	stderr  bytes.Buffer

	mu       sync.Mutex
	commands io.WriteCloser
	replies  *bufio.Reader
}

// Launch starts a cluster, which runs until Close is called or this process exits.
func Launch(ctx context.Context, opts Options) (*Cluster, error) {
	binary, err := Sandbox(ctx)
	if err != nil {
		return nil, err
	}
	args := []string{fmt.Sprint("--no-controllers=", opts.NoControllers), fmt.Sprint("--no-node=", opts.NoNode), "--binaries=" + os.Getenv(ControlPlaneVariable)}
	if !opts.RealBackOff {
		args = append(args, "--back-off=250ms")
	}
	c := &Cluster{process: exec.Command(binary, args...)} //nolint:noctx // Closing its stdin lets it clean up, where a context would kill it.
	c.process.Stderr = &c.stderr
	c.commands, err = c.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.replies = bufio.NewReader(stdout)
	if err := c.process.Start(); err != nil {
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	if err := c.connect(); err != nil {
		return nil, errors.Join(fmt.Errorf("start the sandbox: %w", err), c.Close())
	}
	return c, nil
}

func (c *Cluster) connect() error {
	line, err := c.replies.ReadString('\n')
	if err != nil {
		return err
	}
	c.Kubeconfig = strings.TrimSpace(line)
	c.config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	if err != nil {
		return err
	}
	return c.newClients()
}

func (c *Cluster) newClients() (err error) {
	c.config.QPS, c.config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	c.Client, err = kubernetes.NewForConfig(c.config)
	if err != nil {
		return err
	}
	c.Dynamic, err = dynamic.NewForConfig(c.config)
	return err
}

// Close stops the cluster, and returns once its directory is gone.
func (c *Cluster) Close() error {
	_ = c.commands.Close()
	if err := c.process.Wait(); err != nil {
		return fmt.Errorf("the sandbox ended with %w: %s", err, &c.stderr)
	}
	return nil
}

// Start starts a cluster for one test, for example one that stops the API server.
func Start(t testing.TB, opts Options) *Cluster {
	t.Helper()
	c, err := Launch(t.Context(), opts)
	Must(t, err)
	t.Cleanup(func() { Must(t, c.Close()) })
	return c
}

// Shared returns a function that returns the same cluster to every test of a package. The cluster
// starts on first use, and stops when the test binary exits.
func Shared(opts Options) func(testing.TB) *Cluster {
	launch := sync.OnceValues(func() (*Cluster, error) { return Launch(context.Background(), opts) })
	return func(t testing.TB) *Cluster {
		t.Helper()
		c, err := launch()
		Must(t, err)
		return c
	}
}

// Config returns an admin's client configuration.
func (c *Cluster) Config() *rest.Config { return rest.CopyConfig(c.config) }

// StopAPIServer kills the API server.
func (c *Cluster) StopAPIServer(t testing.TB) { t.Helper(); c.command(t, "stop") }

// StartAPIServer returns once the API server is ready again.
func (c *Cluster) StartAPIServer(t testing.TB) { t.Helper(); c.command(t, "start") }

// RestartAPIServer kills the API server, and returns once it is ready again.
func (c *Cluster) RestartAPIServer(t testing.TB) { t.Helper(); c.command(t, "restart") }

func (c *Cluster) command(t testing.TB, command string) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := fmt.Fprintln(c.commands, command)
	Must(t, err)
	if reply, err := c.replies.ReadString('\n'); strings.TrimSpace(reply) != "ok" {
		t.Fatalf("sandbox %s: %s %v", command, reply, err)
	}
}
