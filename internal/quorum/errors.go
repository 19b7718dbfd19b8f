package quorum

import (
	"errors"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/served"
)

// A brokenError is why a member cannot be asked at all.
type brokenError struct{ error }

// usage gives an error if the fault is in the arguments, not in a member: then
// none has a report, and nothing was sent. errs has nil for each that has one.
func usage(runs []Run, errs []error) (first error) {
	for i, err := range errs {
		switch {
		case runs[i].Untouched, errors.As(err, &brokenError{}):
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
	if broken := (brokenError{}); errors.As(err, &broken) {
		return served.Failure(broken.error)
	}
	return apis.Result{Reason: apis.BadRequest, Message: err.Error()}
}
