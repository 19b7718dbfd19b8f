package follow

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/apis"
)

// Kinds follows the kinds that Works use, for as long as one does.
type Kinds struct {
	// Tracker has the answers. Ask it only about kinds that are in use.
	Tracker  *apis.Tracker
	onChange func(work string)

	mu    sync.Mutex
	kinds map[string]*usedKind
	// byWork has the keys of each Work's kinds.
	byWork map[string]sets.Set[string]
}

type usedKind struct {
	apis.Kind
	works sets.Set[string]
}

// NewKinds returns Kinds that call onChange, which must not block,
// for each Work that uses a kind with a new and definite answer.
func NewKinds(client *apis.Client, onChange func(work string)) *Kinds {
	return &Kinds{Tracker: apis.NewTracker(client), onChange: onChange, kinds: map[string]*usedKind{}, byWork: map[string]sets.Set[string]{}}
}

// Run follows the kinds until ctx ends.
func (k *Kinds) Run(ctx context.Context) {
	k.Tracker.Run(ctx, apis.TrackOptions{OnChange: func(answers []apis.Answer) {
		k.mu.Lock()
		defer k.mu.Unlock()
		for _, answer := range answers {
			if used := k.kinds[answer.Kind.String()]; used != nil && answer.State != apis.Unknown {
				for work := range used.works {
					k.onChange(work)
				}
			}
		}
	}})
}

// Use starts following the kind for the Work.
func (k *Kinds) Use(work string, kind apis.Kind) {
	k.mu.Lock()
	defer k.mu.Unlock()
	key := kind.String()
	if k.kinds[key] == nil {
		k.kinds[key] = &usedKind{kind, sets.New[string]()}
		k.Tracker.Follow(kind)
	}
	if k.byWork[work] == nil {
		k.byWork[work] = sets.New[string]()
	}
	k.kinds[key].works.Insert(work)
	k.byWork[work].Insert(key)
}

// Retain ends the Work's use of all kinds but these.
func (k *Kinds) Retain(work string, kinds ...apis.Kind) {
	kept := sets.New[string]()
	for _, kind := range kinds {
		kept.Insert(kind.String())
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for key := range k.byWork[work].Difference(kept) {
		used := k.kinds[key]
		k.byWork[work].Delete(key)
		used.works.Delete(work)
		if len(used.works) == 0 {
			delete(k.kinds, key)
			k.Tracker.Forget(used.Kind)
		}
	}
	if len(k.byWork[work]) == 0 {
		delete(k.byWork, work)
	}
}
