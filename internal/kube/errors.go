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
	// ErrNoAnswer means that the server sent nothing in time.
	ErrNoAnswer = errors.New("the API server gave no answer")
	// ErrMalformed means that the response is not one that an API server sends.
	ErrMalformed = errors.New("the API server's answer was cut short or is not Kubernetes JSON")
)

// Failure is the class of a failed request's error. Its values are verdict reasons.
type Failure string

// The classes of errors.
const (
	Unreachable     Failure = "Unreachable"
	Unauthorized    Failure = "Unauthorized"
	Forbidden       Failure = "Forbidden"
	UntrustedServer Failure = "UntrustedServer"
	BadRequest      Failure = "BadRequest"
	Throttled       Failure = "Throttled"
	ServerError     Failure = "ServerError"
)

// IsPermanent reports whether a retry is unlikely to help.
func (f Failure) IsPermanent() bool {
	return f == Unauthorized || f == Forbidden || f == UntrustedServer || f == BadRequest
}

// Status returns the API status in err. Its Code is 0 if there is none.
func Status(err error) metav1.Status {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status()
	}
	return metav1.Status{}
}

// Classify returns the class of a request's error, which must not be nil.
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

// credentialsFailed reports whether err comes from a broken exec plugin, which client-go reports only as text.
func credentialsFailed(err error) bool {
	return Status(err).Code == 0 && strings.Contains(err.Error(), "getting credentials: ")
}

// ObjectNotFound reports whether err is a 404 for the named object, and not one for its whole resource.
func ObjectNotFound(err error, name string) bool {
	status := Status(err)
	return status.Code == http.StatusNotFound && !apierrors.IsUnexpectedServerError(err) &&
		status.Details != nil && status.Details.Name == name
}

// NotProcessed reports whether a failed write certainly changed nothing.
func NotProcessed(err error) bool {
	var op *net.OpError
	code := Status(err).Code
	return isUnsent(err) || code >= 400 && code < 500 || Classify(err).IsPermanent() || errors.As(err, &op) && op.Op == "dial"
}

// InTransit reports whether a request failed in the network, with no complete response.
func InTransit(err error) bool {
	var network net.Error
	return errors.As(err, &network) || errors.Is(err, ErrNoAnswer) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsHTTP2ConnectionLost(err)
}

// Describe returns a message that is the same each time that one failure
// occurs. It has no URL, which can hold a credential, and no local port.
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

// DescribeAny is Describe for an error that may not come from a request.
func DescribeAny(err error) string {
	if Status(err).Code == 0 && !InTransit(err) {
		return err.Error()
	}
	return Describe(err)
}

// Described wraps an error so that its message is that of Describe.
type Described struct{ Err error }

func (d Described) Error() string { return Describe(d.Err) }
func (d Described) Unwrap() error { return d.Err }
