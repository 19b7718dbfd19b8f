package server

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/upyet/upyet/internal/atomicfile"
)

const userName = "upyet-serve"

// Kubeconfig returns a kubeconfig with a context for each member, under its name. Its current
// context covers all members, and uses the given namespace.
func (s *Server) Kubeconfig(namespace string) *clientcmdapi.Config {
	config := clientcmdapi.NewConfig()
	config.AuthInfos[userName] = &clientcmdapi.AuthInfo{Token: s.token}
	add := func(name, slug, namespace string) {
		config.Clusters[name] = &clientcmdapi.Cluster{Server: s.URL() + "/clusters/" + slug, CertificateAuthorityData: s.ca}
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: userName, Namespace: namespace}
	}
	for _, m := range s.members {
		add(m.Name, m.slug, m.Namespace)
	}
	for config.CurrentContext = "all"; config.Contexts[config.CurrentContext] != nil; {
		config.CurrentContext += "-clusters"
	}
	add(config.CurrentContext, wildcard, namespace)
	return config
}

// WriteKubeconfig writes the file atomically, readable only by its owner. The returned function
// removes the file, unless it has been replaced since.
func WriteKubeconfig(config *clientcmdapi.Config, path string) (remove func(), err error) {
	data, err := clientcmd.Write(*config)
	if err == nil {
		err = checkReplaceable(path)
	}
	if err == nil {
		err = atomicfile.Write(path, data, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("write the kubeconfig %s: %w", path, atomicfile.Cause(err))
	}
	return func() {
		if current, err := os.ReadFile(path); err == nil && bytes.Equal(current, data) {
			_ = os.Remove(path)
		}
	}, nil
}

// checkReplaceable returns an error unless the file is missing, empty or written by upyet serve.
// That keeps a mistyped path from destroying a file, such as the user's real kubeconfig.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file; name a new one")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if old, err := clientcmd.Load(data); len(bytes.TrimSpace(data)) == 0 || err == nil && len(old.AuthInfos) == 1 && old.AuthInfos[userName] != nil {
		return nil
	}
	return errors.New("upyet serve did not write what it holds, which would be lost; name a new file")
}
