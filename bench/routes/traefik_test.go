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

// A stage is a cluster with a real Traefik, a Gateway public and a Service web that works.
type stage struct {
	*tc.Cluster
	t                          *testing.T
	http, https                netip.AddrPort
	backend, failing, dropping tc.Backend
	roots                      *x509.CertPool
	start                      func()
}

func newStage(t *testing.T) *stage {
	program, err := exec.LookPath(cmp.Or(os.Getenv(traefikVariable), "traefik"))
	switch {
	case err != nil && os.Getenv(traefikVariable) != "":
		t.Fatal(err)
	case err != nil:
		t.Skipf("this needs Traefik 3.7 on the PATH or in %s; conda-forge has it as traefik", traefikVariable)
	}
	s := &stage{t: t, http: tc.FreeAddress(t), https: tc.FreeAddress(t), backend: tc.Serve(t, tc.Says("ok")), roots: x509.NewCertPool()}
	s.failing = tc.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	s.dropping = tc.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	s.Cluster = tc.Start(t, tc.Options{NoControllers: true, NoNode: true})
	s.InstallGatewayAPI(t, "GatewayClass", "Gateway", "HTTPRoute", "GRPCRoute", "TLSRoute", "ReferenceGrant", "BackendTLSPolicy")

	certificate, key, err := cert.GenerateSelfSignedCertKey("example.com", nil, []string{"*.example.com"})
	tc.Must(t, err)
	s.roots.AppendCertsFromPEM(certificate)
	s.Apply(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: other}}", tc.IngressClass("traefik", "traefik.io/ingress-controller"),
		tc.GatewayObject("GatewayClass", "traefik", "controllerName: traefik.io/gateway-controller"))
	s.Apply(t, "default",
		fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: cert}, type: kubernetes.io/tls, stringData: {tls.crt: %q, tls.key: %q}}", certificate, key),
		tc.Gateway("public", "traefik", fmt.Sprintf("{name: http, protocol: HTTP, port: %d}", s.http.Port())),
		tc.Service("web", "ports: [{name: http, port: 80}]"),
		tc.Slice("web", fmt.Sprintf("{name: http, port: %d}", s.backend.Port()), tc.Endpoint(s.backend.Addr().String(), "ready: true")))

	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, "--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
		"--entryPoints.web.address="+s.http.String(), "--entryPoints.secure.address="+s.https.String(), "--entryPoints.secure.http.tls=true",
		"--providers.providersThrottleDuration=100ms",
		"--providers.kubernetesIngress.ingressEndpoint.ip=127.0.0.1", "--providers.kubernetesIngress.allowExternalNameServices=true",
		"--providers.kubernetesGateway.statusAddress.ip=127.0.0.1")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), []string{"KUBECONFIG=" + s.Kubeconfig}, &log, &log
	// It is started last, so that it takes all in at once: it writes statuses at five a second.
	s.start = func() {
		tc.Must(t, cmd.Start())
		t.Cleanup(func() {
			if _ = cmd.Wait(); t.Failed() {
				t.Logf("%.3000s", &log)
			}
		})
	}
	return s
}

// each calls do with a document of a trial, filled in, and with its namespace.
func each(t *testing.T, i int, do func(testing.TB, string, string), documents ...string) {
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
		do(t, namespace, fill(i, document))
	}
}

func fill(i int, text string) string {
	return strings.NewReplacer("NAME", fmt.Sprint("r", i), "HOST", fmt.Sprintf("r%d.example.com", i)).Replace(text)
}

// flows sends requests as a browser would, with none of upyet's code. They are enough to meet a backend that has a tenth of the weight.
func (s *stage) flows(i int, tr trial) bool {
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: s.roots}, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, map[bool]netip.AddrPort{false: s.http, true: s.https}[strings.HasSuffix(address, ":443")].String())
	}}
	defer transport.CloseIdleConnections()
	if len(tr.visits) == 0 {
		tr.visits = all("http://HOST/")
	}
	for n := range 20 * len(tr.visits) {
		req, _ := http.NewRequestWithContext(s.t.Context(), http.MethodGet, fill(i, tr.visits[n%len(tr.visits)]), nil)
		resp, err := transport.RoundTrip(req)
		if err != nil {
			return false
		}
		body, _ := io.ReadAll(resp.Body)
		if _ = resp.Body.Close(); string(body) != "ok" && !strings.Contains(resp.Header.Get("Location"), "moved.example.com") {
			return false
		}
	}
	return true
}

// look gives upyet's verdicts, in the order of the trials.
func (s *stage) look(trials []trial, probe bool) []wait.Item {
	items := make([]wait.Item, len(trials))
	// An HTTPRoute is probed where its Gateway says. An Ingress cannot say that it is not on port 80.
	for kind, how := range map[string]*wait.Probe{"HTTPRoute": {RootCAs: s.roots}, "Ingress": {RootCAs: s.roots, Address: s.http.String(), TLSAddress: s.https.String()}} {
		var targets []wait.Target
		var indexes []int
		for i, tr := range trials {
			if obj := tc.Parse(s.t, fill(i, tr.route)); obj.GetKind() == kind {
				targets, indexes = append(targets, wait.Object(obj.GroupVersionKind(), "default", obj.GetName())), append(indexes, i)
			}
		}
		if !probe {
			how = nil
		}
		report, err := wait.Look(s.t.Context(), s.Config(), targets, wait.Options{Probe: how})
		tc.Must(s.t, err)
		for n, i := range indexes {
			items[i] = report.Items[n]
		}
	}
	return items
}

func TestAgreesWithTraefik(t *testing.T) {
	s := newStage(t)
	trials := s.trials()
	for i, tr := range trials {
		each(t, i, func(t testing.TB, namespace, document string) { s.Apply(t, namespace, document) }, append(all(tr.route, tr.remove), tr.others...)...)
	}
	s.start()
	for i, tr := range trials {
		if tr.remove != "" {
			tc.Await(t, "traffic through "+tr.name, func() bool { return s.flows(i, tr) })
			each(t, i, s.Delete, tr.remove)
		}
	}
	tc.Eventually(t, func() (err error) {
		for i, tr := range trials {
			if s.flows(i, tr) != tr.flows {
				err = errors.Join(err, fmt.Errorf("%s: requests get through: %t", tr.name, !tr.flows))
			}
		}
		return err
	})

	page, err := os.ReadFile("../../docs/project/benchmarks.md")
	tc.Must(t, err)
	probed, unprobed := s.look(trials, true), s.look(trials, false)
	working, disagreements := 0, 0
	for i, tr := range trials {
		if tr.flows {
			working++
		}
		if item := probed[i]; (item.State == health.Available) != tr.flows {
			t.Errorf("%s: with a probe it is %s: %s", tr.name, item.State, item.Message)
		}
		disagrees := (unprobed[i].State == health.Available) != tr.flows
		if documented := strings.Contains(string(page), "| "+tr.name+" |"); disagrees != documented {
			t.Errorf("%s: with no probe it is %s (%s); in the docs: %t", tr.name, unprobed[i].State, unprobed[i].Message, documented)
		}
		if disagrees {
			disagreements++
		}
	}
	t.Logf("%d routes, of which %d work; %d disagreements with no probe", len(trials), working, disagreements)
}
