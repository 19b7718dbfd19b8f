package cluster

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Fault handles a request instead of the API server, and may forward it to server.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// When limits the fault to the requests that match.
func (f Fault) When(match func(Request) bool) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if match(requestOf(r)) {
			f(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	}
}

// Times limits the fault to the first n requests that reach it.
func (f Fault) Times(n int64) Fault {
	var seen atomic.Int64
	return f.When(func(Request) bool { return seen.Add(1) <= n })
}

// Hang never answers.
func Hang() Fault {
	return func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }
}

// Latency delays each request.
func Latency(d time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		select {
		case <-time.After(d):
			server.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// Status answers with the code, as an API server would. A 429 has a Retry-After of one second.
func Status(code int) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		err := apierrors.NewGenericServerResponse(code, r.Method, schema.GroupResource{}, "", "injected fault", 0, false)
		if code == http.StatusTooManyRequests {
			err.ErrStatus.Details.RetryAfterSeconds = 1
			w.Header().Set("Retry-After", "1")
		}
		Refusal(err)(w, r, nil)
	}
}

// Refusal answers with the error, as an API server would.
func Refusal(err *apierrors.StatusError) Fault {
	status := err.ErrStatus
	status.APIVersion, status.Kind = "v1", "Status"
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(int(status.Code))
		_ = json.NewEncoder(w).Encode(status)
	}
}

// Body answers 200 with the text.
func Body(text string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = io.WriteString(w, text) }
}

// CutBody forwards the request, and aborts the response halfway through. It does not work for watches.
func CutBody() Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Del("Accept-Encoding")
		recorder := httptest.NewRecorder()
		server.ServeHTTP(recorder, r)
		w.Header().Set("Content-Type", recorder.Header().Get("Content-Type"))
		w.WriteHeader(recorder.Code)
		_, _ = w.Write(recorder.Body.Bytes()[:recorder.Body.Len()/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}

// Expired answers a watch with 410, as a server does when the resource version is too old.
func Expired() Fault {
	return Body(`{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410,"message":"too old resource version"}}`).When(Request.Watch)
}

// Lag holds back each write of a watch's response until it receives from release.
func Lag(release <-chan struct{}) Fault {
	return Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(lagging{w, release, r.Context().Done()}, r)
	}).When(Request.Watch)
}

type lagging struct {
	http.ResponseWriter
	release, ended <-chan struct{}
}

func (l lagging) Write(p []byte) (int, error) {
	_ = http.NewResponseController(l.ResponseWriter).Flush()
	select {
	case <-l.release:
	case <-l.ended:
	}
	return l.ResponseWriter.Write(p)
}

func (l lagging) Unwrap() http.ResponseWriter { return l.ResponseWriter }
