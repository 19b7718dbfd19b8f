package wait_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// A gateway answers with a status. With 0 it stays silent.
type gateway struct {
	status, requests atomic.Int32
	opts             wait.Options
}

// behindGateway applies an Ingress that lacks only an address.
func (f *fixture) behindGateway(status int32) (string, *gateway) {
	g := &gateway{}
	g.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.Header.Get("Impersonate-User") != "" || r.Host != "a.example.com" {
			f.t.Errorf("got a request for %s with %v", r.Host, r.Header)
		}
		status := int(g.status.Load())
		g.requests.Add(1)
		if status == 0 {
			<-r.Context().Done()
			return
		}
		w.WriteHeader(status)
	}))
	f.t.Cleanup(server.Close)
	g.opts.Probe = &wait.Probe{Address: server.Listener.Addr().String()}
	f.apply(tc.Service("web", port80), slice("web"))
	return f.ingress(tc.Paths("a.example.com", "/ web 80")), g
}

func TestProbeDecidesAnIngressWithNoAddress(t *testing.T) {
	f := newFixture(t)
	web, g := f.behindGateway(http.StatusBadGateway)
	f.look(wait.Options{Probe: &wait.Probe{}}, f.targets(web)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: health.NoAddress, Says: "--probe-address"})
	f.look(g.opts, f.targets(web)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: wait.ProbeFailed, Says: "got 502"})
	if requests := g.requests.Load(); requests != 1 {
		t.Errorf("Look sent %d requests", requests)
	}
	r := f.wait(g.opts, web)
	r.Await(want{State: health.NotYet, Reason: wait.ProbeFailed})
	g.status.Store(http.StatusOK)
	r.Ends(wait.ExitOK, want{State: health.Available, Reason: wait.ProbePassed, Says: "GET http://a.example.com/"})
}

func TestProbeDoesNotExcuseAnUnreadyBackend(t *testing.T) {
	f := newFixture(t)
	web, g := f.behindGateway(http.StatusOK)
	f.apply(slice("web", "ready: false"))
	f.look(g.opts, f.targets(web)...).Ends(wait.ExitNotYet)
	if requests := g.requests.Load(); requests != 0 {
		t.Errorf("it sent %d requests", requests)
	}
}

func TestEarlierSuccessIsProbedAgainBeforeTheWaitEnds(t *testing.T) {
	f := newFixture(t)
	web, g := f.behindGateway(http.StatusOK)
	r := f.wait(g.opts, web, tc.ConfigMap("last"))
	r.Await(want{State: health.Available, Reason: wait.ProbePassed})
	g.status.Store(http.StatusServiceUnavailable)
	f.apply(tc.ConfigMap("last"))
	r.Await(want{State: health.NotYet, Reason: wait.ProbeFailed, Says: "503"})
	g.status.Store(http.StatusOK)
	r.Ends(wait.ExitOK)
}

func TestSilentGatewayIsNotAvailableAtTheTimeout(t *testing.T) {
	f := newFixture(t)
	web, g := f.behindGateway(0)
	g.opts.Timeout = time.Second
	f.wait(g.opts, web).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: wait.ProbeFailed})
}

// A namespace's admin may not read IngressClasses, and a load balancer takes longer than a 403 is retried.
func TestProbeWaitsDespiteAClassThatMayNotBeRead(t *testing.T) {
	f := newFixture(t)
	_, g := f.behindGateway(http.StatusOK)
	web := tc.Ingress("classy", "ingressClassName: any", tc.Paths("a.example.com", "/ web 80"))
	f.apply(web)
	f.cfg = f.User(t, f.ns, tc.Rule("list watch", "services"), tc.Rule("list watch", "endpointslices.discovery.k8s.io"), tc.Rule("list watch", "ingresses.networking.k8s.io"))
	r := f.wait(wait.Options{Probe: &wait.Probe{}}, web)
	f.wait(wait.Options{}, web).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden"})
	_, port, _ := strings.Cut(g.opts.Probe.Address, ":")
	f.Patch(t, f.ns, web, "{status: {loadBalancer: {ingress: [{ip: 127.0.0.1, ports: [{port: "+port+", protocol: TCP}]}]}}}", "status")
	r.Ends(wait.ExitOK, want{State: health.Available, Reason: wait.ProbePassed})
}

func TestUntrackablePartDoesNotSpareTheRestItsProbe(t *testing.T) {
	f := newFixture(t)
	_, g := f.behindGateway(http.StatusServiceUnavailable)
	web := f.ingress(tc.Paths("a.example.com", "/ web 80"), "defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: b}}")
	f.publish(web)
	f.look(g.opts, f.targets(web)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: wait.ProbeFailed})
	g.status.Store(http.StatusOK)
	f.look(g.opts, f.targets(web)...).Ends(wait.ExitOK, want{State: health.Untrackable, Says: "got 200"})
}

func TestWaitThatFailsAnywayRepeatsNoProbe(t *testing.T) {
	f := newFixture(t)
	web, g := f.behindGateway(http.StatusOK)
	r := f.wait(g.opts, web, tc.Pod("bad", "Invalid"))
	r.Await(want{State: health.Available, Reason: wait.ProbePassed})
	g.status.Store(0)
	f.apply(tc.Pod("bad", "Invalid"))
	r.Ends(wait.ExitFailed, want{State: health.Available, Reason: wait.ProbePassed})
}
