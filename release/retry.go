package release

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/release/internal/helm"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// try repeats a request for the record until it succeeds, and reports whether it has. If not, the session has a problem.
func (s *session) try(ctx context.Context, what string, request func() error) bool {
	var backoff kube.Backoff
	var failing kube.FailureTimer
	var item wait.Item
	for {
		err := request()
		if err == nil {
			if item.Name != "" {
				s.drop(item)
			}
			return true
		}
		v, permanent := explain(what, err)
		if item.Name == "" || ctx.Err() == nil {
			item = s.recordItem(v)
		}
		if v.State == health.Failed || failing.Expired(permanent || s.opts.Apply.Wait.Once) {
			return s.fail(item)
		}
		s.notify(item)
		if !kube.Sleep(ctx, backoff.Next(err), nil) {
			return s.fail(item)
		}
	}
}

// A readError is never a refusal: whatever the server says, the record may be there.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// tryRead is try for requests that only read, in the time that is left.
func (s *session) tryRead(what string, read func(context.Context) error) bool {
	ctx, cancel := s.timeLeft(0)
	defer cancel()
	return s.try(ctx, what, func() error {
		if err := read(ctx); err != nil {
			return readError{err}
		}
		return nil
	})
}

// longWord is base64, as no name is that long.
var longWord = regexp.MustCompile(`[\w+/=]{64,}`)

// explain returns the verdict on a failed request for the lock or the record. permanent is about an Unknown.
func explain(what string, err error) (v health.Verdict, permanent bool) {
	switch {
	case errors.Is(err, record.ErrDamaged):
		return health.Verdict{State: health.Failed, Reason: RecordUnusable, Message: err.Error() +
			"; restore it, or delete this Secret to start a new history, in which the objects are taken in again"}, true
	case errors.Is(err, helm.ErrUnreadable), errors.Is(err, record.ErrNewer), errors.Is(err, record.ErrTooLarge), errors.Is(err, record.ErrChanged):
		return health.Verdict{State: health.Failed, Reason: RecordUnusable, Message: err.Error()}, true
	case errors.As(err, &readError{}):
		return health.Verdict{Reason: health.Reason(kube.Classify(err)), Message: health.OneLine(what + ": " + kube.Describe(err))}, kube.Classify(err).IsPermanent()
	}
	explained := ssa.Explain(err)
	v = explained.Verdict
	// A policy may quote the Secret that it refuses.
	v.Message = health.OneLine(fmt.Sprintf("%s: %s", what, longWord.ReplaceAllString(v.Message, "…")))
	if explained.Class == ssa.Forbidden || v.State != health.Failed {
		v.State = health.Unknown
	}
	return v, kube.Classify(err).IsPermanent()
}

// retried repeats a read that fails for as long as a starting server may refuse it.
func retried[T any](ctx context.Context, read func() (T, error)) (T, error) {
	return kube.RetryBriefly(ctx, func(err error) bool { return errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer) }, read)
}
