// Package plane starts and stops the control plane's processes. It never
// listens on anything but loopback.
package plane

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	dirPrefix = "upyet-sandbox-"
	// startLimit is generous, for machines that compile while they test.
	startLimit = 3 * time.Minute
)

// Options choose what a Plane runs.
type Options struct {
	// Binaries is a directory of programs to run in place of the linked ones.
	Binaries string
	// NoControllers leaves the controller manager out.
	NoControllers bool
}

// Plane is a running control plane. It is not safe for concurrent use.
type Plane struct {
	opts     Options
	dir      string
	ports    ports
	client   kubernetes.Interface
	children map[Component]*child
	crashed  chan error
}

// Start returns once pods can be created in the default namespace.
func Start(ctx context.Context, opts Options) (*Plane, error) {
	dir, err := os.MkdirTemp("", dirPrefix)
	if err != nil {
		return nil, err
	}
	p := &Plane{opts: opts, dir: dir, children: map[Component]*child{}, crashed: make(chan error, 1)}
	if err := p.start(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Plane) start(ctx context.Context) error {
	var err error
	if p.ports, err = reservePorts(firstPort, portCount); err != nil {
		return err
	}
	if err := p.writeCredentials(); err != nil {
		return fmt.Errorf("write credentials: %w", err)
	}
	cfg, err := clientcmd.BuildConfigFromFlags("", p.Kubeconfig())
	if err != nil {
		return err
	}
	cfg.QPS, cfg.Timeout = -1, 5*time.Second
	if p.client, err = kubernetes.NewForConfig(cfg); err != nil {
		return err
	}

	if err := p.spawn(Etcd, p.etcdFlags()); err != nil {
		return err
	}
	if err := p.await(ctx, Etcd, func(ctx context.Context) error { return dial(ctx, p.ports.etcd) }); err != nil {
		return err
	}
	if err := p.StartAPIServer(ctx); err != nil || p.opts.NoControllers {
		return err
	}
	if err := p.spawn(Controllers, p.controllerFlags()); err != nil {
		return err
	}
	return p.await(ctx, Controllers, func(ctx context.Context) error {
		_, err := p.client.CoreV1().ServiceAccounts("default").Get(ctx, "default", metav1.GetOptions{})
		return err
	})
}

// Kubeconfig is the path of a cluster admin's kubeconfig.
func (p *Plane) Kubeconfig() string { return p.path(kubeconfigFile) }

// Crashed delivers an error when a component ends unasked.
func (p *Plane) Crashed() <-chan error { return p.crashed }

// StartAPIServer returns once the API server is ready.
func (p *Plane) StartAPIServer(ctx context.Context) error {
	if p.children[APIServer] != nil {
		return nil
	}
	if err := p.spawn(APIServer, p.apiServerFlags()); err != nil {
		return err
	}
	return p.await(ctx, APIServer, func(ctx context.Context) error {
		return p.client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

// StopAPIServer kills the API server, with no graceful shutdown.
func (p *Plane) StopAPIServer() { p.stop(APIServer) }

// Close kills every component and removes the directory.
func (p *Plane) Close() {
	for _, c := range []Component{Controllers, APIServer, Etcd} {
		p.stop(c)
	}
	p.ports.release()
	RemoveDir(p.dir)
}

// RemoveDir removes a sandbox's directory, and refuses any other.
func RemoveDir(dir string) {
	if strings.HasPrefix(filepath.Base(dir), dirPrefix) {
		_ = os.RemoveAll(dir)
	}
}

func (p *Plane) await(ctx context.Context, c Component, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case err := <-p.crashed:
			return err
		case <-ctx.Done():
			return fmt.Errorf("%s did not become ready: %w", c, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (p *Plane) path(name string) string { return filepath.Join(p.dir, name) }
