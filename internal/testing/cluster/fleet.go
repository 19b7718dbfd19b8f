package cluster

import (
	"path/filepath"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// A Member is a named cluster of a fleet, behind a proxy, with one CRD installed.
type Member struct {
	*Cluster
	Name  string
	CRD   CRD
	Proxy *Proxy
}

// NewMember installs the CRD, and creates the named objects of its kind.
func NewMember(t testing.TB, name string, c *Cluster, d CRD, objects ...string) *Member {
	t.Helper()
	m := &Member{Cluster: c, Name: name, CRD: d, Proxy: c.Proxy(t)}
	c.Install(t, d)
	m.Add(t, objects...)
	return m
}

// Add creates objects of the member's kind in the default namespace.
func (m *Member) Add(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		m.Apply(t, "default", m.CRD.Object(name))
	}
}

// Objects reads the objects of the member's kind that match the label selector, bypassing the proxy.
func (m *Member) Objects(t testing.TB, selector string) Snapshot {
	t.Helper()
	return m.Snapshot(t, m.Name, m.CRD, "", selector)
}

// A Context is one entry of a kubeconfig.
type Context struct {
	Name      string
	Config    *rest.Config
	Namespace string
}

// Kubeconfig writes a kubeconfig with the contexts, the first as the current one, and returns its path.
func Kubeconfig(t testing.TB, contexts ...Context) string {
	t.Helper()
	file := clientcmdapi.NewConfig()
	file.CurrentContext = contexts[0].Name
	for _, c := range contexts {
		file.Clusters[c.Name] = &clientcmdapi.Cluster{Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}
		file.AuthInfos[c.Name] = &clientcmdapi.AuthInfo{
			Token: c.Config.BearerToken, Impersonate: c.Config.Impersonate.UserName, ImpersonateGroups: c.Config.Impersonate.Groups,
		}
		file.Contexts[c.Name] = &clientcmdapi.Context{Cluster: c.Name, AuthInfo: c.Name, Namespace: c.Namespace}
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	Must(t, clientcmd.WriteToFile(*file, path))
	return path
}
