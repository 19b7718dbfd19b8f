package fleet

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
)

// A session is one call of List or Watch. Its members share the resources that each resolves the
// types to, so that a member that does not serve a type yet knows what to watch for.
type session struct {
	query   Query
	opts    Options
	once    bool
	handler Handler
	stop    context.CancelFunc

	// mu also serializes the handler's calls.
	mu sync.Mutex
	// resources are those that the types name on any member.
	resources []schema.GroupResource
	// resolved[i] is true once some member has resolved query.Types[i].
	resolved []bool
	// hasCategory is true if one of the types is a category.
	hasCategory bool
	// resolving counts the members whose first discovery has not finished.
	resolving int
	// incomplete is true if a member gave up on discovery.
	incomplete bool
	// changed is closed and replaced when resources grows, and when resolving reaches zero.
	changed chan struct{}
	err     error
}

func run(ctx context.Context, members []Member, q Query, opts Options, once bool, handler Handler) ([]Status, error) {
	if err := q.validate(members); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &session{
		query: q, opts: opts, once: once, handler: handler, stop: stop,
		resolved: make([]bool, len(q.Types)), resolving: len(members), changed: make(chan struct{}),
	}
	watches := make([]*memberWatch, len(members))
	var wg sync.WaitGroup
	Each(ctx, members, opts.Concurrency, func(i int, m Member) {
		released := make(chan struct{})
		watches[i] = &memberWatch{session: s, member: m, releaseSlot: sync.OnceFunc(func() { close(released) })}
		wg.Go(func() { watches[i].run(ctx) })
		<-released
	})
	wg.Wait()
	if s.err != nil {
		return nil, s.err
	}
	statuses := make([]Status, len(watches))
	for i, w := range watches {
		statuses[i], _ = w.status()
	}
	return statuses, nil
}

// addResources records one member's discovery results. It returns the error, if any, that kept that
// member from looking up a type that no member has resolved.
func (s *session) addResources(found []apis.Found) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, f := range found {
		for _, r := range f.Resources {
			if !r.Listable {
				s.failLocked(fmt.Errorf("%s cannot be listed", r.GroupVersionResource().GroupResource()))
			}
			s.resolved[i] = true
			s.hasCategory = s.hasCategory || slices.Contains(r.Categories, s.query.Types[i].Name)
			if resource := r.GroupVersionResource().GroupResource(); !slices.Contains(s.resources, resource) {
				s.resources = append(s.resources, resource)
				s.broadcastLocked()
			}
		}
		if !s.resolved[i] && f.Err != nil {
			err = f.Err
		}
	}
	return err
}

// mayGrow reports whether a CRD that is installed later could add to the resources.
func (s *session) mayGrow() bool {
	return !s.once && (s.hasCategory || slices.Contains(s.resolved, false))
}

// finishResolving records that a member's first discovery has ended. Unless ok, that member may
// serve a type that no other does, so an unresolved type is not treated as a typo.
func (s *session) finishResolving(ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.incomplete = s.incomplete || !ok
	s.resolving--
	if s.resolving > 0 {
		return
	}
	s.broadcastLocked()
	if i := slices.Index(s.resolved, false); i >= 0 && !s.incomplete {
		s.failLocked(fmt.Errorf("no cluster serves the type %q; check its spelling", s.query.Types[i]))
	}
}

func (s *session) failLocked(err error) {
	s.err = err
	s.stop()
}

func (s *session) broadcastLocked() {
	close(s.changed)
	s.changed = make(chan struct{})
}
