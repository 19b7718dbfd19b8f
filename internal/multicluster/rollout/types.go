package rollout

import (
	"context"
	"sync"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
)

// A glossary tells a member what a type that it does not serve means on the others.
type glossary struct {
	ctx     context.Context
	members []fleet.Member
	running sync.WaitGroup

	mu       sync.Mutex
	searches map[apis.Type]*search
}

// A search has its result once done is closed.
type search struct {
	done  chan struct{}
	found apis.Found
}

// newGlossary asks nothing yet. The function that it gives ends its searches.
func newGlossary(ctx context.Context, members []fleet.Member) (g *glossary, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	g = &glossary{ctx: ctx, members: members, searches: map[apis.Type]*search{}}
	return g, func() { cancel(); g.running.Wait() }
}

// find has the fleet searched once for each type.
func (g *glossary) find(ctx context.Context, t apis.Type) apis.Found {
	g.mu.Lock()
	s := g.searches[t]
	if s == nil {
		s = &search{done: make(chan struct{})}
		g.searches[t] = s
		g.running.Go(func() {
			defer close(s.done)
			s.found = g.search(t)
		})
	}
	g.mu.Unlock()
	select {
	case <-s.done:
		return s.found
	case <-ctx.Done():
		return apis.Found{Err: ctx.Err()}
	}
}

// search gives the first meaning that a member has. With none, it has an error if a member could not say.
func (g *glossary) search(t apis.Type) (result apis.Found) {
	ctx, cancel := context.WithCancel(g.ctx)
	defer cancel()
	var mu sync.Mutex
	fleet.Each(ctx, g.members, 0, func(_ int, m fleet.Member) {
		found := findOn(ctx, m, t)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case len(result.Resources) > 0:
		case len(found.Resources) > 0:
			result = found
			cancel()
		case found.Err != nil:
			result = found
		}
	})
	return result
}

func findOn(ctx context.Context, m fleet.Member, t apis.Type) apis.Found {
	var found []apis.Found
	err := ask(m, func(m fleet.Member) error {
		client, err := apis.NewClient(m.Config, apis.Options{})
		if err == nil {
			found, err = client.Find(ctx, t)
		}
		return err
	})
	if err != nil {
		return apis.Found{Err: err}
	}
	return found[0]
}
