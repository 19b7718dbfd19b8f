package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/requeue"
)

// Interface is the part of a Manager that a reconciler needs. Package gatetest
// implements it for tests.
type Interface interface {
	Access(ctx context.Context, need apis.Need, namespace string, verbs ...Verb) Access
	State(need apis.Need) apis.State
	Result(kind apis.Kind) apis.Result
	Requeue(need apis.Need, list client.ObjectList) source.Source
}

var _ Interface = (*Manager)(nil)

var (
	errNoManager  = errors.New("the gate.Manager was not made by gate.NewManager; in a test, use a gatetest.Fake")
	errNotStarted = errors.New("the manager has not started; during setup call Await, and in a test use a gatetest.Fake")
)

// State returns the need's state from the latest discovery result, with no I/O.
// It is Unknown before the first result, and during an outage. Present says
// nothing about rights; Access does.
func (m *Manager) State(need apis.Need) apis.State {
	if !m.hasStarted() {
		return need.State(func(kind apis.Kind) apis.State { return m.Result(kind).State })
	}
	state, _ := m.kinds.Follow(need)
	return state
}

// Result is like State for one kind, and adds the reason and the best served
// version. Before the first result, the reason is NotAsked.
func (m *Manager) Result(kind apis.Kind) apis.Result {
	if m.isZero() {
		log.Log.WithName("gate").Error(errNoManager, "Cannot tell whether an API is served", "api", kind.String())
		return apis.Result{Reason: apis.NotAsked, Message: errNoManager.Error(), Err: errNoManager}
	}
	_, statuses := m.kinds.Follow(kind)
	if statuses[0].Revision == 0 && !m.hasStarted() {
		m.askedEarly.Do(func() {
			m.GetLogger().WithName("gate").Error(errNotStarted, "Cannot tell whether an API is served", "api", kind.String())
		})
		return apis.Result{Reason: apis.NotAsked, Message: errNotStarted.Error(), Err: errNotStarted}
	}
	return statuses[0].Latest
}

// Await blocks until the need is Present or Absent, through any outage. Unlike
// State it works before Start, so it is the way to ask during setup; State and
// Result then have its answer too. If ctx ends first, it returns Unknown and an
// error that wraps ErrUnknown and ctx's error.
//
// What the caller decides from the answer does not follow later changes. When and RestartWhen do.
func (m *Manager) Await(ctx context.Context, need apis.Need) (apis.State, error) {
	switch {
	case m.isZero():
		return apis.Unknown, errNoManager
	case need == nil:
		return apis.Unknown, errors.New("await an API: the need is nil")
	}
	if err := checkKinds(need.Kinds()); err != nil {
		return apis.Unknown, fmt.Errorf("await an API: %w", err)
	}
	var state apis.State
	switch {
	case len(need.Kinds()) == 0:
		return m.State(need), nil
	case m.hasStarted():
		m.waitFor(ctx, func() bool {
			state = m.State(need)
			return state != apis.Unknown
		})
	default:
		asking, cancel := context.WithCancel(ctx)
		var recording sync.WaitGroup
		state = m.kinds.AwaitKnown(asking, need, m.recordChanges(asking, &recording))
		cancel()
		recording.Wait()
	}
	if state != apis.Unknown {
		return state, nil
	}
	var messages []string
	for _, kind := range need.Kinds() {
		if latest := m.kinds.Get(kind).Latest; latest.State == apis.Unknown {
			messages = append(messages, latest.Message)
		}
	}
	return state, fmt.Errorf("%w whether %s is served: %s: %w", ErrUnknown, need, strings.Join(slices.Compact(messages), "; "), ctx.Err())
}

// Requeue returns a source for WatchesRawSource. Whenever the Result or the
// Access of one of the need's kinds changes, it enqueues every object of the
// list's type. It reads them from the cache, so pass the list in the form that
// the controller watches: typed, unstructured or metadata only.
func (m *Manager) Requeue(need apis.Need, list client.ObjectList) source.Source {
	if m.isZero() {
		return source.Func(func(context.Context, requeue.Queue) error { return errNoManager })
	}
	return requeue.Source{Need: need, Changes: m.kinds, List: list, Read: m.cache.ListAllowed, Scheme: m.GetScheme(), Log: m.GetLogger().WithName("gate")}
}

// isZero reports whether the manager is nil, or was not made by NewManager.
func (m *Manager) isZero() bool { return m == nil || m.kinds == nil }

// hasStarted reports whether Start has been called.
func (m *Manager) hasStarted() bool {
	if m.isZero() {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.started
}

// waitFor blocks until the condition is true, and evaluates it whenever a
// kind's status changes. It returns false if ctx ends first.
func (m *Manager) waitFor(ctx context.Context, condition func() bool) bool {
	for ctx.Err() == nil {
		changed := m.kinds.Changed()
		if condition() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}
