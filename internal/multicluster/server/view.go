package server

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube/metawatch"
)

// secondChance is how long a request waits for a dark member to be back.
const secondChance = 500 * time.Millisecond

// A viewKey has the namespace, as the credentials may reach no further.
type viewKey struct {
	resource  schema.GroupResource
	namespace string
}

// A view is the copy of one resource on one member.
type view struct {
	store  *store
	member *member
	key    viewKey
	// feed is nil if the member cannot be asked at all.
	feed *metawatch.Watcher
	stop context.CancelFunc

	// The rest is guarded by the store's lock.
	objects map[types.NamespacedName]*metav1.PartialObjectMetadata
	result  apis.Result
	// read is when the last complete read began; zero if there was none.
	read time.Time
	// answered is closed by the next result.
	answered chan struct{}
	// floor is the oldest revision from which the log has all of the view's events.
	floor revision
	// shown means that a client may hold a revision. Until then changes bypass the log, which a first list would flood.
	shown     bool
	users     int
	idleSince time.Time
}

func (v *view) Change(c metawatch.Change) {
	s := v.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.head++
	obj, name := *c.Object, metawatch.NameOf(c.Object)
	obj.ResourceVersion = s.head.String()
	e := event{at: s.head, view: v, before: v.objects[name], after: &obj}
	if v.objects[name] = &obj; c.Type == watch.Deleted {
		e.after = nil
		delete(v.objects, name)
	}
	if !v.shown {
		v.floor = s.head
		return
	}
	s.log.add(e)
	close(s.logged)
	s.logged = make(chan struct{})
}

func (v *view) Status(status metawatch.Status) bool {
	v.store.mu.Lock()
	turned := (v.result.Err != nil) != (status.Err != nil)
	if v.result = status.Result; status.State != apis.Unknown && !status.RequestedAt.IsZero() {
		v.read = status.RequestedAt
	}
	now := v.status()
	close(v.answered)
	v.answered = make(chan struct{})
	v.store.mu.Unlock()
	if tell := v.store.opts.OnStatus; turned && tell != nil {
		tell(v.key.resource.String(), now)
	}
	return true
}

func (v *view) status() fleet.Status {
	return fleet.Status{Cluster: v.member.Name, State: v.result.State, Reason: v.result.Reason, Message: v.result.Message}
}

// await returns once the view has been read since then, or is dark. With the zero time, any read will do.
func (v *view) await(ctx context.Context, since time.Time) {
	if v.feed == nil {
		return
	}
	chance := time.After(secondChance)
	for asked := false; ; asked = true {
		v.store.mu.Lock()
		dark, current, answered := v.result.Err != nil, v.read.After(since), v.answered
		v.store.mu.Unlock()
		if dark && chance == nil || !dark && current {
			return
		}
		if !asked && !since.IsZero() {
			v.feed.Refresh()
		}
		select {
		case <-ctx.Done():
			return
		case <-chance:
			chance = nil
		case <-answered:
		}
	}
}
