package server

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/metawatch"
)

// idleTimeout is how long an unused view is kept.
const idleTimeout = 5 * time.Minute

// A store holds the views that clients have requested, and the single log of their events.
type store struct {
	ctx  context.Context
	wg   *sync.WaitGroup
	opts Options

	mu    sync.Mutex
	views map[*member]map[viewKey]*view
	head  revision
	// first is the revision before any event.
	first revision
	log   eventLog
	// appended is closed and replaced when an event is logged.
	appended chan struct{}
}

func newStore(ctx context.Context, wg *sync.WaitGroup, opts Options) *store {
	first := firstRevision()
	return &store{
		ctx: ctx, wg: wg, opts: opts, views: map[*member]map[viewKey]*view{},
		head: first, first: first, log: eventLog{limit: opts.limits.events}, appended: make(chan struct{}),
	}
}

// open returns a view for each member of the request, once each is as fresh as the request needs or
// is unreachable. The caller must release the views.
func (s *store) open(ctx context.Context, req *request) ([]*view, *apierrors.StatusError) {
	started := time.Now()
	views := make([]*view, len(req.members))
	eachMember(ctx, req.members, func(i int, m *member) {
		v, created := s.acquire(m, viewKey{req.groupResource(), req.namespace})
		views[i] = v
		switch {
		case v == nil, req.watch && !req.initial && req.revision != 0:
		case created, req.allowStale:
			v.await(ctx, time.Time{})
		default:
			v.await(ctx, started)
		}
	})
	if slices.Contains(views, nil) {
		s.release(views)
		return nil, statusError(http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, fmt.Sprintf(
			"%d pairs of resource and namespace are in use, which is the limit; end some watches, or watch all namespaces in one", s.opts.limits.views))
	}
	if ctx.Err() != nil {
		s.release(views)
		return nil, apierrors.NewServiceUnavailable("the request ended before the members had answered")
	}
	return views, nil
}

// acquire returns the view for key, and whether it was just created. It returns nil if the member
// has reached its limit of views.
func (s *store) acquire(m *member, key viewKey) (v *view, created bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v = s.views[m][key]
	if all := s.views[m][viewKey{resource: key.resource}]; v == nil && all != nil && !all.lastRead.IsZero() {
		v = all
	}
	created = v == nil
	if created {
		if len(s.views[m]) >= s.opts.limits.views && !s.evictOldest(m) {
			return nil, false
		}
		v = s.start(m, key)
	}
	v.users++
	return v, created
}

func (s *store) start(m *member, key viewKey) *view {
	s.head++
	ctx, stop := context.WithCancel(s.ctx)
	v := &view{
		store: s, member: m, key: key, stop: stop, minRevision: s.head,
		objects: map[types.NamespacedName]*metav1.PartialObjectMetadata{}, updated: make(chan struct{}),
	}
	if s.views[m] == nil {
		s.views[m] = map[viewKey]*view{}
	}
	s.views[m][key] = v
	if m.conn == nil {
		v.result = discovery.Failure(m.connErr)
		return v
	}
	for _, other := range s.views[m] {
		if other.result.Reason == apis.Unreachable {
			v.result = other.result // Do not make a request wait for a timeout that has already happened.
		}
	}
	v.watcher = m.cluster.NewWatcher(metawatch.Spec{Resource: key.resource, Namespace: key.namespace})
	s.wg.Go(func() { v.watcher.Run(ctx, v) })
	return v
}

// evictOldest evicts the member's longest unused view. It returns false if all are in use.
func (s *store) evictOldest(m *member) bool {
	var oldest *view
	for _, v := range s.views[m] {
		if v.users == 0 && (oldest == nil || v.idleSince.Before(oldest.idleSince)) {
			oldest = v
		}
	}
	if oldest != nil {
		s.evict(oldest)
	}
	return oldest != nil
}

func (s *store) release(views []*view) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range views {
		if v == nil {
			continue
		}
		v.users, v.idleSince = v.users-1, time.Now()
		if v.users == 0 && !v.exposed && v.result.State == apis.Absent {
			s.evict(v) // A misspelled resource is not worth watching.
		}
	}
}

func (s *store) evict(v *view) {
	v.stop()
	delete(s.views[v.member], v.key)
	v.objects = map[types.NamespacedName]*metav1.PartialObjectMetadata{} // The log may keep the view itself alive for a long time.
}

// evictIdle periodically evicts idle views, until the store's context is done.
func (s *store) evictIdle() {
	tick := time.NewTicker(idleTimeout / 5)
	defer tick.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-tick.C:
		}
		s.mu.Lock()
		for _, views := range s.views {
			for _, v := range views {
				if v.users == 0 && time.Since(v.idleSince) >= idleTimeout {
					s.evict(v)
				}
			}
		}
		s.mu.Unlock()
	}
}
