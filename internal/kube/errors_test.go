package kube

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var pods = schema.GroupResource{Resource: "pods"}

// requestError wraps err as net/http does, with a URL that no message may show.
func requestError(err error) error {
	return &url.Error{Op: "Get", URL: "https://cluster.example.com/api?token=secret", Err: err}
}

// proxyError is a response whose body is not an API status.
func proxyError(code int) error {
	return apierrors.NewGenericServerResponse(code, http.MethodGet, pods, "web", "<html>", 0, true)
}

func TestErrorClasses(t *testing.T) {
	type facts struct {
		class                              Failure
		permanent, notProcessed, inTransit bool
		message                            string
	}
	for name, c := range map[string]struct {
		err  error
		want facts
	}{
		"401": {apierrors.NewUnauthorized("no"), facts{Unauthorized, true, true, false, "the API server does not accept the credentials (401); log in again"}},
		"wrapped 403": {
			fmt.Errorf("list: %w", apierrors.NewForbidden(pods, "web", errors.New("no role"))),
			facts{Forbidden, true, true, false, `pods "web" is forbidden: no role`},
		},
		"400": {apierrors.NewBadRequest("bad selector"), facts{BadRequest, true, true, false, "the API server answered 400: bad selector"}},
		"405": {proxyError(405), facts{BadRequest, true, true, false, "the API server answered 405 method not allowed"}},
		"404": {apierrors.NewNotFound(pods, "web"), facts{ServerError, false, true, false, `the API server answered 404: pods "web" not found`}},
		"429": {apierrors.NewTooManyRequests("slow down", 1), facts{Throttled, false, true, false, "the API server answered 429: slow down"}},
		"502": {proxyError(502), facts{ServerError, false, false, false, "the API server answered 502 bad gateway"}},
		"500 that mentions credentials": {
			apierrors.NewInternalError(errors.New("getting credentials: no")),
			facts{ServerError, false, false, false, "the API server answered 500: Internal error occurred: getting credentials: no"},
		},
		"malformed response": {ErrMalformed, facts{ServerError, false, false, false, ErrMalformed.Error()}},
		"no response":        {fmt.Errorf("%w within 10s", ErrNoAnswer), facts{Unreachable, false, false, true, "the API server gave no answer within 10s"}},
		"cancelled":          {context.Canceled, facts{Unreachable, false, false, false, "the API server gave no answer in time"}},
		"never sent":         {unsentError{context.Canceled}, facts{Unreachable, false, true, false, "the API server gave no answer in time"}},
		"cut body":           {io.ErrUnexpectedEOF, facts{Unreachable, false, false, true, "the connection to the API server was lost"}},
		"refused connection": {
			requestError(&net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}),
			facts{Unreachable, false, true, true, "cannot reach the API server: dial tcp: " + syscall.ECONNREFUSED.Error()},
		},
		"reset connection": {
			requestError(&net.OpError{Op: "read", Net: "tcp", Source: &net.TCPAddr{Port: 54321}, Err: syscall.ECONNRESET}),
			facts{Unreachable, false, false, true, "the connection to the API server was lost"},
		},
		"unknown authority": {
			requestError(&tls.CertificateVerificationError{Err: x509.UnknownAuthorityError{}}),
			facts{UntrustedServer, true, true, true, "cannot reach the API server: tls: failed to verify certificate: x509: certificate signed by unknown authority"},
		},
		"exec plugin": {requestError(errPluginHangs), facts{Unauthorized, true, true, true, "cannot reach the API server: " + errPluginHangs.Error()}},
	} {
		class := Classify(c.err)
		got := facts{class, class.IsPermanent(), NotProcessed(c.err), InTransit(c.err), Describe(c.err)}
		if got != c.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

func TestOnlyA404ForTheObjectIsAbsence(t *testing.T) {
	if !ObjectNotFound(apierrors.NewNotFound(pods, "web"), "web") {
		t.Error("a 404 for the object is not absence")
	}
	for name, err := range map[string]error{
		"no error":           nil,
		"another object":     apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, "shop"),
		"the whole resource": apierrors.NewNotFound(pods, ""),
		"a proxy's page":     proxyError(404),
		"403":                apierrors.NewForbidden(pods, "web", errors.New("no role")),
	} {
		if ObjectNotFound(err, "web") {
			t.Errorf("%s counts as absence", name)
		}
	}
}
