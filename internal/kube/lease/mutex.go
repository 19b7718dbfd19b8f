package lease

import (
	"context"
	"errors"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
)

// ErrLost means that somebody else has held or deleted the Lease since a Mutex acquired it.
var ErrLost = errors.New("somebody else has held the lock meanwhile")

// Mutex holds a Lease for one piece of work. Unlike a leader's term, that outlasts a failure to renew, as long as nobody else gets in between.
type Mutex struct {
	election *Election
	stop     context.CancelFunc
	stopped  chan struct{}
	// blocked has the latest reason why the Lease has not been acquired.
	blocked        chan Blocker
	acquired, lost chan struct{}

	mu sync.Mutex
	// held is the Lease as it was acquired.
	held *coordinationv1.Lease
	// renewed is when the last renewal was sent, or zero if that has failed. changed is closed and replaced after each request.
	renewed time.Time
	changed chan struct{}
}

// Blocker is why a Lease could not be acquired: a failed request, or else its holder.
type Blocker struct {
	Err   error
	Lease *coordinationv1.Lease
}

// NewMutex returns a Mutex for the named Lease. It sends no request. serverTime returns what the
// server's clock shows, or zero. With it, a Lease that was abandoned long ago is no reason to wait.
func NewMutex(cfg *rest.Config, name types.NamespacedName, opts Options, serverTime func() time.Time) (*Mutex, error) {
	election, err := NewElection(cfg, name, opts)
	if err != nil {
		return nil, err
	}
	m := &Mutex{
		election: election, stopped: make(chan struct{}), blocked: make(chan Blocker, 1),
		acquired: make(chan struct{}), lost: make(chan struct{}), changed: make(chan struct{}),
	}
	election.lock.observe = m.observe
	election.lock.lapsed = func(l *coordinationv1.Lease) bool { return hasLapsed(l, serverTime()) }
	return m, nil
}

// hasLapsed goes by the times in the managed fields, which are the server's, and not the holder's. They are rounded down to a second.
func hasLapsed(l *coordinationv1.Lease, serverNow time.Time) bool {
	duration := time.Duration(ptr.Deref(l.Spec.LeaseDurationSeconds, 0)+1) * time.Second
	for _, e := range l.ManagedFields {
		if e.Time == nil || serverNow.Before(e.Time.Add(duration)) {
			return false
		}
	}
	return len(l.ManagedFields) > 0
}

// Lock returns true once the Lease is held. It returns false if ctx ends first, or if keepWaiting, which is
// called after each attempt that fails, returns false. The caller must call Unlock in either case.
func (m *Mutex) Lock(ctx context.Context, keepWaiting func(Blocker) bool) bool {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	m.stop = stop
	go func() {
		defer close(m.stopped)
		_ = m.election.Run(running, func(term context.Context) error { <-term.Done(); return nil }) // NewElection has checked the options.
	}()
	for {
		select {
		case <-m.acquired:
			return true
		case <-ctx.Done():
			return false
		case b := <-m.blocked:
			if !keepWaiting(b) {
				return false
			}
		}
	}
}

// Unlock releases the Lease if it is held, and with remove deletes it. Further calls do nothing.
func (m *Mutex) Unlock(remove bool) {
	m.election.lock.remove.Store(remove)
	m.stop()
	<-m.stopped
}

// SetAnnotation sets an annotation of the Lease with its next write.
func (m *Mutex) SetAnnotation(key, value string) {
	l := m.election.lock
	l.mu.Lock()
	defer l.mu.Unlock()
	l.annotations[key] = value
}

// Lost is closed when the Mutex has ErrLost.
func (m *Mutex) Lost() <-chan struct{} { return m.lost }

// Await returns once the Lease has just been renewed, so that a request that is sent now arrives while it is held.
// The time counts too, because a process that was suspended has seen no renewal fail.
func (m *Mutex) Await(ctx context.Context) error {
	for {
		m.mu.Lock()
		fresh, changed := time.Since(m.renewed) < m.election.renewDeadline(), m.changed
		m.mu.Unlock()
		if fresh {
			return nil
		}
		select {
		case <-changed:
		case <-m.lost:
			return ErrLost
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// observe follows the election's requests. Its error keeps a lost Lease from being acquired again.
func (m *Mutex) observe(r result) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	ours := r.err == nil && ptr.Deref(r.lease.Spec.HolderIdentity, "") == m.election.lock.identity
	select {
	case <-m.lost:
		return ErrLost
	default:
	}
	if m.held != nil && (apierrors.IsNotFound(r.err) || r.err == nil && (!ours || !isSameTerm(m.held, r.lease))) {
		m.renewed = time.Time{}
		close(m.lost)
		return ErrLost
	}
	switch {
	case ours && r.wrote:
		m.renewed = r.sent
		if m.held == nil {
			m.held = r.lease
			close(m.acquired)
		}
	case m.held != nil:
		m.renewed = time.Time{}
	case r.err == nil && !ours && ptr.Deref(r.lease.Spec.HolderIdentity, "") != "" && !m.election.lock.lapsed(r.lease):
		m.block(Blocker{Lease: r.lease})
	case r.err != nil && (r.wrote || !apierrors.IsNotFound(r.err)) && !apierrors.IsConflict(r.err) && !apierrors.IsAlreadyExists(r.err):
		m.block(Blocker{Err: r.err})
	}
	close(m.changed)
	m.changed = make(chan struct{})
	return nil
}

func isSameTerm(a, b *coordinationv1.Lease) bool {
	return a.UID == b.UID && ptr.Equal(a.Spec.LeaseTransitions, b.Spec.LeaseTransitions)
}

func (m *Mutex) block(b Blocker) {
	select {
	case <-m.blocked:
	default:
	}
	m.blocked <- b
}
