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

// idleLimit is how long a view that nobody asks for is kept up.
const idleLimit = 5 * time.Minute

// A store holds the views that clients have asked for, and the one log of their events.
type store struct {
	life    context.Context
	running *sync.WaitGroup
	opts    Options

	mu    sync.Mutex
	views map[*member]map[viewKey]*view
	head  revision
	// first is the revision before any event.
	first revision
	log   eventLog
	// logged is closed by the next event.
	logged chan struct{}
}

func newStore(life context.Context, running *sync.WaitGroup, opts Options) *store {
	first := firstRevision()
	return &store{
		life: life, running: running, opts: opts, views: map[*member]map[viewKey]*view{},
		head: first, first: first, log: eventLog{limit: opts.limits.events}, logged: make(chan struct{}),
	}
}

// open gives a view for each member of the request, once it is as fresh as that asks for, or dark. The caller must release them.
func (s *store) open(ctx context.Context, req *request) ([]*view, *apierrors.StatusError) {
	began := time.Now()
	views := make([]*view, len(req.members))
	each(ctx, req.members, func(i int, m *member) {
		v, fresh := s.acquire(m, viewKey{req.groupResource(), req.namespace})
		switch views[i] = v; {
		case v == nil, req.watch && !req.initial && req.revision != 0:
		case fresh, req.anyAge:
			v.await(ctx, time.Time{})
		default:
			v.await(ctx, began)
		}
	})
	if slices.Contains(views, nil) {
		s.release(views)
		return nil, refusal(http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, fmt.Sprintf(
			"%d pairs of resource and namespace are in use, which is the limit; end some watches, or watch all namespaces in one", s.opts.limits.views))
	}
	if ctx.Err() != nil {
		s.release(views)
		return nil, apierrors.NewServiceUnavailable("the request ended before the members had answered")
	}
	return views, nil
}

// acquire gives nil if the member has no room for another view.
func (s *store) acquire(m *member, key viewKey) (v *view, fresh bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v = s.views[m][key]
	if all := s.views[m][viewKey{resource: key.resource}]; v == nil && all != nil && !all.read.IsZero() {
		v = all
	}
	if fresh = v == nil; fresh {
		if len(s.views[m]) >= s.opts.limits.views && !s.makeRoom(m) {
			return nil, false
		}
		v = s.start(m, key)
	}
	v.users++
	return v, fresh
}

func (s *store) start(m *member, key viewKey) *view {
	s.head++
	ctx, stop := context.WithCancel(s.life)
	v := &view{
		store: s, member: m, key: key, stop: stop, floor: s.head,
		objects: map[types.NamespacedName]*metav1.PartialObjectMetadata{}, answered: make(chan struct{}),
	}
	if s.views[m] == nil {
		s.views[m] = map[viewKey]*view{}
	}
	if s.views[m][key] = v; m.conn == nil {
		v.result = discovery.Failure(m.broken)
		return v
	}
	for _, other := range s.views[m] {
		if other.result.Reason == apis.Unreachable {
			v.result = other.result // No request waits out a silence that is known already.
		}
	}
	v.feed = metawatch.New(m.conn, metawatch.Spec{Cluster: m.Name, Resource: key.resource, Namespace: key.namespace})
	s.running.Go(func() { v.feed.Run(ctx, v) })
	return v
}

func (s *store) makeRoom(m *member) bool {
	var oldest *view
	for _, v := range s.views[m] {
		if v.users == 0 && (oldest == nil || v.idleSince.Before(oldest.idleSince)) {
			oldest = v
		}
	}
	if oldest != nil {
		s.drop(oldest)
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
		if v.users == 0 && !v.shown && v.result.State == apis.Absent {
			s.drop(v) // A misspelled resource is not worth following.
		}
	}
}

func (s *store) drop(v *view) {
	v.stop()
	delete(s.views[v.member], v.key)
	v.objects = map[types.NamespacedName]*metav1.PartialObjectMetadata{} // The log may refer to the view for long.
}

// reap drops idle views for as long as the store lives.
func (s *store) reap() {
	tick := time.NewTicker(idleLimit / 5)
	defer tick.Stop()
	for {
		select {
		case <-s.life.Done():
			return
		case <-tick.C:
		}
		s.mu.Lock()
		for _, views := range s.views {
			for _, v := range views {
				if v.users == 0 && time.Since(v.idleSince) >= idleLimit {
					s.drop(v)
				}
			}
		}
		s.mu.Unlock()
	}
}
