package cluster

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// KCPServer is a real kcp with one shard.
type KCPServer struct {
	// Root is the workspace root, as kcp's admin.
	Root *KCPWorkspace
	// Wildcard is the configuration for /clusters/*, which only the shard's admin may read.
	Wildcard *rest.Config

	base *rest.Config
}

// StartKCP runs kcp on loopback until the test ends, or skips the test.
func StartKCP(t testing.TB) *KCPServer {
	t.Helper()
	binary, dir, ports := program(t, "kcp", KCPVariable), t.TempDir(), freePorts(t, 3)
	url, kubeconfig := "https://127.0.0.1:"+ports[0], filepath.Join(dir, "admin.kubeconfig")
	// Without its own URLs, kcp would call itself at the machine's external address.
	process := exec.Command(binary, "start", "--root-directory", dir, "--kubeconfig-path", kubeconfig, //nolint:noctx // It has to outlast the test's context, for cleanups.
		"--bind-address", "127.0.0.1", "--secure-port", ports[0], "--shard-base-url", url, "--shard-external-url", url,
		"--embedded-etcd-client-port", ports[1], "--embedded-etcd-peer-port", ports[2])
	log, err := os.Create(filepath.Join(dir, "log"))
	Must(t, err)
	process.Stdout, process.Stderr = log, log
	Must(t, errors.Join(process.Start(), log.Close()))
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = process.Wait()
	}()
	t.Cleanup(func() {
		_ = process.Process.Kill()
		<-exited
	})

	s := &KCPServer{}
	Eventually(t, func() error {
		select {
		case <-exited:
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("kcp has exited:\n%s", output[max(len(output)-4096, 0):])
		default:
		}
		return s.load(kubeconfig, url)
	})
	s.Root = s.workspace(t, "root", "root")
	Eventually(t, func() error {
		return s.Root.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(t.Context()).Error()
	})
	return s
}

func freePorts(t testing.TB, n int) (ports []string) {
	t.Helper()
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Must(t, err)
		defer func() { Must(t, listener.Close()) }()
		ports = append(ports, strconv.Itoa(int(listener.Addr().(*net.TCPAddr).AddrPort().Port())))
	}
	return ports
}

func (s *KCPServer) load(kubeconfig, url string) error {
	file, err := clientcmd.LoadFromFile(kubeconfig)
	if err != nil {
		return err
	}
	s.base, err = clientcmd.NewNonInteractiveClientConfig(*file, "base", nil, nil).ClientConfig()
	if err != nil {
		return err
	}
	s.Wildcard, err = clientcmd.NewNonInteractiveClientConfig(*file, "shard-base", nil, nil).ClientConfig()
	if err != nil {
		return err
	}
	s.base.Host, s.Wildcard.Host, s.Wildcard.QPS = url, url+"/clusters/*", -1
	return nil
}

func (s *KCPServer) workspace(t testing.TB, path, id string) *KCPWorkspace {
	t.Helper()
	return newKCPWorkspace(t, s.base, path, id, s)
}

// Workspace creates a workspace below parent, and returns once it is Ready and has its default namespace.
func (s *KCPServer) Workspace(t testing.TB, parent *KCPWorkspace, name string) *KCPWorkspace {
	t.Helper()
	document := object("tenancy.kcp.io/v1alpha1", "Workspace", name)
	parent.awaitKind(t, "tenancy.kcp.io/v1alpha1", "Workspace") // A workspace is Ready before it serves what it binds.
	parent.Apply(t, "", document)
	var id string
	Eventually(t, func() error {
		obj, err := parent.Get(t, "", document)
		if err != nil {
			return err
		}
		if phase, _, _ := unstructured.NestedString(obj.Object, "status", "phase"); phase != "Ready" {
			return fmt.Errorf("the workspace %s has the status %v", name, obj.Object["status"])
		}
		id, _, err = unstructured.NestedString(obj.Object, "spec", "cluster")
		return err
	})
	w := s.workspace(t, parent.Path+":"+name, id)
	Eventually(t, func() error {
		_, err := w.Get(t, "", Namespace("default"))
		return err
	})
	return w
}

// Export adds the kind to an APIExport in root, or gives it a new schema there, and returns an APIBinding of that.
func (s *KCPServer) Export(t testing.TB, d CRD) (binding string) {
	t.Helper()
	schemaName := Unique() + "." + d.name()
	s.Root.Apply(t, "", resourceSchema(t, schemaName, d), object("apis.kcp.io/v1alpha2", "APIExport", d.name(),
		fmt.Sprintf("resources: [{name: %s, group: %s, schema: %s, storage: {crd: {}}}]", d.Plural(), d.Group, schemaName)))
	return apiBinding(d)
}

// resourceSchema returns the APIResourceSchema that declares the same as a CRD.
func resourceSchema(t testing.TB, name string, d CRD) string {
	t.Helper()
	obj := Parse(t, d.String())
	obj.SetAPIVersion("apis.kcp.io/v1alpha1")
	obj.SetKind("APIResourceSchema")
	obj.SetName(name)
	spec := obj.Object["spec"].(map[string]any)
	spec["conversion"] = map[string]any{"strategy": "None"}
	names := spec["names"].(map[string]any)
	names["singular"], names["listKind"] = strings.ToLower(d.Kind), d.Kind+"List"
	for _, item := range spec["versions"].([]any) {
		version := item.(map[string]any)
		version["schema"] = version["schema"].(map[string]any)["openAPIV3Schema"]
	}
	data, err := obj.MarshalJSON()
	Must(t, err)
	return string(data)
}

func (s *KCPServer) bind(t testing.TB, w *KCPWorkspace, d CRD) {
	t.Helper()
	w.Apply(t, "", s.Export(t, d))
}

func (s *KCPServer) unbind(t testing.TB, w *KCPWorkspace, d CRD) {
	t.Helper()
	w.Delete(t, "", apiBinding(d))
}
