package rollout

import (
	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
)

// usageError returns an error if the arguments are at fault, and not a member. In that case no
// member has a report, and nothing was sent. errs is nil for each member that has a report.
func usageError(results []MemberResult, errs []error) (first error) {
	for i, err := range errs {
		switch {
		case results[i].Untouched, discovery.IsUnusable(err):
		case err == nil:
			return nil
		case first == nil:
			first = err
		}
	}
	return first
}

// resultForError converts a member's error into the result to report for it.
func resultForError(err error) apis.Result {
	if discovery.IsUnusable(err) {
		return discovery.Failure(err)
	}
	return apis.Result{Reason: apis.BadRequest, Message: err.Error()}
}
