package cli

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/textproto"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

// The environment variables of KubeFleet's member agent.
const (
	memberNameVariable = "MEMBER_CLUSTER_NAME"
	hubURLVariable     = "HUB_SERVER_URL"
	tokenFileVariable  = "CONFIG_PATH"
	certFileVariable   = "IDENTITY_CERT"
	keyFileVariable    = "IDENTITY_KEY"
	caFileVariable     = "CA_BUNDLE"
	caDataVariable     = "HUB_CERTIFICATE_AUTHORITY"
	headersVariable    = "HUB_KUBE_HEADER"
)

// hubAccess is how KubeFleet's member chart says to reach the hub. The rest is in the environment.
type hubAccess struct{ useCertificate, insecure bool }

func (h hubAccess) config() (*rest.Config, error) {
	cfg := &rest.Config{Host: os.Getenv(hubURLVariable)}
	if cfg.Host == "" {
		return nil, errors.New("give the hub's address in the variable " + hubURLVariable)
	}
	return cfg, errors.Join(h.setTrust(cfg), h.setCredentials(cfg), setHeaders(cfg))
}

func (h hubAccess) setTrust(cfg *rest.Config) (err error) {
	file, data := os.Getenv(caFileVariable), os.Getenv(caDataVariable)
	switch {
	case h.insecure:
		cfg.Insecure = true
	case file != "" && data != "":
		return fmt.Errorf("both %s and %s give the hub's CA; empty one of them", caFileVariable, caDataVariable)
	default:
		cfg.CAFile = file
		cfg.CAData, err = base64.StdEncoding.DecodeString(data)
	}
	if err != nil {
		return fmt.Errorf("%s must be the hub's CA in base64, as in a kubeconfig's certificate-authority-data: %w", caDataVariable, err)
	}
	return nil
}

func (h hubAccess) setCredentials(cfg *rest.Config) error {
	if h.useCertificate {
		cfg.CertFile, cfg.KeyFile = os.Getenv(certFileVariable), os.Getenv(keyFileVariable)
		if cfg.CertFile == "" || cfg.KeyFile == "" {
			return fmt.Errorf("--use-ca-auth needs the files of a certificate and its key, in %s and %s", certFileVariable, keyFileVariable)
		}
		return nil
	}
	file := os.Getenv(tokenFileVariable)
	if file == "" {
		return fmt.Errorf("name the file with the hub's token in the variable %s, or pass --use-ca-auth", tokenFileVariable)
	}
	// Unlike BearerTokenFile, this lets the sidecar write the file late, and reads it again after a 401.
	cfg.Wrap(transport.ResettableTokenSourceWrapTransport(transport.NewCachedFileTokenSource(file)))
	return nil
}

func setHeaders(cfg *rest.Config) error {
	text := strings.TrimSpace(os.Getenv(headersVariable))
	if text == "" {
		return nil
	}
	headers, err := textproto.NewReader(bufio.NewReader(strings.NewReader(text + "\n\n"))).ReadMIMEHeader()
	if err != nil {
		return errors.New(headersVariable + " must have one header on each line, as Name: value") // The error quotes the line, which may be a credential.
	}
	cfg.Wrap(func(next http.RoundTripper) http.RoundTripper { return headerTransport{next, http.Header(headers)} })
	return nil
}

type headerTransport struct {
	next    http.RoundTripper
	headers http.Header
}

func (t headerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	maps.Copy(req.Header, t.headers)
	return t.next.RoundTrip(req)
}
