package release_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// A disturbance is what happens to a run of the model.
type disturbance int

const (
	clean disturbance = iota
	// killed lets no request through after a random one.
	killed
	// faulty fails one request in ten, before or after the server has handled it.
	faulty
)

// A disturber is the transport of one run.
type disturber struct {
	how      disturbance
	inFlight sync.WaitGroup
	// dead is closed when the run is killed.
	dead chan struct{}

	mu     sync.Mutex
	random *rand.Rand
	// sent counts the requests, up to the last one that a killed run may send.
	sent, last int
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func (d *disturber) roundTrip(next http.RoundTripper, req *http.Request) (*http.Response, error) {
	d.mu.Lock()
	if d.how == killed && d.sent == d.last {
		d.mu.Unlock()
		return nil, errors.New("the process is dead")
	}
	d.sent++
	d.inFlight.Add(1)
	defer d.inFlight.Done()
	fault := d.random.IntN(30)
	if d.how == killed && d.sent == d.last {
		close(d.dead)
	}
	d.mu.Unlock()

	if d.how == faulty && fault < 2 {
		return &http.Response{StatusCode: http.StatusInternalServerError + 3*fault, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("")), Request: req}, nil
	}
	response, err := next.RoundTrip(req)
	if err == nil && d.how == faulty && fault == 2 {
		return nil, errors.Join(io.ErrUnexpectedEOF, response.Body.Close())
	}
	return response, err
}

// disturb returns the report of a call, and how it ended. That of a killed run says only that it was interrupted.
func (s *scenario) disturb(how disturbance, random *rand.Rand, call func(context.Context, *rest.Config) (wait.Report, error)) (wait.Report, string) {
	d := &disturber{how: how, dead: make(chan struct{}), random: rand.New(rand.NewPCG(random.Uint64(), 0)), last: 1 + random.IntN(50)}
	cfg := s.Config()
	cfg.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(req *http.Request) (*http.Response, error) { return d.roundTrip(next, req) })
	})
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	ended := make(chan wait.Report, 1)
	go func() {
		report, _ := call(ctx, cfg)
		ended <- report
	}()
	defer s.freeLock()
	select {
	case report := <-ended:
		d.mu.Lock()
		defer d.mu.Unlock()
		if how != killed || d.sent < d.last {
			return report, fmt.Sprintf("exit %d after %d requests (faults: %t)", report.ExitCode, d.sent, how == faulty)
		}
	case <-d.dead:
	}
	d.inFlight.Wait()
	return wait.Report{ExitCode: wait.ExitInterrupted}, fmt.Sprint("killed at request ", d.last)
}

// freeLock saves the wait for the lock to lapse, which another test covers.
func (s *scenario) freeLock() {
	_, err := s.Client.CoordinationV1().Leases(s.ns).Patch(s.t.Context(), "upyet.release.shop", types.MergePatchType, []byte(`{"spec":{"holderIdentity":""}}`), metav1.PatchOptions{})
	if !apierrors.IsNotFound(err) {
		tc.Must(s.t, err)
	}
}
