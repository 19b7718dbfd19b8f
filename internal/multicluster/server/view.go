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

// recoveryGrace is how long a request waits for an unreachable member to recover.
const recoveryGrace = 500 * time.Millisecond

// A viewKey includes the namespace, because the credentials may be limited to it.
type viewKey struct {
	resource  schema.GroupResource
	namespace string
}

// A view is the cached metadata of one resource on one member.
type view struct {
	store  *store
	member *member
	key    viewKey
	// watcher is nil if the member is unusable.
	watcher *metawatch.Watcher
	stop    context.CancelFunc

	// The remaining fields are guarded by store.mu.
	objects map[types.NamespacedName]*metav1.PartialObjectMetadata
	result  apis.Result
	// lastRead is when the last complete read started, or zero if there was none.
	lastRead time.Time
	// updated is closed and replaced when result is set.
	updated chan struct{}
	// minRevision is the oldest revision from which the log has all of the view's events.
	minRevision revision
	// exposed is true once a client may hold a revision. Until then, changes bypass the log, which the
	// initial list would flood.
	exposed   bool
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
	if c.Type == watch.Deleted {
		e.after = nil
		delete(v.objects, name)
	} else {
		v.objects[name] = &obj
	}
	if !v.exposed {
		v.minRevision = s.head
		return
	}
	s.log.add(e)
	close(s.appended)
	s.appended = make(chan struct{})
}

func (v *view) Status(status metawatch.Status) bool {
	v.store.mu.Lock()
	reachabilityChanged := (v.result.Err != nil) != (status.Err != nil)
	v.result = status.Result
	if status.State != apis.Unknown && !status.RequestedAt.IsZero() {
		v.lastRead = status.RequestedAt
	}
	current := v.status()
	close(v.updated)
	v.updated = make(chan struct{})
	v.store.mu.Unlock()
	if onStatus := v.store.opts.OnStatus; reachabilityChanged && onStatus != nil {
		onStatus(v.key.resource.String(), current)
	}
	return true
}

func (v *view) status() fleet.Status {
	return fleet.Status{Cluster: v.member.Name, State: v.result.State, Reason: v.result.Reason, Message: v.result.Message}
}

// await returns once the view has been read after since, or is unreachable. With the zero time, any
// read is enough.
func (v *view) await(ctx context.Context, since time.Time) {
	if v.watcher == nil {
		return
	}
	grace := time.After(recoveryGrace)
	for refreshed := false; ; refreshed = true {
		v.store.mu.Lock()
		unreachable, current, updated := v.result.Err != nil, v.lastRead.After(since), v.updated
		v.store.mu.Unlock()
		if unreachable && grace == nil || !unreachable && current {
			return
		}
		if !refreshed && !since.IsZero() {
			v.watcher.Refresh()
		}
		select {
		case <-ctx.Done():
			return
		case <-grace:
			grace = nil
		case <-updated:
		}
	}
}
