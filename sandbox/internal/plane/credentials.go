package plane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

const (
	certFile       = "tls.crt"
	keyFile        = "tls.key"
	tokenFile      = "tokens.csv"
	kubeconfigFile = "kubeconfig"
	contextName    = "sandbox"
)

func (p *Plane) writeCredentials() error {
	cert, key, err := selfSigned()
	if err != nil {
		return err
	}
	token := rand.Text()
	return errors.Join(
		os.WriteFile(p.path(certFile), cert, 0o600),
		os.WriteFile(p.path(keyFile), key, 0o600),
		os.WriteFile(p.path(tokenFile), []byte(token+",admin,admin,system:masters\n"), 0o600),
		clientcmd.WriteToFile(clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{contextName: {Server: loopbackURL(p.ports.api), CertificateAuthorityData: cert}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
			Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: "admin"}},
			CurrentContext: contextName,
		}, p.Kubeconfig()),
	)
}

// selfSigned makes the one key pair that serves TLS, authenticates to etcd
// and signs service account tokens.
func selfSigned() (cert, key []byte, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "upyet-sandbox"},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		IPAddresses:           []net.IP{net.ParseIP(loopback)},
		DNSNames:              []string{"localhost"},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		return nil, nil, err
	}
	key, err = keyutil.MarshalPrivateKeyToPEM(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), key, err
}
