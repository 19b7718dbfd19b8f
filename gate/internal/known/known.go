// Package known holds what a manager believes about each kind that it uses, so
// that its cache, its client and its features all act on the same answer. A
// failed look never changes a belief.
package known

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
)

// Kinds is safe for concurrent use.
type Kinds struct {
	client  *apis.Client
	tracker *apis.Tracker

	mu       sync.RWMutex
	running  bool
	views    map[key]View
	optional map[schema.GroupKind]bool
	losses   int
	changed  chan struct{}
}

type key struct{ group, kind, versions string }

func keyOf(kind apis.Kind) key { return key{kind.Group, kind.Kind, strings.Join(kind.Versions, ",")} }

// Exactly is the question that a Go type asks.
func Exactly(gvk schema.GroupVersionKind) apis.Kind {
	return apis.Kind{Group: gvk.Group, Kind: gvk.Kind, Versions: []string{gvk.Version}}
}

// GroupKind drops the versions.
func GroupKind(kind apis.Kind) schema.GroupKind {
	return schema.GroupKind{Group: kind.Group, Kind: kind.Kind}
}

// New asks nothing before Run.
func New(client *apis.Client) *Kinds {
	return &Kinds{
		client: client, tracker: apis.NewTracker(client),
		views: map[key]View{}, optional: map[schema.GroupKind]bool{}, changed: make(chan struct{}),
	}
}

// SetOptional says whether the manager can do without the kind, in any version. Call it before Run.
func (k *Kinds) SetOptional(kind apis.Kind, optional bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.optional[GroupKind(kind)] = optional
}

// Optional reports whether the manager can do without the kind.
func (k *Kinds) Optional(kind apis.Kind) bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.optional[GroupKind(kind)]
}

// Run keeps the views current until ctx ends. onChange is called once they are updated.
func (k *Kinds) Run(ctx context.Context, poll time.Duration, onChange func(was, now View)) {
	k.setRunning(true)
	defer k.setRunning(false)
	k.tracker.Run(ctx, apis.TrackOptions{Poll: poll, OnChange: func(answers []apis.Answer) {
		was, now := k.take(answers)
		for i := range now {
			onChange(was[i], now[i])
		}
	}})
}

func (k *Kinds) setRunning(running bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running = running
	for _, v := range k.views {
		k.track(v.Kind)
	}
	k.announce()
}

func (k *Kinds) take(answers []apis.Answer) (was, now []View) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, a := range answers {
		old := k.views[keyOf(a.Kind)]
		v := old.after(a.Result)
		if old.Believed.State == apis.Present && (v.Believed.State != apis.Present || v.Shape != old.Shape) {
			k.losses++
		}
		k.views[keyOf(a.Kind)] = v
		was, now = append(was, old), append(now, v)
	}
	k.announce()
	return was, now
}

func (k *Kinds) announce() {
	close(k.changed)
	k.changed = make(chan struct{})
}

// track asks about a kind that is not optional only until it is Present: its informer will notice if it goes.
func (k *Kinds) track(kind apis.Kind) {
	if _, ok := k.views[keyOf(kind)]; !ok {
		k.views[keyOf(kind)] = View{Kind: kind}
	}
	if k.optional[GroupKind(kind)] {
		k.tracker.Follow(kind)
	} else {
		k.tracker.FollowUntilPresent(kind)
	}
}

// Changed is closed when a view next changes. Take it before calling View.
func (k *Kinds) Changed() <-chan struct{} {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.changed
}

// View does no I/O. The first call for a kind starts asking about it.
func (k *Kinds) View(kind apis.Kind) View {
	k.mu.RLock()
	v, ok := k.views[keyOf(kind)]
	k.mu.RUnlock()
	if ok {
		return v
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.track(kind)
	return k.views[keyOf(kind)]
}

// Follow gives the state of a need and the views of its kinds at one moment,
// and keeps asking about them whether they are optional or not.
func (k *Kinds) Follow(need apis.Need) (apis.State, []View) {
	kinds := need.Kinds()
	for _, kind := range kinds {
		k.View(kind)
	}
	k.tracker.Follow(kinds...)

	k.mu.RLock()
	defer k.mu.RUnlock()
	views := make([]View, len(kinds))
	for i, kind := range kinds {
		views[i] = k.views[keyOf(kind)]
	}
	return need.State(func(kind apis.Kind) apis.State { return k.views[keyOf(kind)].Latest.State }), views
}

// Views are those of every kind in use, in no order.
func (k *Kinds) Views() []View {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return slices.Collect(maps.Values(k.views))
}

// Covers reports whether the kind is optional, or in use already.
func (k *Kinds) Covers(kind apis.Kind) bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	_, used := k.views[keyOf(kind)]
	return used || k.optional[GroupKind(kind)]
}

// Answered is View, except that it waits for a first answer. Outside Run it takes a look of its own.
func (k *Kinds) Answered(ctx context.Context, kind apis.Kind) (View, error) {
	for {
		k.mu.RLock()
		changed, running := k.changed, k.running
		k.mu.RUnlock()
		v := k.View(kind)
		switch {
		case v.Revision > 0:
			return v, nil
		case !running:
			return k.Look(ctx, kind), nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return v, Unknown(kind, ctx.Err())
		}
	}
}

// Look asks once, and neither tracks the kind nor changes its view.
func (k *Kinds) Look(ctx context.Context, kind apis.Kind) View {
	return View{Kind: kind}.after(k.client.Check(ctx, kind)[0])
}

// Doubt asks about the kind again at once.
func (k *Kinds) Doubt(kind apis.Kind) { k.tracker.Recheck(kind, time.Now()) }

// Asked is when the kind's latest answer was asked for, whether or not it was news.
func (k *Kinds) Asked(kind apis.Kind) time.Time { return k.tracker.Latest(kind)[0].Asked }

// Losses counts the times that a kind has gone or changed its shape.
func (k *Kinds) Losses() int {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.losses
}
