package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

var (
	// ErrNoAnswer means that the server stayed silent.
	ErrNoAnswer = errors.New("the API server gave no answer")
	// ErrMalformed means that what came back is not what an API server sends.
	ErrMalformed = errors.New("the API server's answer was cut short or is not Kubernetes JSON")
)

// Failure says why a request got no usable answer. Its values are verdict reasons.
type Failure string

// The failures.
const (
	Unreachable     Failure = "Unreachable"
	Unauthorized    Failure = "Unauthorized"
	Forbidden       Failure = "Forbidden"
	UntrustedServer Failure = "UntrustedServer"
	BadRequest      Failure = "BadRequest"
	Throttled       Failure = "Throttled"
	ServerError     Failure = "ServerError"
)

// IsPermanent reports whether asking again is unlikely to help.
func (f Failure) IsPermanent() bool {
	return f == Unauthorized || f == Forbidden || f == UntrustedServer || f == BadRequest
}

// Status is the server's own account of an error; its Code is 0 if there is none.
func Status(err error) metav1.Status {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status()
	}
	return metav1.Status{}
}

// Classify names the failure behind a request's error.
func Classify(err error) Failure {
	var untrusted *tls.CertificateVerificationError
	switch code := Status(err).Code; {
	case code == http.StatusUnauthorized, credentialsFailed(err):
		return Unauthorized
	case code == http.StatusForbidden:
		return Forbidden
	case code == http.StatusTooManyRequests:
		return Throttled
	case code == http.StatusBadRequest, code == http.StatusMethodNotAllowed:
		return BadRequest
	case code != 0, errors.Is(err, ErrMalformed):
		return ServerError
	case errors.As(err, &untrusted):
		return UntrustedServer
	}
	return Unreachable
}

// credentialsFailed recognises a broken exec plugin, which client-go reports only as text.
func credentialsFailed(err error) bool {
	return Status(err).Code == 0 && strings.Contains(err.Error(), "getting credentials: ")
}

// ObjectNotFound tells a 404 for the named object from one for its whole resource.
func ObjectNotFound(err error, name string) bool {
	status := Status(err)
	return status.Code == http.StatusNotFound && !apierrors.IsUnexpectedServerError(err) &&
		status.Details != nil && status.Details.Name == name
}

// NotProcessed reports whether a failed write certainly changed nothing.
func NotProcessed(err error) bool {
	var op *net.OpError
	code := Status(err).Code
	return unsent(err) || code >= 400 && code < 500 || Classify(err).IsPermanent() || errors.As(err, &op) && op.Op == "dial"
}

// InTransit reports whether a request failed on the way, with no answer at all.
func InTransit(err error) bool {
	var network net.Error
	return errors.As(err, &network) || errors.Is(err, ErrNoAnswer) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsHTTP2ConnectionLost(err)
}

// Describe words an error so that one trouble always reads the same: with no
// URL, which can hold a credential, and no local port.
func Describe(err error) string {
	status := Status(err)
	switch {
	case status.Code == http.StatusUnauthorized:
		return "the API server does not accept the credentials (401); log in again"
	case status.Code != 0 && apierrors.IsUnexpectedServerError(err):
		return fmt.Sprintf("the API server answered %d %s", status.Code, strings.ToLower(http.StatusText(int(status.Code))))
	case status.Code == http.StatusForbidden:
		return status.Message
	case status.Code != 0:
		return fmt.Sprintf("the API server answered %d: %s", status.Code, status.Message)
	case errors.Is(err, ErrNoAnswer), errors.Is(err, ErrMalformed):
		return err.Error()
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return ErrNoAnswer.Error() + " in time"
	}
	var request *url.Error
	if errors.As(err, &request) {
		err = request.Err
	}
	var op *net.OpError
	if errors.As(err, &op) && op.Op != "dial" || errors.Is(err, io.ErrUnexpectedEOF) ||
		utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err) {
		return "the connection to the API server was lost"
	}
	return "cannot reach the API server: " + err.Error()
}

// Described is an error that reads as Describe words it.
type Described struct{ Err error }

func (d Described) Error() string { return Describe(d.Err) }
func (d Described) Unwrap() error { return d.Err }
