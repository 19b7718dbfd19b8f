package lease

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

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

	mu     sync.Mutex
	stored *coordinationv1.Lease
	// annotations has an empty value for one that is to be removed.
	annotations map[string]string
}

func (l *lock) Identity() string   { return l.identity }
func (l *lock) Describe() string   { return l.name }
func (l *lock) RecordEvent(string) {}

func (l *lock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	stored, err := l.client.Get(ctx, l.name, metav1.GetOptions{})
	if err != nil {
		return nil, nil, err
	}
	l.stored = stored
	raw, err := json.Marshal(stored.Spec)
	return resourcelock.LeaseSpecToLeaderElectionRecord(&stored.Spec), raw, err
}

func (l *lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	lease := l.annotated(metav1.ObjectMeta{Name: l.name}, resourcelock.LeaderElectionRecordToLeaseSpec(&record))
	return l.remember(l.client.Create(ctx, lease, metav1.CreateOptions{}))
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
	return l.remember(l.client.Update(ctx, l.annotated(*l.stored.ObjectMeta.DeepCopy(), spec), metav1.UpdateOptions{}))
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

func (l *lock) remember(stored *coordinationv1.Lease, err error) error {
	if err == nil {
		l.stored = stored
	}
	return err
}
