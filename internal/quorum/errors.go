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
	broken := false
	for i, err := range errs {
		switch {
		case runs[i].Untouched:
		case err == nil:
			return nil
		case errors.As(err, &brokenError{}):
			broken = true
		case first == nil:
			first = err
		}
	}
	if unserved := (*served.NoSuchTypeError)(nil); broken && errors.As(first, &unserved) {
		return nil // The broken member may serve it.
	}
	return first
}

// finding is what one member's error means in a report. It has the name of a type that the member does not serve.
func finding(err error) (r apis.Result, typeName string) {
	var broken brokenError
	var unserved *served.NoSuchTypeError
	switch {
	case errors.As(err, &broken):
		return served.Failure(broken.error), ""
	case errors.As(err, &unserved):
		return apis.Result{State: apis.Absent, Reason: apis.KindNotServed, Message: unserved.Message}, unserved.Type
	}
	return apis.Result{Reason: apis.BadRequest, Message: err.Error()}, ""
}
