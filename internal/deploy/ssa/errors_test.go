package ssa_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/upyet/upyet/internal/deploy/ssa"
)

func TestExplain(t *testing.T) {
	pods := schema.GroupResource{Resource: "pods"}
	status := func(code int32, message string) error {
		return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}}
	}
	invalid := func(problems ...*field.Error) error {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Job"}, "a", problems)
	}
	conflicts := func(manager string, fields ...string) (causes []metav1.StatusCause) {
		for _, f := range fields {
			causes = append(causes, metav1.StatusCause{Type: metav1.CauseTypeFieldManagerConflict, Field: f, Message: "conflict with " + manager})
		}
		return causes
	}
	template := field.Invalid(field.NewPath("spec", "template"), map[string]string{"huge": "struct"}, "field is immutable")
	for _, c := range []struct {
		err   error
		class ssa.ErrorClass
		want  string
	}{
		{&net.OpError{Op: "dial", Err: errors.New("refused")}, ssa.Outage, "Unknown Unreachable: cannot reach the API server: dial: refused"},
		{status(500, "etcd is down"), ssa.Outage, "Unknown ServerError: the API server answered 500: etcd is down"},
		{status(429, "later"), ssa.Outage, "Unknown Throttled: the API server answered 429: later"},
		{status(408, "slow"), ssa.Outage, "Unknown ServerError: the API server answered 408: slow"},
		{status(401, "who"), ssa.BadCredentials, "Unknown Unauthorized: the API server does not accept the credentials (401); log in again"},
		{&tls.CertificateVerificationError{Err: errors.New("x")}, ssa.BadCredentials, "Unknown UntrustedServer: cannot reach the API server: tls: failed to verify certificate: x"},
		{status(404, "no such resource"), ssa.KindNotFound, "Unknown ServerError: the API server answered 404: no such resource"},
		{
			apierrors.NewGenericServerResponse(http.StatusNotFound, "patch", pods, "a", "a proxy's page", 0, true),
			ssa.KindNotFound, "Unknown ServerError: the API server answered 404 not found",
		},
		{status(500, `Internal error occurred: failed calling webhook "a"`), ssa.WebhookDown, `NotYet WebhookNotReady: failed calling webhook "a"`},
		{status(500, "conversion webhook for a/v1 failed"), ssa.WebhookDown, "NotYet WebhookNotReady: conversion webhook for a/v1 failed"},
		{status(403, "error looking up service account a/b"), ssa.AdmissionNotReady, "NotYet AdmissionNotReady: error looking up service account a/b"},
		{status(403, "status unknown for quota: q"), ssa.AdmissionNotReady, "NotYet AdmissionNotReady: status unknown for quota: q"},
		{status(409, "the object has\n been modified"), ssa.Race, "NotYet Conflict: the object has been modified"},
		{status(403, `pods is forbidden: User "u" cannot patch`), ssa.Forbidden, `Failed Forbidden: pods is forbidden: User "u" cannot patch`},
		{status(403, "exceeded quota"), ssa.Denied, "Failed Denied: exceeded quota"},
		// A webhook chooses its own code.
		{status(500, `admission webhook "a" denied the request: no`), ssa.Denied, `Failed Denied: admission webhook "a" denied the request: no`},
		{status(401, `admission webhook "a" denied the request: no`), ssa.Denied, `Failed Denied: admission webhook "a" denied the request: no`},
		{status(422, "ValidatingAdmissionPolicy 'a' with binding 'b' denied request"), ssa.Denied, "Failed Denied: ValidatingAdmissionPolicy 'a' with binding 'b' denied request"},
		{status(500, "failed to create typed patch object (a/b; /v1, Kind=Pod): .spce: not declared"), ssa.Invalid, "Failed Invalid: .spce: not declared"},
		{status(400, "bad"), ssa.Invalid, "Failed Invalid: bad"},
		{invalid(template, template), ssa.Immutable, "Failed ImmutableField: spec.template cannot be changed"},
		// Recreating would not help with another invalid field, or where only the user's value says "immutable".
		{invalid(template, field.Required(field.NewPath("b"), "")), ssa.Invalid, "Failed Invalid: b: Required value"},
		{invalid(field.Invalid(field.NewPath("b"), "is immutable", "no spaces")), ssa.Invalid, `Failed Invalid: b: Invalid value: "is immutable": no spaces`},
		{
			apierrors.NewApplyConflict(append(conflicts(`"z" using v1`, ".a", ".b", ".c", ".d", ".e", ".f"), conflicts(`"hpa" with subresource "scale"`, ".spec.replicas")...), ""),
			ssa.FieldConflict, `Failed Conflict: "hpa" manages .spec.replicas; "z" manages .a, .b, .c, .d and 2 more`,
		},
		{apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, "shop"), ssa.NamespaceNotFound, "Failed NamespaceNotFound: the namespace shop does not exist"},
	} {
		e := ssa.Explain(c.err)
		if got := fmt.Sprintf("%s %s: %s", e.State, e.Reason, e.Message); e.Class != c.class || got != c.want {
			t.Errorf("%v:\n got %d, %s\nwant %d, %s", c.err, e.Class, got, c.class, c.want)
		}
	}
}
