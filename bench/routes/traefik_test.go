package routes_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// traefikVariable names the program, if it is not on the PATH.
const traefikVariable = "UPYET_TRAEFIK"

// An env is a cluster with a real Traefik, a Gateway named public and a working Service named web.
type env struct {
	*tc.Cluster
	t                          *testing.T
	http, https                netip.AddrPort
	backend, failing, dropping tc.Backend
	roots                      *x509.CertPool
	start                      func()
}

func newEnv(t *testing.T) *env {
	program, err := exec.LookPath(cmp.Or(os.Getenv(traefikVariable), "traefik"))
	switch {
	case err != nil && os.Getenv(traefikVariable) != "":
		t.Fatal(err)
	case err != nil:
		t.Skipf("this needs Traefik 3.7 on the PATH or in %s; conda-forge has it as traefik", traefikVariable)
	}
	e := &env{t: t, http: tc.FreeAddress(t), https: tc.FreeAddress(t), backend: tc.Serve(t, tc.Says("ok")), roots: x509.NewCertPool()}
	e.failing = tc.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	e.dropping = tc.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	e.Cluster = tc.Start(t, tc.Options{NoControllers: true, NoNode: true})
	e.InstallGatewayAPI(t, "GatewayClass", "Gateway", "HTTPRoute", "GRPCRoute", "TLSRoute", "ReferenceGrant", "BackendTLSPolicy")

	certificate, key, err := cert.GenerateSelfSignedCertKey("example.com", nil, []string{"*.example.com"})
	tc.Must(t, err)
	e.roots.AppendCertsFromPEM(certificate)
	e.Apply(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: other}}", tc.IngressClass("traefik", "traefik.io/ingress-controller"),
		tc.GatewayObject("GatewayClass", "traefik", "controllerName: traefik.io/gateway-controller"))
	e.Apply(t, "default",
		fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: cert}, type: kubernetes.io/tls, stringData: {tls.crt: %q, tls.key: %q}}", certificate, key),
		tc.Gateway("public", "traefik", fmt.Sprintf("{name: http, protocol: HTTP, port: %d}", e.http.Port())),
		tc.Service("web", "ports: [{name: http, port: 80}]"),
		tc.Slice("web", fmt.Sprintf("{name: http, port: %d}", e.backend.Port()), tc.Endpoint(e.backend.Addr().String(), "ready: true")))

	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, "--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
		"--entryPoints.web.address="+e.http.String(), "--entryPoints.secure.address="+e.https.String(), "--entryPoints.secure.http.tls=true",
		"--providers.providersThrottleDuration=100ms",
		"--providers.kubernetesIngress.ingressEndpoint.ip=127.0.0.1", "--providers.kubernetesIngress.allowExternalNameServices=true",
		"--providers.kubernetesGateway.statusAddress.ip=127.0.0.1")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), []string{"KUBECONFIG=" + e.Kubeconfig}, &log, &log
	// Traefik starts last, so that it reads all objects at once: it writes only five statuses a second.
	e.start = func() {
		tc.Must(t, cmd.Start())
		t.Cleanup(func() {
			_ = cmd.Wait()
			if t.Failed() {
				t.Logf("%.3000s", &log)
			}
		})
	}
	return e
}

// eachDocument expands each document of the test case with index i, and calls do with it and its namespace.
func eachDocument(t *testing.T, i int, do func(testing.TB, string, string), documents ...string) {
	for _, document := range documents {
		namespace := "default"
		switch obj := tc.Parse(t, cmp.Or(document, "{apiVersion: v1, kind: None}")); {
		case document == "":
			continue
		case strings.HasSuffix(obj.GetKind(), "Class"):
			namespace = ""
		case obj.GetNamespace() != "":
			namespace = obj.GetNamespace()
		}
		do(t, namespace, expand(i, document))
	}
}

func expand(i int, text string) string {
	return strings.NewReplacer("NAME", fmt.Sprint("r", i), "HOST", fmt.Sprintf("r%d.example.com", i)).Replace(text)
}

// works sends requests as a browser would, without any of upyet's code. It sends enough to reach a
// backend with a tenth of the weight.
func (e *env) works(i int, c testCase) bool {
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: e.roots}, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, map[bool]netip.AddrPort{false: e.http, true: e.https}[strings.HasSuffix(address, ":443")].String())
	}}
	defer transport.CloseIdleConnections()
	if len(c.urls) == 0 {
		c.urls = all("http://HOST/")
	}
	for n := range 20 * len(c.urls) {
		req, _ := http.NewRequestWithContext(e.t.Context(), http.MethodGet, expand(i, c.urls[n%len(c.urls)]), nil)
		resp, err := transport.RoundTrip(req)
		if err != nil {
			return false
		}
		body, _ := io.ReadAll(resp.Body)
		_ = resp.Body.Close()
		if string(body) != "ok" && !strings.Contains(resp.Header.Get("Location"), "moved.example.com") {
			return false
		}
	}
	return true
}

// verdicts returns upyet's verdicts, in the order of the cases.
func (e *env) verdicts(cases []testCase, probe bool) []wait.Item {
	items := make([]wait.Item, len(cases))
	// An HTTPRoute is probed where its Gateway says. An Ingress cannot say that it is not on port 80.
	for kind, opts := range map[string]*wait.Probe{"HTTPRoute": {RootCAs: e.roots}, "Ingress": {RootCAs: e.roots, Address: e.http.String(), TLSAddress: e.https.String()}} {
		var targets []wait.Target
		var indexes []int
		for i, c := range cases {
			if obj := tc.Parse(e.t, expand(i, c.route)); obj.GetKind() == kind {
				targets, indexes = append(targets, wait.Object(obj.GroupVersionKind(), "default", obj.GetName())), append(indexes, i)
			}
		}
		if !probe {
			opts = nil
		}
		report, err := wait.Look(e.t.Context(), e.Config(), targets, wait.Options{Probe: opts})
		tc.Must(e.t, err)
		for n, i := range indexes {
			items[i] = report.Items[n]
		}
	}
	return items
}

func TestAgreesWithTraefik(t *testing.T) {
	e := newEnv(t)
	cases := e.cases()
	for i, c := range cases {
		eachDocument(t, i, func(t testing.TB, namespace, document string) { e.Apply(t, namespace, document) }, append(all(c.route, c.remove), c.others...)...)
	}
	e.start()
	for i, c := range cases {
		if c.remove != "" {
			tc.Await(t, "traffic through "+c.name, func() bool { return e.works(i, c) })
			eachDocument(t, i, e.Delete, c.remove)
		}
	}
	tc.Eventually(t, func() (err error) {
		for i, c := range cases {
			if e.works(i, c) != c.works {
				err = errors.Join(err, fmt.Errorf("%s: requests get through: %t", c.name, !c.works))
			}
		}
		return err
	})

	page, err := os.ReadFile("../../docs/project/benchmarks.md")
	tc.Must(t, err)
	probed, unprobed := e.verdicts(cases, true), e.verdicts(cases, false)
	working, disagreements := 0, 0
	for i, c := range cases {
		if c.works {
			working++
		}
		if item := probed[i]; (item.State == health.Available) != c.works {
			t.Errorf("%s: with a probe it is %s: %s", c.name, item.State, item.Message)
		}
		disagrees := (unprobed[i].State == health.Available) != c.works
		if documented := strings.Contains(string(page), "| "+c.name+" |"); disagrees != documented {
			t.Errorf("%s: with no probe it is %s (%s); in the docs: %t", c.name, unprobed[i].State, unprobed[i].Message, documented)
		}
		if disagrees {
			disagreements++
		}
	}
	t.Logf("%d routes, of which %d work; %d disagreements with no probe", len(cases), working, disagreements)
}
