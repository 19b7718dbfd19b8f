package rollout

import (
	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
)

// usage gives an error if the fault is in the arguments, not in a member: then
// none has a report, and nothing was sent. errs has nil for each that has one.
func usage(runs []Run, errs []error) (first error) {
	for i, err := range errs {
		switch {
		case runs[i].Untouched, discovery.IsUnusable(err):
		case err == nil:
			return nil
		case first == nil:
			first = err
		}
	}
	return first
}

// finding is what one member's error means in a report.
func finding(err error) apis.Result {
	if discovery.IsUnusable(err) {
		return discovery.Failure(err)
	}
	return apis.Result{Reason: apis.BadRequest, Message: err.Error()}
}
