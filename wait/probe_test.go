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

// A door is a gateway that answers with a status. With 0 it stays silent.
type door struct {
	status, knocks atomic.Int32
	opts           wait.Options
}

// behindDoor puts a whole Ingress that has no address.
func (s *scene) behindDoor(status int32) (string, *door) {
	d := &door{}
	d.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.Header.Get("Impersonate-User") != "" || r.Host != "a.example.com" {
			s.t.Errorf("got a request for %s with %v", r.Host, r.Header)
		}
		status := int(d.status.Load())
		if d.knocks.Add(1); status == 0 {
			<-r.Context().Done()
			return
		}
		w.WriteHeader(status)
	}))
	s.t.Cleanup(server.Close)
	d.opts.Probe = &wait.Probe{Address: server.Listener.Addr().String()}
	s.put(tc.Service("web", port80), slice("web"))
	return s.ingress(tc.Paths("a.example.com", "/ web 80")), d
}

func TestProbeSettlesAnIngressWithNoAddress(t *testing.T) {
	s := newScene(t)
	web, d := s.behindDoor(http.StatusBadGateway)
	s.look(wait.Options{Probe: &wait.Probe{}}, s.targets(web)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: health.NoAddress, Says: "--probe-address"})
	s.look(d.opts, s.targets(web)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: wait.ProbeFailed, Says: "got 502"})
	if knocks := d.knocks.Load(); knocks != 1 {
		t.Errorf("one look sent %d requests", knocks)
	}
	r := s.wait(d.opts, web)
	r.Await(want{State: health.NotYet, Reason: wait.ProbeFailed})
	d.status.Store(http.StatusOK)
	r.Ends(wait.ExitOK, want{State: health.Available, Reason: wait.ProbePassed, Says: "GET http://a.example.com/"})
}

func TestProbeDoesNotExcuseABrokenChain(t *testing.T) {
	s := newScene(t)
	web, d := s.behindDoor(http.StatusOK)
	s.put(slice("web", "ready: false"))
	s.look(d.opts, s.targets(web)...).Ends(wait.ExitNotYet)
	if knocks := d.knocks.Load(); knocks != 0 {
		t.Errorf("it sent %d requests", knocks)
	}
}

func TestEarlierSuccessIsProbedAgainBeforeTheWaitEnds(t *testing.T) {
	s := newScene(t)
	web, d := s.behindDoor(http.StatusOK)
	r := s.wait(d.opts, web, tc.ConfigMap("last"))
	r.Await(want{State: health.Available, Reason: wait.ProbePassed})
	d.status.Store(http.StatusServiceUnavailable)
	s.put(tc.ConfigMap("last"))
	r.Await(want{State: health.NotYet, Reason: wait.ProbeFailed, Says: "503"})
	d.status.Store(http.StatusOK)
	r.Ends(wait.ExitOK)
}

func TestSilentGatewayIsNotAvailableAtTheTimeout(t *testing.T) {
	s := newScene(t)
	web, d := s.behindDoor(0)
	d.opts.Timeout = time.Second
	s.wait(d.opts, web).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: wait.ProbeFailed})
}

// A namespace's admin may not read IngressClasses, and a load balancer takes longer than a refusal is borne.
func TestProbeOutwaitsAClassThatMayNotBeRead(t *testing.T) {
	s := newScene(t)
	_, d := s.behindDoor(http.StatusOK)
	web := tc.Ingress("classy", "ingressClassName: any", tc.Paths("a.example.com", "/ web 80"))
	s.put(web)
	s.cfg = s.User(t, s.ns, tc.Rule("list watch", "services"), tc.Rule("list watch", "endpointslices.discovery.k8s.io"), tc.Rule("list watch", "ingresses.networking.k8s.io"))
	r := s.wait(wait.Options{Probe: &wait.Probe{}}, web)
	s.wait(wait.Options{}, web).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden"})
	_, port, _ := strings.Cut(d.opts.Probe.Address, ":")
	s.Patch(t, s.ns, web, "{status: {loadBalancer: {ingress: [{ip: 127.0.0.1, ports: [{port: "+port+", protocol: TCP}]}]}}}", "status")
	r.Ends(wait.ExitOK, want{State: health.Available, Reason: wait.ProbePassed})
}

func TestUntrackablePartDoesNotSpareTheRestItsProbe(t *testing.T) {
	s := newScene(t)
	_, d := s.behindDoor(http.StatusServiceUnavailable)
	web := s.ingress(tc.Paths("a.example.com", "/ web 80"), "defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: b}}")
	s.publish(web)
	s.look(d.opts, s.targets(web)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: wait.ProbeFailed})
	d.status.Store(http.StatusOK)
	s.look(d.opts, s.targets(web)...).Ends(wait.ExitOK, want{State: health.Untrackable, Says: "got 200"})
}

func TestWaitThatFailsAnywayTakesNoSuccessBack(t *testing.T) {
	s := newScene(t)
	web, d := s.behindDoor(http.StatusOK)
	r := s.wait(d.opts, web, tc.Pod("bad", "Invalid"))
	r.Await(want{State: health.Available, Reason: wait.ProbePassed})
	d.status.Store(0)
	s.put(tc.Pod("bad", "Invalid"))
	r.Ends(wait.ExitFailed, want{State: health.Available, Reason: wait.ProbePassed})
}
