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

const user = "upyet-serve"

// Kubeconfig has a context for each member, under its name, and a current one for all of them, in the namespace.
func (s *Server) Kubeconfig(namespace string) *clientcmdapi.Config {
	config := clientcmdapi.NewConfig()
	config.AuthInfos[user] = &clientcmdapi.AuthInfo{Token: s.token}
	add := func(name, slug, namespace string) {
		config.Clusters[name] = &clientcmdapi.Cluster{Server: s.URL() + "/clusters/" + slug, CertificateAuthorityData: s.ca}
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: user, Namespace: namespace}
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

// WriteKubeconfig writes the whole file or nothing, for its owner alone. The
// function that it gives removes the file, unless that has been replaced.
func WriteKubeconfig(config *clientcmdapi.Config, path string) (remove func(), err error) {
	data, err := clientcmd.Write(*config)
	if err == nil {
		err = replaceable(path)
	}
	if err == nil {
		err = atomicfile.Write(path, data, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("write the kubeconfig %s: %w", path, atomicfile.Cause(err))
	}
	return func() {
		if now, err := os.ReadFile(path); err == nil && bytes.Equal(now, data) {
			_ = os.Remove(path)
		}
	}, nil
}

// replaceable keeps a slip from costing someone a file, such as their real kubeconfig.
func replaceable(path string) error {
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
	if old, err := clientcmd.Load(data); len(bytes.TrimSpace(data)) == 0 || err == nil && len(old.AuthInfos) == 1 && old.AuthInfos[user] != nil {
		return nil
	}
	return errors.New("upyet serve did not write what it holds, which would be lost; name a new file")
}
