package work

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

// Package health looks for these two.
const (
	leaseName = "upyet-agent"
	// behindAnnotation is on the Lease while a Work's status may be out of date, and says why.
	behindAnnotation = "upyet.dev/behind"
)

// A lease is a resourcelock.Interface whose every write also says whether the
// holder is behind. So no reader sees a new holder vouch for an old status.
type lease struct {
	client   leases.LeaseInterface
	identity string

	mu     sync.Mutex
	stored *coordinationv1.Lease
	behind string
}

func (l *lease) Identity() string   { return l.identity }
func (l *lease) Describe() string   { return leaseName }
func (l *lease) RecordEvent(string) {}

func (l *lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	stored, err := l.client.Get(ctx, leaseName, metav1.GetOptions{})
	if err != nil {
		return nil, nil, err
	}
	l.stored = stored
	raw, err := json.Marshal(stored.Spec)
	return resourcelock.LeaseSpecToLeaderElectionRecord(&stored.Spec), raw, err
}

func (l *lease) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	fresh := l.stamped(metav1.ObjectMeta{Name: leaseName}, resourcelock.LeaderElectionRecordToLeaseSpec(&record))
	return l.keep(l.client.Create(ctx, fresh, metav1.CreateOptions{}))
}

func (l *lease) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stored == nil {
		return errors.New("the Lease has not been read")
	}
	return l.update(ctx, resourcelock.LeaderElectionRecordToLeaseSpec(&record))
}

// setBehind takes an empty reason for "no longer". If the hub cannot be told now, the next renewal tells it.
func (l *lease) setBehind(ctx context.Context, why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.behind = why
	if s := l.stored; s != nil && ptr.Deref(s.Spec.HolderIdentity, "") == l.identity && s.Annotations[behindAnnotation] != why {
		_ = l.update(ctx, s.Spec)
	}
}

func (l *lease) update(ctx context.Context, spec coordinationv1.LeaseSpec) error {
	return l.keep(l.client.Update(ctx, l.stamped(*l.stored.ObjectMeta.DeepCopy(), spec), metav1.UpdateOptions{}))
}

func (l *lease) stamped(meta metav1.ObjectMeta, spec coordinationv1.LeaseSpec) *coordinationv1.Lease {
	if delete(meta.Annotations, behindAnnotation); l.behind != "" {
		metav1.SetMetaDataAnnotation(&meta, behindAnnotation, l.behind)
	}
	return &coordinationv1.Lease{ObjectMeta: meta, Spec: spec}
}

func (l *lease) keep(stored *coordinationv1.Lease, err error) error {
	if err == nil {
		l.stored = stored
	}
	return err
}
