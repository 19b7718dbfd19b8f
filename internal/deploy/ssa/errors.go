package ssa

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
)

// ErrorClass is why a request failed.
type ErrorClass int

// The error classes. The first three say nothing about the object.
const (
	Outage ErrorClass = iota
	BadCredentials
	// KindNotFound is a 404 for the whole resource, which a starting server returns too.
	KindNotFound
	WebhookDown
	// AdmissionNotReady means that admission lacks something that a controller is about to create.
	AdmissionNotReady
	// Race means that another writer got in between, or that a generated name was taken.
	Race
	Forbidden
	Denied
	Invalid
	Immutable
	FieldConflict
	NamespaceNotFound
)

// verdicts has the state and the reason of each class that says something
// about the object. Package apply exports the reasons.
var verdicts = map[ErrorClass]health.Verdict{
	WebhookDown:       {State: health.NotYet, Reason: "WebhookNotReady"},
	AdmissionNotReady: {State: health.NotYet, Reason: "AdmissionNotReady"},
	Race:              {State: health.NotYet, Reason: "Conflict"},
	Forbidden:         {State: health.Failed, Reason: "Forbidden"},
	Denied:            {State: health.Failed, Reason: "Denied"},
	Invalid:           {State: health.Failed, Reason: "Invalid"},
	Immutable:         {State: health.Failed, Reason: "ImmutableField"},
	FieldConflict:     {State: health.Failed, Reason: "Conflict"},
	NamespaceNotFound: {State: health.Failed, Reason: "NamespaceNotFound"},
}

// Explanation is what a failed request means for its object. The message has
// no advice, as that depends on the caller. It may quote the object; see Redact.
type Explanation struct {
	Class ErrorClass
	health.Verdict
}

// These cases have no code or reason of their own.
var (
	webhookDownText = regexp.MustCompile(`failed calling webhook|conversion webhook for .* failed`)
	deniedText      = regexp.MustCompile(`admission webhook .* denied the request|ValidatingAdmissionPolicy .* denied request`)
	// Server-side apply answers 500 to an object that does not fit the schema.
	schemaText    = regexp.MustCompile(`failed to create typed (patch|live) object|failed to convert (new|live) object|failed to (merge config|prune fields)|request is too large|larger than max`)
	rbacText      = regexp.MustCompile(`is forbidden: User ".*" cannot `)
	notReadyText  = regexp.MustCompile(`error looking up service account|status unknown for quota|not yet ready to handle request`)
	immutableText = regexp.MustCompile(`(?i)immutable|cannot change roleRef|may not change|may not add or remove|updates to .* are forbidden|may not be changed|cannot be changed`)
	typedPrefix   = regexp.MustCompile(`^failed to create typed patch object \([^)]*\): (errors: )?`)
	// quotedValue is the user's own text, which must not be taken for the server's.
	quotedValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// dumpedValue is a whole struct in a validation error, which can run to pages.
	dumpedValue = regexp.MustCompile(`(?s)Invalid value: (\{|\[|&?[a-z0-9]+\.[A-Z]\w*\{).*[}\]]: `)
)

// Explain classifies the error of a request. A class that says nothing about the object has the state Unknown.
func Explain(err error) Explanation {
	class, message := classify(err)
	v, known := verdicts[class]
	if !known {
		v.Reason = health.Reason(kube.Classify(err))
	}
	v.Message = message
	return Explanation{class, v}
}

func classify(err error) (class ErrorClass, message string) {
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
	return classifyClientError(status, message)
}

// classifyClientError classifies a 4xx.
func classifyClientError(status metav1.Status, message string) (ErrorClass, string) {
	switch {
	case status.Code == http.StatusConflict:
		return Race, message
	case status.Code == http.StatusNotFound && status.Details.Kind == "namespaces":
		return NamespaceNotFound, fmt.Sprintf("the namespace %s does not exist", status.Details.Name)
	case status.Code == http.StatusForbidden && notReadyText.MatchString(message):
		return AdmissionNotReady, message
	case status.Code == http.StatusForbidden && rbacText.MatchString(message):
		return Forbidden, message
	case status.Code == http.StatusForbidden:
		return Denied, message
	case status.Code == http.StatusUnprocessableEntity && status.Details != nil && len(status.Details.Causes) > 0:
		return classifyCauses(status.Details.Causes)
	}
	return Invalid, message
}

// RefusedFields returns the fields that a validation error is about.
func RefusedFields(err error) (fields []string) {
	if details := kube.Status(err).Details; details != nil {
		for _, cause := range details.Causes {
			fields = append(fields, cause.Field)
		}
	}
	return slices.Compact(fields)
}

func classifyCauses(causes []metav1.StatusCause) (ErrorClass, string) {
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
	return Immutable, strings.Join(slices.Compact(immutable), ", ") + " cannot be changed"
}
