package release

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/lease"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

const (
	// lockDuration and a few lockRetries add up to the 20 s within which a killed run's lock lapses.
	lockDuration = 12 * time.Second
	lockRetry    = time.Second

	userAnnotation = "upyet.dev/user"
)

type lockResult int

const (
	notLocked lockResult = iota
	locked
	// noNamespace is no problem of the session's yet, as the caller may create it.
	noNamespace
)

// lock waits for the release's lock. The time that somebody else holds it does not count against the timeout.
func (s *session) lock() lockResult {
	mutex, err := lease.NewMutex(s.direct.Config(), types.NamespacedName{Namespace: s.name.Namespace, Name: s.name.Parent()},
		lease.Options{Duration: lockDuration, RetryPeriod: lockRetry}, func() time.Time { return s.direct.ServerTime(time.Now()) })
	if err != nil {
		s.fail(s.lockItem(health.Verdict{Reason: health.Reason(kube.BadRequest), Message: err.Error()}))
		return notLocked
	}
	if s.user == nil {
		s.user = sync.OnceValue(s.whoAmI)
	}
	s.background.Go(func() { mutex.SetAnnotation(userAnnotation, s.user()) })

	ctx, cancel := s.timeLeft(0)
	defer cancel()
	item := s.lockItem(health.Verdict{Reason: wait.NotAsked, Message: "the API server has not answered yet"})
	var failing kube.FailureTimer
	shown := false
	acquired := mutex.Lock(ctx, func(b lease.Blocker) bool {
		v, final := s.explainBlocker(b)
		if v.Reason == apply.NamespaceNotFound {
			item.Reason = v.Reason
			return false
		}
		item.Verdict, shown, s.waited = v, true, s.waited || b.Err == nil
		s.notify(item)
		return v.State != health.Failed && !failing.Expired(final) && (b.Err != nil || !s.opts.Apply.Wait.Once)
	})
	if shown && (acquired || item.Reason == apply.NamespaceNotFound) {
		s.drop(item)
	}
	switch {
	case acquired:
		s.hold(mutex)
		if s.waited {
			s.startClock(s.opts.Apply.Wait.Timeout)
		}
		return locked
	case item.Reason == apply.NamespaceNotFound:
		mutex.Unlock(false)
		return noNamespace
	}
	mutex.Unlock(false)
	s.fail(item)
	return notLocked
}

// explainBlocker also reports whether the run should give up if this lasts.
func (s *session) explainBlocker(b lease.Blocker) (v health.Verdict, final bool) {
	if b.Err != nil {
		v, permanent := explain("take the release's lock", b.Err)
		if apierrors.HasStatusCause(b.Err, corev1.NamespaceTerminatingCause) {
			v.State, v.Reason = health.Terminating, health.Deleting // Another attempt finds the namespace gone.
			permanent = false
		}
		return v, permanent || s.opts.Apply.Wait.Once
	}
	holder := ptr.Deref(b.Lease.Spec.HolderIdentity, "")
	if user := b.Lease.Annotations[userAnnotation]; user != "" {
		holder = user + " on " + holder
	}
	return health.Verdict{State: health.NotYet, Reason: Locked, Message: health.OneLine(fmt.Sprintf("waits for the release's lock, which %s holds", holder))}, false
}

func (s *session) lockItem(v health.Verdict) wait.Item {
	item := s.recordItem(v)
	item.APIVersion, item.Kind = "coordination.k8s.io/v1", "Lease"
	return item
}

// hold makes the session's writes depend on the lock, and ends the session if that is lost.
func (s *session) hold(mutex *lease.Mutex) {
	cfg := s.direct.Config()
	cfg.Wrap(func(next http.RoundTripper) http.RoundTripper { return lockedTransport{next, mutex} })
	s.conn, _ = kube.Connect(cfg) // The same configuration has connected before.
	s.mutex, s.store = mutex, record.NewStore(s.conn, s.name)
	s.background.Go(func() {
		select {
		case <-mutex.Lost():
			s.cancel(lease.ErrLost)
		case <-s.ctx.Done():
		}
	})
}

// unlock also deletes the Lease of a release that has no record.
func (s *session) unlock() {
	if s.mutex != nil {
		s.mutex.Unlock(s.index.Objects != nil && !s.store.Exists())
	}
}

// A lockedTransport holds each write back until the lock is certain to be held.
type lockedTransport struct {
	next  http.RoundTripper
	mutex *lease.Mutex
}

func (t lockedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet && !req.URL.Query().Has("dryRun") {
		if err := t.mutex.Await(req.Context()); err != nil {
			return nil, fmt.Errorf("writes pause while the release's lock cannot be renewed: %w", err)
		}
	}
	return t.next.RoundTrip(req)
}

// whoAmI returns the user's name, or "" if the server does not tell.
func (s *session) whoAmI() string {
	ctx, cancel := context.WithTimeout(s.ctx, interruptedTimeout)
	defer cancel()
	review := &unstructured.Unstructured{}
	review.SetGroupVersionKind(authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"))
	written, err := s.direct.Create(ctx, kube.Collection{Resource: kube.GuessResource(review.GroupVersionKind()), Kind: review.GetKind()}, review, kube.WriteOptions{})
	if err != nil {
		return ""
	}
	name, _, _ := unstructured.NestedString(written.Object.Object, "status", "userInfo", "username")
	return name
}
