package apply

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// A setback is a failed try, and what can be done about it.
type setback struct {
	health.Verdict
	remedy remedy
}

type remedy int

const (
	// none is a rejection.
	none remedy = iota
	// recreate is a rejection, unless the object may be deleted and made again.
	recreate
	// retry holds the stage up: the server is in trouble, or will be ready in a moment.
	retry
	// retryAside does not, because a later stage may bring what is lacking.
	retryAside
	// retryBriefly is a rejection if it outlasts kube.Patience.
	retryBriefly
	// reauthenticate is hopeless if it does.
	reauthenticate
	// rediscover asks whether the kind is still served.
	rediscover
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

func webhookDown(err error) bool {
	status := kube.Status(err)
	return status.Code >= 500 && webhookDownText.MatchString(status.Message)
}

func (w *write) classify(err error) setback {
	status, failure := kube.Status(err), kube.Classify(err)
	message := strings.Join(strings.Fields(status.Message), " ")
	unknown := health.Verdict{Reason: health.Reason(failure), Message: kube.Describe(err)}
	switch {
	case errors.Is(err, errTerminating):
		v := health.Verdict{State: health.Terminating, Reason: health.Deleting, Message: "the old object is still being deleted; it is made again once it has gone"}
		if w.n.stage == definitions {
			return setback{v, retry}
		}
		return setback{v, retryAside}
	case webhookDown(err):
		return setback{notYet(WebhookNotReady, strings.TrimPrefix(message, "Internal error occurred: ")), retryAside}
	case deniedText.MatchString(message):
		return setback{failed(Denied, message), none}
	case failure == kube.Unauthorized, failure == kube.UntrustedServer:
		return setback{unknown, reauthenticate}
	case status.Code == http.StatusNotFound && (status.Details == nil || status.Details.Name == "" || apierrors.IsUnexpectedServerError(err)):
		return setback{unknown, rediscover}
	case errors.As(err, new(readError)), status.Code == 0, failure == kube.Throttled, status.Code == http.StatusRequestTimeout:
		return setback{unknown, retry}
	case schemaText.MatchString(message):
		return w.invalid(typedPrefix.ReplaceAllString(message, ""))
	case status.Code >= 500:
		return setback{unknown, retry}
	}
	return w.refusal(status, message)
}

// refusal reads a 4xx.
func (w *write) refusal(status metav1.Status, message string) setback {
	conflicts := conflictsIn(status)
	switch {
	case len(conflicts) > 0:
		return setback{failed(Conflict, describeConflicts(conflicts)), none}
	case status.Code == http.StatusConflict:
		// Another writer got in between, or a generated name was taken.
		return setback{notYet(Conflict, message), retry}
	case status.Code == http.StatusNotFound && status.Details.Kind == "namespaces":
		v := failed(NamespaceNotFound, fmt.Sprintf("the namespace %s does not exist; add it to the input", status.Details.Name))
		if w.n.home != nil {
			return setback{v, retryBriefly} // Another API server may not have heard of it yet.
		}
		return setback{v, none}
	case status.Code == http.StatusForbidden && lateText.MatchString(message):
		return setback{notYet(AdmissionNotReady, message), retry}
	case status.Code == http.StatusForbidden && rbacText.MatchString(message):
		return setback{failed(health.Reason(kube.Forbidden), message), retryBriefly}
	case status.Code == http.StatusForbidden:
		return setback{failed(Denied, message), none}
	case status.Code == http.StatusUnprocessableEntity && status.Details != nil && len(status.Details.Causes) > 0:
		return w.invalidFields(status.Details.Causes)
	}
	return w.invalid(message)
}

func (w *write) invalidFields(causes []metav1.StatusCause) setback {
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
		return w.invalid(strings.Join(invalid, "; "))
	}
	return setback{failed(ImmutableField, fmt.Sprintf("%s cannot be changed; to delete the object and create it again, add --recreate %s",
		strings.Join(slices.Compact(immutable), ", "), w.n.flagName())), recreate}
}

// invalid is not retried, unless the complaint is about a field that this run has only just added to the schema.
func (w *write) invalid(message string) setback {
	d := w.n.definition
	if d != nil && d.action == wait.Configured && !w.opts.DryRun && !w.outOfPatience(d.writtenAt) && strings.Contains(message, "field not declared in schema") {
		return setback{failed(Invalid, message), retryBriefly}
	}
	return setback{failed(Invalid, message), none}
}
