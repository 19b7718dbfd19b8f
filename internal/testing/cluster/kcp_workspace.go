package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/kube"
)

// A KCPWorkspace is a workspace of a real kcp or of the mock. Its Cluster has no process of its own to stop.
type KCPWorkspace struct {
	*Cluster
	// Path is a name such as root:org, and ID that of the logical cluster.
	Path, ID string

	binder binder
}

// A binder starts a change of an APIBinding.
type binder interface {
	bind(t testing.TB, w *KCPWorkspace, d CRD)
	unbind(t testing.TB, w *KCPWorkspace, d CRD)
}

func newKCPWorkspace(t testing.TB, base *rest.Config, path, id string, b binder) *KCPWorkspace {
	t.Helper()
	cfg := rest.CopyConfig(base)
	cfg.Host += "/clusters/" + path
	c := &Cluster{Kubeconfig: Kubeconfig(t, Context{Name: path, Config: cfg}), config: cfg}
	Must(t, c.newClients())
	return &KCPWorkspace{Cluster: c, Path: path, ID: id, binder: b}
}

// OnKCP runs a test in a workspace of the mock, and in one of a real kcp if there is one. That keeps the two alike.
func OnKCP(t *testing.T, test func(*testing.T, *KCPWorkspace)) {
	t.Run("mock", func(t *testing.T) { test(t, MockWorkspace(t, "v1alpha2", "v1alpha1")) })
	t.Run("real", func(t *testing.T) {
		kcp := StartKCP(t)
		test(t, kcp.Workspace(t, kcp.Root, "team"))
	})
}

// MockWorkspace returns root:team of a KCP mock that serves APIBindings in the versions. It has
// a sandbox of its own, which every other test would take for kcp.
func MockWorkspace(t testing.TB, versions ...string) *KCPWorkspace {
	t.Helper()
	const team = "root:team"
	c, bindings := Start(t, Options{NoControllers: true, NoNode: true}), CRD{Group: "apis.kcp.io", Kind: "APIBinding", Versions: versions, ClusterScoped: true}
	c.Install(t, bindings)
	p, kcp, m := c.Proxy(t), KCP(map[string]Workspace{"root": {}, team: {}}), &mockBinder{bindings: bindings}
	p.Set(func(w http.ResponseWriter, r *http.Request, server http.Handler) { kcp(w, r, m.holdWatches(server)) })
	return newKCPWorkspace(t, p.Config(), team, mockID(team), m)
}

func (d CRD) name() string { return d.Plural() + "." + d.Group }

func apiBinding(d CRD) string {
	return object("apis.kcp.io/v1alpha2", "APIBinding", d.name(), "reference: {export: {path: root, name: "+d.name()+"}}")
}

// Bind brings the kind, or a new schema of it, by an APIBinding. It returns once discovery lists its first version.
func (w *KCPWorkspace) Bind(t testing.TB, d CRD) {
	t.Helper()
	w.binder.bind(t, w, d)
	w.awaitKind(t, d.Group+"/"+d.versions()[0], d.Kind)
}

// Unbind deletes the kind's APIBinding, and returns once a list of it gets 404.
func (w *KCPWorkspace) Unbind(t testing.TB, d CRD) {
	t.Helper()
	w.binder.unbind(t, w, d)
	objects := w.Resource(Parse(t, d.Object("any")).GroupVersionKind(), "")
	Eventually(t, func() error {
		_, err := objects.List(t.Context(), metav1.ListOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(fmt.Errorf("%s is still bound", d.Kind), err)
	})
}

// Tenant returns the configuration of a new user who may enter the workspace, and has only these rules in all of it.
func (w *KCPWorkspace) Tenant(t testing.TB, rules ...rbacv1.PolicyRule) *rest.Config {
	t.Helper()
	cfg := w.User(t, "")
	name := metav1.ObjectMeta{Name: cfg.Impersonate.UserName}
	role := &rbacv1.ClusterRole{ObjectMeta: name, Rules: append([]rbacv1.PolicyRule{{Verbs: []string{"access"}, NonResourceURLs: []string{"/"}}}, rules...)}
	_, err := w.Client.RbacV1().ClusterRoles().Create(t.Context(), role, metav1.CreateOptions{})
	Must(t, err)
	_, err = w.Client.RbacV1().ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name.Name}},
	}, metav1.CreateOptions{})
	Must(t, err)
	w.awaitRule(t, name.Name, "", rules[0])
	return cfg
}

// A mockBinder does the work of kcp's controller. As there, the APIBinding changes before discovery does.
type mockBinder struct {
	bindings CRD
	// bound has the name of each kind that is bound as a key.
	bound sync.Map
}

// holdWatches keeps the watch of a bound kind open until its timeout, as kcp does whatever becomes of the binding.
func (m *mockBinder) holdWatches(server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		group, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/apis/"), "/")
		_, bound := m.bound.Load(path.Base(r.URL.Path) + "." + group)
		timeout, _ := time.ParseDuration(r.URL.Query().Get("timeoutSeconds") + "s")
		deadline := time.Now().Add(timeout)
		server.ServeHTTP(w, r)
		if bound && requestOf(r).Watch() {
			kube.Sleep(r.Context(), time.Until(deadline), nil)
		}
	})
}

func (m *mockBinder) bind(t testing.TB, w *KCPWorkspace, d CRD) {
	t.Helper()
	m.bound.Store(d.name(), true)
	binding := m.bindings.Object(d.name())
	w.Apply(t, "", binding)
	w.Patch(t, "", binding, fmt.Sprintf("status: {phase: Bound, boundResources: [{group: %s, resource: %s, schema: {UID: %s}}]}", d.Group, d.Plural(), Unique()))
	w.Apply(t, "", strings.Replace(d.String(), "metadata: {", "metadata: {labels: {"+boundLabel+": ''}, ", 1))
}

func (m *mockBinder) unbind(t testing.TB, w *KCPWorkspace, d CRD) {
	t.Helper()
	w.Delete(t, "", m.bindings.Object(d.name()))
	w.Uninstall(t, d)
	m.bound.Delete(d.name())
}
