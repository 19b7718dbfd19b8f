package follow

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
)

// Kinds follows the kinds that Works use, for as long as one does.
type Kinds struct {
	tracker *apis.Tracker
	changed func(work string)

	mu    sync.Mutex
	kinds map[string]*usedKind
	// byWork leads from a Work to the keys of its kinds.
	byWork map[string]sets.Set[string]
}

type usedKind struct {
	apis.Kind
	works sets.Set[string]
}

// NewKinds calls changed, which must not block, for each Work that uses a kind with a new and definite answer.
func NewKinds(client *apis.Client, changed func(work string)) *Kinds {
	return &Kinds{tracker: apis.NewTracker(client), changed: changed, kinds: map[string]*usedKind{}, byWork: map[string]sets.Set[string]{}}
}

// Run follows until ctx ends.
func (k *Kinds) Run(ctx context.Context) {
	k.tracker.Run(ctx, apis.TrackOptions{OnChange: func(answers []apis.Answer) {
		k.mu.Lock()
		defer k.mu.Unlock()
		for _, answer := range answers {
			if used := k.kinds[answer.Kind.String()]; used != nil && answer.State != apis.Unknown {
				for work := range used.works {
					k.changed(work)
				}
			}
		}
	}})
}

// Use starts following the kinds for the Work.
func (k *Kinds) Use(work string, kinds ...apis.Kind) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, kind := range kinds {
		key := kind.String()
		if k.kinds[key] == nil {
			k.kinds[key] = &usedKind{kind, sets.New[string]()}
			k.tracker.Follow(kind)
		}
		if k.byWork[work] == nil {
			k.byWork[work] = sets.New[string]()
		}
		k.kinds[key].works.Insert(work)
		k.byWork[work].Insert(key)
	}
}

// Keep ends the Work's use of all kinds but these.
func (k *Kinds) Keep(work string, kinds ...apis.Kind) {
	kept := sets.New[string]()
	for _, kind := range kinds {
		kept.Insert(kind.String())
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for key := range k.byWork[work].Difference(kept) {
		used := k.kinds[key]
		if k.byWork[work].Delete(key); len(used.works.Delete(work)) == 0 {
			delete(k.kinds, key)
			k.tracker.Forget(used.Kind)
		}
	}
	if len(k.byWork[work]) == 0 {
		delete(k.byWork, work)
	}
}

// Answer gives the latest answer for a kind that is in use, and waits for the first.
func (k *Kinds) Answer(ctx context.Context, kind apis.Kind) discovery.Answer {
	return k.until(ctx, kind, func(a apis.Answer) bool { return !a.Asked.IsZero() })
}

// Fresh gives an answer to a question that was sent after the call.
func (k *Kinds) Fresh(ctx context.Context, kind apis.Kind) discovery.Answer {
	now := time.Now()
	k.tracker.Recheck(kind, now)
	return k.until(ctx, kind, func(a apis.Answer) bool { return !a.Asked.Before(now) })
}

// Await returns once the kind is served, or ctx has ended.
func (k *Kinds) Await(ctx context.Context, kind apis.Kind) {
	k.until(ctx, kind, func(a apis.Answer) bool { return a.State == apis.Present })
}

// Doubt asks about the kind again, without waiting.
func (k *Kinds) Doubt(kind apis.Kind) { k.tracker.Recheck(kind, time.Now()) }

func (k *Kinds) until(ctx context.Context, kind apis.Kind, enough func(apis.Answer) bool) discovery.Answer {
	for {
		answered := k.tracker.Answered()
		if answer := k.tracker.Latest(kind)[0]; enough(answer) {
			return discovery.Answer(answer)
		}
		select {
		case <-answered:
		case <-ctx.Done():
			return discovery.Unanswered(time.Now())
		}
	}
}
