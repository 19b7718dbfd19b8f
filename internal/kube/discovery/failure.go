package discovery

import (
	"errors"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// Unusable is the reason for a member of a fleet to which no request can be sent, such as one with a broken context.
const Unusable apis.Reason = "Unusable"

// An unusableError keeps its own message, which kube.Describe would replace.
type unusableError struct{ error }

func (e unusableError) Unwrap() error { return e.error }

// MarkUnusable wraps err so that Failure reports it with the reason Unusable.
func MarkUnusable(err error) error { return unusableError{err} }

// IsUnusable reports whether err came from Connect or MarkUnusable.
func IsUnusable(err error) bool { return errors.As(err, &unusableError{}) }

// Connect prepares the connection to a member of a fleet. It fails with
// configErr if that is not nil. Its errors are marked as unusable.
func Connect(cfg *rest.Config, configErr error) (*kube.Conn, error) {
	if configErr != nil {
		return nil, MarkUnusable(configErr)
	}
	conn, err := kube.Connect(cfg)
	if err != nil {
		return nil, MarkUnusable(err)
	}
	return conn, nil
}

// Failure returns the Unknown result for a failed request.
func Failure(err error) apis.Result {
	r := apis.Result{Reason: apis.Reason(kube.Classify(err)), Message: kube.Describe(err), Err: err}
	if IsUnusable(err) {
		r.Message = strings.Join(strings.Fields(err.Error()), " ")
		if !errors.As(err, &kube.Described{}) {
			r.Reason = Unusable
		}
	}
	return r
}
