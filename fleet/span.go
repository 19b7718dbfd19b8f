package fleet

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
)

// A span is one List or Watch. Its members share what each has found a type to
// mean, so that one which does not serve it yet knows what to look out for.
type span struct {
	query   Query
	opts    Options
	once    bool
	handler Handler
	stop    context.CancelFunc

	// mu also keeps the handler's calls apart.
	mu sync.Mutex
	// resources are what the types mean, and meant says which types have a part in that.
	resources []schema.GroupResource
	meant     []bool
	// category is set if a type is one.
	category bool
	// searching counts the members that may yet add resources. doubt is set if one gave up.
	searching int
	doubt     bool
	// changed is closed when resources grow, and when the search ends.
	changed chan struct{}
	err     error
}

func run(ctx context.Context, members []Member, q Query, opts Options, once bool, handler Handler) ([]Status, error) {
	if err := q.check(members); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &span{
		query: q, opts: opts, once: once, handler: handler, stop: stop,
		meant: make([]bool, len(q.Types)), searching: len(members), changed: make(chan struct{}),
	}
	parts := make([]*part, len(members))
	var running sync.WaitGroup
	Each(ctx, members, opts.Concurrency, func(i int, m Member) {
		heard := make(chan struct{})
		parts[i] = &part{span: s, member: m, heard: sync.OnceFunc(func() { close(heard) })}
		running.Go(func() { parts[i].run(ctx) })
		<-heard
	})
	running.Wait()
	if s.err != nil {
		return nil, s.err
	}
	statuses := make([]Status, len(parts))
	for i, p := range parts {
		statuses[i], _ = p.status()
	}
	return statuses, nil
}

// learn takes one member's findings. It gives the doubt about a type that no member has found.
func (s *span) learn(found []apis.Found) (doubt error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, f := range found {
		for _, r := range f.Resources {
			if !r.Listable {
				s.refuse(fmt.Errorf("%s cannot be listed", r.GroupVersionResource().GroupResource()))
			}
			s.meant[i], s.category = true, s.category || slices.Contains(r.Categories, s.query.Types[i].Name)
			if resource := r.GroupVersionResource().GroupResource(); !slices.Contains(s.resources, resource) {
				s.resources = append(s.resources, resource)
				s.announce()
			}
		}
		if !s.meant[i] && f.Err != nil {
			doubt = f.Err
		}
	}
	return doubt
}

// mayGrow reports whether a CRD that arrives could add to what the types mean.
func (s *span) mayGrow() bool { return !s.once && (s.category || slices.Contains(s.meant, false)) }

// searched takes a member out of the search. One that is not sure may have had what no other has.
func (s *span) searched(sure bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.doubt = s.doubt || !sure
	if s.searching--; s.searching > 0 {
		return
	}
	s.announce()
	if i := slices.Index(s.meant, false); i >= 0 && !s.doubt {
		s.refuse(fmt.Errorf("no cluster serves the type %q; check its spelling", s.query.Types[i]))
	}
}

func (s *span) refuse(err error) {
	s.err = err
	s.stop()
}

func (s *span) announce() {
	close(s.changed)
	s.changed = make(chan struct{})
}
