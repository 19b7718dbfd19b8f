package cluster

import (
	"path/filepath"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// A Context is one entry of a kubeconfig.
type Context struct {
	Name      string
	Config    *rest.Config
	Namespace string
}

// Kubeconfig writes one with the contexts, the first as the current one, and gives its path.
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
