// Package discovery puts package apis to work for the commands: it awaits the
// kinds of a wait or an apply, and makes the report of upyet apis. It never
// gives up on a kind before its caller does.
package discovery

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
)

// poll is shorter than a controller needs, as a person or a pipeline is waiting.
const poll = 2 * time.Second

// Answer is the latest Result for a kind.
type Answer apis.Answer

// Unanswered stands in for an answer that did not come in time.
func Unanswered(asked time.Time) Answer {
	return Answer{Asked: asked, Result: Failure(context.DeadlineExceeded)}
}

// Unusable is the reason for a member of a fleet that cannot be asked at all, such as a broken context.
const Unusable apis.Reason = "Unusable"

// An unusableError says why in its own words.
type unusableError struct{ error }

func (e unusableError) Unwrap() error { return e.error }

// CannotAsk marks an error for Failure as Unusable.
func CannotAsk(why error) error { return unusableError{why} }

// IsUnusable reports an error from Connect or CannotAsk.
func IsUnusable(err error) bool { return errors.As(err, &unusableError{}) }

// Connect prepares the connection to a member of a fleet, unless that is known to be broken. Its error is for Failure.
func Connect(cfg *rest.Config, broken error) (*kube.Conn, error) {
	if broken != nil {
		return nil, unusableError{broken}
	}
	conn, err := kube.Connect(cfg)
	if err != nil {
		return nil, unusableError{err}
	}
	return conn, nil
}

// Failure is the Unknown result for a failed request.
func Failure(err error) apis.Result {
	r := apis.Result{Reason: apis.Reason(kube.Classify(err)), Message: kube.Describe(err), Err: err}
	if IsUnusable(err) {
		if r.Message = strings.Join(strings.Fields(err.Error()), " "); !errors.As(err, &kube.Described{}) {
			r.Reason = Unusable
		}
	}
	return r
}

// Verdict is what an answer other than Present means for an object of the kind.
func (a Answer) Verdict() health.Verdict {
	v := health.Verdict{Reason: health.Reason(a.Reason), Message: a.Message}
	if a.State == apis.Absent {
		v.State = health.Missing
	}
	return v
}

// Kinds is a Tracker that runs in the background.
type Kinds struct {
	*apis.Tracker
	cancel context.CancelFunc
	done   chan struct{}
}

// Start returns Kinds that work until ctx ends or Stop is called.
func Start(ctx context.Context, client *apis.Client) *Kinds {
	ctx, cancel := context.WithCancel(ctx)
	k := &Kinds{Tracker: apis.NewTracker(client), cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(k.done)
		k.Run(ctx, apis.TrackOptions{Poll: poll})
	}()
	return k
}

// Stop returns when the goroutines are gone.
func (k *Kinds) Stop() {
	k.cancel()
	<-k.done
}

// Get gives the latest answer for each kind, and starts awaiting new ones.
func (k *Kinds) Get(kinds ...apis.Kind) []Answer {
	k.FollowUntilPresent(kinds...)
	answers := make([]Answer, len(kinds))
	for i, answer := range k.Latest(kinds...) {
		answers[i] = Answer(answer)
	}
	return answers
}
