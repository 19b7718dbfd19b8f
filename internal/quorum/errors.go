package quorum

import (
	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/served"
)

// usage gives an error if the fault is in the arguments, not in a member: then
// none has a report, and nothing was sent. errs has nil for each that has one.
func usage(runs []Run, errs []error) (first error) {
	for i, err := range errs {
		switch {
		case runs[i].Untouched, served.IsUnusable(err):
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
	if served.IsUnusable(err) {
		return served.Failure(err)
	}
	return apis.Result{Reason: apis.BadRequest, Message: err.Error()}
}
