package rollout

import (
	"context"
	"sync"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/oncemap"
)

// A typeResolver resolves a type that one member does not serve by asking the other members.
type typeResolver struct {
	// ctx bounds the searches, which outlive the member that started them.
	ctx      context.Context
	members  []fleet.Member
	searches oncemap.Map[apis.Type, apis.Found]
}

// newTypeResolver returns a resolver, and a function that cancels its searches and waits for them.
func newTypeResolver(ctx context.Context, members []fleet.Member) (r *typeResolver, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	r = &typeResolver{ctx: ctx, members: members}
	return r, func() {
		cancel()
		r.searches.Wait()
	}
}

// find returns the resources that the type names. The fleet is searched only once for each type.
func (r *typeResolver) find(ctx context.Context, t apis.Type) apis.Found {
	search := r.searches.Start(t, func() (apis.Found, error) { return r.search(t), nil })
	select {
	case <-search.Done():
		found, _ := search.Wait() // A failure is in found.Err.
		return found
	case <-ctx.Done():
		return apis.Found{Err: ctx.Err()}
	}
}

// search returns the resources from the first member that serves the type. If none does, the result
// has an error if any member could not answer.
func (r *typeResolver) search(t apis.Type) (result apis.Found) {
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	var mu sync.Mutex
	fleet.Each(ctx, r.members, 0, func(_ int, m fleet.Member) {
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
	err := withConnection(m, func(m fleet.Member) error {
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
