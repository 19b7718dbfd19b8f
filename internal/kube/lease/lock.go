package lease

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	leases "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"
)

// A lock is a resourcelock.Interface that writes the holder's annotations with
// every write, so that no reader sees a new holder with those of the old one.
type lock struct {
	client         leases.LeaseInterface
	name, identity string
	// observe, if set, gets the result of each request. If it returns an error, so does the request.
	observe func(result) error
	// lapsed, if set, reports whether another holder's Lease has expired, before it has been watched for its duration.
	lapsed func(*coordinationv1.Lease) bool
	// remove makes release delete the Lease.
	remove atomic.Bool

	mu     sync.Mutex
	stored *coordinationv1.Lease
	// annotations has an empty value for one that is to be removed.
	annotations map[string]string
}

// A result is that of one request for the Lease.
type result struct {
	lease *coordinationv1.Lease
	err   error
	sent  time.Time
	wrote bool
}

func (l *lock) Identity() string   { return l.identity }
func (l *lock) Describe() string   { return l.name }
func (l *lock) RecordEvent(string) {}

func (l *lock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.send(false, func() (*coordinationv1.Lease, error) { return l.client.Get(ctx, l.name, metav1.GetOptions{}) }); err != nil {
		return nil, nil, err
	}
	record := resourcelock.LeaseSpecToLeaderElectionRecord(&l.stored.Spec)
	if record.HolderIdentity != l.identity && l.lapsed != nil && l.lapsed(l.stored) {
		record.HolderIdentity = ""
	}
	// The elector looks at a record again only if its bytes have changed.
	raw, err := json.Marshal(l.stored.Spec)
	return record, append(raw, record.HolderIdentity...), err
}

func (l *lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	lease := l.annotated(metav1.ObjectMeta{Name: l.name}, resourcelock.LeaderElectionRecordToLeaseSpec(&record))
	return l.send(true, func() (*coordinationv1.Lease, error) { return l.client.Create(ctx, lease, metav1.CreateOptions{}) })
}

func (l *lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stored == nil {
		return errors.New("the Lease has not been read")
	}
	return l.update(ctx, resourcelock.LeaderElectionRecordToLeaseSpec(&record))
}

func (l *lock) setAnnotation(ctx context.Context, key, value string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.annotations[key] = value
	if s := l.stored; s != nil && ptr.Deref(s.Spec.HolderIdentity, "") == l.identity && s.Annotations[key] != value {
		_ = l.update(ctx, s.Spec) // If this fails, the next renewal writes it.
	}
}

func (l *lock) update(ctx context.Context, spec coordinationv1.LeaseSpec) error {
	lease := l.annotated(*l.stored.ObjectMeta.DeepCopy(), spec)
	return l.send(true, func() (*coordinationv1.Lease, error) { return l.client.Update(ctx, lease, metav1.UpdateOptions{}) })
}

// release gives the Lease up, if it has not changed since it was last read, and this candidate held it then.
func (l *lock) release(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.observe = nil
	if l.stored == nil || ptr.Deref(l.stored.Spec.HolderIdentity, "") != l.identity {
		return errors.New("the Lease is not known to be held")
	}
	if l.remove.Load() {
		return l.client.Delete(ctx, l.name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &l.stored.UID, ResourceVersion: &l.stored.ResourceVersion}})
	}
	spec := l.stored.Spec
	spec.HolderIdentity = new("")
	return l.update(ctx, spec)
}

func (l *lock) annotated(meta metav1.ObjectMeta, spec coordinationv1.LeaseSpec) *coordinationv1.Lease {
	for key, value := range l.annotations {
		if value == "" {
			delete(meta.Annotations, key)
		} else {
			metav1.SetMetaDataAnnotation(&meta, key, value)
		}
	}
	return &coordinationv1.Lease{ObjectMeta: meta, Spec: spec}
}

// send makes one request, and remembers the Lease that it returns.
func (l *lock) send(writes bool, request func() (*coordinationv1.Lease, error)) error {
	r := result{sent: time.Now(), wrote: writes}
	r.lease, r.err = request()
	if r.err == nil {
		l.stored = r.lease
	}
	if l.observe != nil {
		return cmp.Or(l.observe(r), r.err)
	}
	return r.err
}
