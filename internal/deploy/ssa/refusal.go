package ssa

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/internal/kube"
)

// Trouble is why a write failed.
type Trouble int

// The troubles. The first three say nothing about the object.
const (
	Outage Trouble = iota
	BadCredentials
	// KindNotFound is a 404 for the whole resource, which a starting server gives too.
	KindNotFound
	WebhookDown
	// AdmissionLate means that admission lacks what a controller is about to make.
	AdmissionLate
	// Race means that another writer got in between, or that a generated name was taken.
	Race
	Forbidden
	Denied
	Invalid
	// Immutable comes with the fields as its message.
	Immutable
	FieldConflict
	// NoNamespace comes with the namespace's name as its message.
	NoNamespace
)

// The server gives these cases no code or reason of their own.
var (
	webhookDownText = regexp.MustCompile(`failed calling webhook|conversion webhook for .* failed`)
	deniedText      = regexp.MustCompile(`admission webhook .* denied the request|ValidatingAdmissionPolicy .* denied request`)
	// Server-side apply answers 500 to an object that does not fit the schema.
	schemaText    = regexp.MustCompile(`failed to create typed (patch|live) object|failed to convert (new|live) object|failed to (merge config|prune fields)|request is too large|larger than max`)
	rbacText      = regexp.MustCompile(`is forbidden: User ".*" cannot `)
	lateText      = regexp.MustCompile(`error looking up service account|status unknown for quota|not yet ready to handle request`)
	immutableText = regexp.MustCompile(`(?i)immutable|cannot change roleRef|may not change|may not add or remove|updates to .* are forbidden|may not be changed|cannot be changed`)
	typedPrefix   = regexp.MustCompile(`^failed to create typed patch object \([^)]*\): (errors: )?`)
	// quotedValue is the user's own text, which must not be taken for the server's.
	quotedValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// dumpedValue is a whole struct in a validation error, which can run to pages.
	dumpedValue = regexp.MustCompile(`(?s)Invalid value: (\{|\[|&?[a-z0-9]+\.[A-Z]\w*\{).*[}\]]: `)
)

// Explain reads a failed write. The message may quote the object; see Discreet.
func Explain(err error) (trouble Trouble, message string) {
	status, failure := kube.Status(err), kube.Classify(err)
	message = strings.Join(strings.Fields(status.Message), " ")
	switch {
	case status.Code >= 500 && webhookDownText.MatchString(message):
		return WebhookDown, strings.TrimPrefix(message, "Internal error occurred: ")
	case deniedText.MatchString(message):
		return Denied, message
	case failure == kube.Unauthorized, failure == kube.UntrustedServer:
		return BadCredentials, kube.Describe(err)
	case status.Code == http.StatusNotFound && (status.Details == nil || status.Details.Name == "" || apierrors.IsUnexpectedServerError(err)):
		return KindNotFound, kube.Describe(err)
	case status.Code == 0, failure == kube.Throttled, status.Code == http.StatusRequestTimeout:
		return Outage, kube.Describe(err)
	case schemaText.MatchString(message):
		return Invalid, typedPrefix.ReplaceAllString(message, "")
	case status.Code >= 500:
		return Outage, kube.Describe(err)
	}
	if conflicts := Conflicts(err); len(conflicts) > 0 {
		return FieldConflict, describeConflicts(conflicts)
	}
	return refusal(status, message)
}

// refusal reads a 4xx.
func refusal(status metav1.Status, message string) (Trouble, string) {
	switch {
	case status.Code == http.StatusConflict:
		return Race, message
	case status.Code == http.StatusNotFound && status.Details.Kind == "namespaces":
		return NoNamespace, status.Details.Name
	case status.Code == http.StatusForbidden && lateText.MatchString(message):
		return AdmissionLate, message
	case status.Code == http.StatusForbidden && rbacText.MatchString(message):
		return Forbidden, message
	case status.Code == http.StatusForbidden:
		return Denied, message
	case status.Code == http.StatusUnprocessableEntity && status.Details != nil && len(status.Details.Causes) > 0:
		return invalidFields(status.Details.Causes)
	}
	return Invalid, message
}

func invalidFields(causes []metav1.StatusCause) (Trouble, string) {
	var immutable, invalid []string
	for _, c := range causes {
		problem := dumpedValue.ReplaceAllString(c.Message, "")
		if immutableText.MatchString(quotedValue.ReplaceAllString(problem, "")) {
			immutable = append(immutable, c.Field)
		} else {
			invalid = append(invalid, c.Field+": "+strings.Join(strings.Fields(problem), " "))
		}
	}
	if len(invalid) > 0 {
		return Invalid, strings.Join(invalid, "; ")
	}
	return Immutable, strings.Join(slices.Compact(immutable), ", ")
}
