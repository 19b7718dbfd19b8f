package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/sanitize"
)

const (
	jsonType = "application/json"
	// chunkSize is how many bytes a client must read within one write timeout.
	chunkSize = 32 << 10
	// maxWarnings keeps the headers within clients' limits when most of a fleet is unreachable.
	maxWarnings = 20
)

// A response disconnects a client that stops reading, so that nothing is buffered for it.
type response struct {
	http.ResponseWriter
	writeTimeout time.Duration
}

func (r *response) Write(p []byte) (n int, err error) {
	for piece := range slices.Chunk(p, chunkSize) {
		if err := r.withDeadline(func() error { _, err := r.ResponseWriter.Write(piece); return err }); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}

func (r *response) flush() error {
	return r.withDeadline(http.NewResponseController(r.ResponseWriter).Flush)
}

func (r *response) withDeadline(write func() error) error {
	control := http.NewResponseController(r.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(r.writeTimeout))
	if err := write(); err != nil {
		return err
	}
	return control.SetWriteDeadline(time.Time{}) // Otherwise HTTP/2 would reset a stream that is merely idle.
}

func (r *response) begin(code int) {
	r.Header().Set("Content-Type", jsonType)
	r.Header().Set("X-Content-Type-Options", "nosniff")
	r.Header().Set("Cache-Control", "no-store")
	r.WriteHeader(code)
}

// send writes a JSON response. It returns no error, because the client is then gone.
func send[T any](r *response, code int, document T) {
	r.begin(code)
	_ = json.NewEncoder(r).Encode(document)
}

func (r *response) fail(err *apierrors.StatusError) {
	send(r, int(err.ErrStatus.Code), statusObject(err))
}

func statusObject(err *apierrors.StatusError) *metav1.Status {
	status := err.ErrStatus
	status.APIVersion, status.Kind, status.Message = "v1", "Status", sanitize.Line(status.Message)
	return &status
}

// warn names the unreachable members in Warning headers, which kubectl and client-go display.
func (r *response) warn(unreachable []fleet.Status) {
	for _, s := range unreachable[:min(len(unreachable), maxWarnings)] {
		r.warning(fmt.Sprintf("could not ask %s, so its part may be stale or missing: %.300s", s.Cluster, s.Message))
	}
	if more := len(unreachable) - maxWarnings; more > 0 {
		r.warning(fmt.Sprintf("could not ask %d more members", more))
	}
}

func (r *response) warning(text string) {
	if header, err := utilnet.NewWarningHeader(299, "-", sanitize.Line(strings.ToValidUTF8(text, "?"))); err == nil {
		r.Header().Add("Warning", header)
	}
}

func statusError(code int32, reason metav1.StatusReason, message string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}

func notFound(message string) *apierrors.StatusError {
	return statusError(http.StatusNotFound, metav1.StatusReasonNotFound, message)
}

func expired(at revision) *apierrors.StatusError {
	return apierrors.NewResourceExpired(fmt.Sprintf("the resource version %s is too old, or from another run of upyet serve; list again", at))
}

func unavailable(unreachable []fleet.Status, advice string) *apierrors.StatusError {
	return apierrors.NewServiceUnavailable((&fleet.DarkError{Members: unreachable}).Error() + advice)
}
