// Package gatetest has a fake gate.Interface, for the tests of reconcilers.
package gatetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/gate/internal/access"
	"github.com/upyet/upyet/gate/internal/kindstate"
	"github.com/upyet/upyet/gate/internal/requeue"
	"github.com/upyet/upyet/internal/kube"
)

// T is the part of testing.TB that a Fake uses. GinkgoT() has it too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// Fake is a gate.Interface whose answers a test sets. It is safe for concurrent
// use. It changes only those answers, and not what the test's client returns.
type Fake struct {
	t      T
	client client.Client

	mu      sync.Mutex
	kinds   map[schema.GroupKind]*fakeKind
	changed chan struct{}
}

var _ gate.Interface = (*Fake)(nil)

type fakeKind struct {
	state    gate.AccessState
	versions []string
	denials  []denial
	noStatus bool
	revision int
}

// A denial is of some verbs in a namespace. If either is empty, it is of all.
type denial struct {
	namespace string
	verbs     []gate.Verb
}

// New returns a Fake with no kinds. A question about a kind that has not been
// Set fails the test, as its Unknown would make a reconciler do nothing.
//
// Requeue lists with the client, which may be nil if no controller is started.
func New(t T, c client.Client) *Fake {
	return &Fake{t: t, client: c, kinds: map[schema.GroupKind]*fakeKind{}, changed: make(chan struct{})}
}

// Set sets the state of each of the need's kinds, in every namespace, and undoes
// Forbid. Versions that a kind does not name are Absent.
func (f *Fake) Set(need apis.Need, state gate.AccessState) {
	f.change(need, func(kind apis.Kind, k *fakeKind) {
		k.state, k.versions, k.denials = state, slices.Clone(kind.Versions), nil
		if state == gate.Forbidden {
			k.state, k.denials = gate.Usable, []denial{{}}
		}
	})
}

// Forbid makes the need's kinds served, with the verbs denied in a namespace.
// With no verbs, all are denied; with an empty namespace, they are everywhere.
// A denied List or Watch makes any Access there Forbidden, as for a watched kind.
func (f *Fake) Forbid(need apis.Need, namespace string, verbs ...gate.Verb) {
	f.change(need, func(kind apis.Kind, k *fakeKind) {
		k.state, k.versions = gate.Usable, slices.Clone(kind.Versions)
		k.denials = append(k.denials, denial{namespace, slices.Clone(verbs)})
	})
}

// SetNoStatus takes the status subresource from the need's kinds, as a CRD of
// plain settings has none. It does not change their states.
func (f *Fake) SetNoStatus(need apis.Need) {
	f.change(need, func(_ apis.Kind, k *fakeKind) { k.noStatus = true })
}

func (f *Fake) change(need apis.Need, apply func(apis.Kind, *fakeKind)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, kind := range need.Kinds() {
		k := cmp.Or(f.kinds[kindstate.GroupKind(kind)], &fakeKind{})
		apply(kind, k)
		k.revision++
		f.kinds[kindstate.GroupKind(kind)] = k
	}
	close(f.changed)
	f.changed = make(chan struct{})
}

// State implements gate.Interface. A kind that is Forbidden or Terminating is Present.
func (f *Fake) State(need apis.Need) apis.State {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	return need.State(func(kind apis.Kind) apis.State { return f.result(kind).State })
}

// Result implements gate.Interface. A served kind is namespaced, has the plural
// that its name suggests, and by default has a status subresource.
func (f *Fake) Result(kind apis.Kind) apis.Result {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.result(kind)
}

func (f *Fake) result(kind apis.Kind) apis.Result {
	f.t.Helper()
	k := f.kinds[kindstate.GroupKind(kind)]
	switch {
	case k == nil:
		f.t.Errorf("gatetest: asked about %s, which the test has not Set", kind)
		return apis.Result{Reason: apis.NotAsked, Message: "the test has not set it"}
	case k.state == gate.Unknown:
		err := errors.New("cannot reach the API server")
		return apis.Result{Reason: apis.Unreachable, Message: err.Error(), Err: err}
	case k.state == gate.Absent:
		return apis.Result{State: apis.Absent, Reason: apis.KindNotServed, Message: fmt.Sprintf("the cluster does not serve %s", kindstate.GroupKind(kind))}
	}
	served := k.versions
	if len(served) == 0 {
		served = kind.Versions
	}
	if len(served) == 0 {
		served = []string{"v1"}
	}
	acceptable := served
	if len(kind.Versions) > 0 {
		acceptable = slices.DeleteFunc(slices.Clone(kind.Versions), func(v string) bool { return !slices.Contains(served, v) })
	}
	result := apis.Result{State: apis.Present, Reason: apis.Served, Message: "served as " + strings.Join(served, ", "), Versions: slices.Clone(served)}
	if len(acceptable) == 0 {
		result.State, result.Reason = apis.Absent, apis.VersionNotServed
		result.Message = fmt.Sprintf("%s is %s, not %s", kindstate.GroupKind(kind), result.Message, strings.Join(kind.Versions, " or "))
		return result
	}
	gvk := kindstate.GroupKind(kind).WithVersion(acceptable[0])
	result.Resource = apis.Resource{
		Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Plural: kube.GuessResource(gvk).Resource, Singular: strings.ToLower(gvk.Kind),
		Namespaced: true, HasStatus: !k.noStatus, Listable: true, Terminating: k.state == gate.Terminating,
	}
	return result
}

// Access implements gate.Interface.
func (f *Fake) Access(_ context.Context, need apis.Need, namespace string, verbs ...gate.Verb) gate.Access {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	var answers []access.Answer
	for _, kind := range need.Kinds() {
		result := f.result(kind)
		answer := access.Discovered(kind, result)
		if answer.State == access.Usable {
			if denied := f.kinds[kindstate.GroupKind(kind)].denied(namespace, verbs); len(denied) > 0 {
				answer = access.Denied(kind, result.Resource, namespace, denied...)
			}
		}
		answers = append(answers, answer)
	}
	a := access.Combine(need, answers)
	return gate.Access{State: gate.AccessState(a.State), Reason: a.Reason, Message: a.Message}
}

func (k *fakeKind) denied(namespace string, verbs []gate.Verb) (denied []string) {
	for _, verb := range append([]gate.Verb{gate.List, gate.Watch}, verbs...) {
		applies := func(d denial) bool {
			return (d.namespace == "" || namespace == "" || d.namespace == namespace) && (len(d.verbs) == 0 || slices.Contains(d.verbs, verb))
		}
		if slices.ContainsFunc(k.denials, applies) && !slices.Contains(denied, string(verb)) {
			denied = append(denied, string(verb))
		}
	}
	return denied
}

// Requeue implements gate.Interface. It fires after each Set or Forbid of one of the need's kinds.
func (f *Fake) Requeue(need apis.Need, list client.ObjectList) source.Source {
	if f.client == nil {
		return source.Func(func(context.Context, requeue.Queue) error {
			return errors.New("gatetest: Requeue needs a client to list with; pass one to New")
		})
	}
	return requeue.Source{
		Need: need, Changes: changes{f}, List: list, Scheme: f.client.Scheme(), Log: log.Log.WithName("gatetest"),
		Read: func(ctx context.Context, list client.ObjectList) error { return f.client.List(ctx, list) },
	}
}

// changes implements requeue.Changes, with methods that a Fake does not export.
type changes struct{ fake *Fake }

func (c changes) Changed() <-chan struct{} {
	c.fake.mu.Lock()
	defer c.fake.mu.Unlock()
	return c.fake.changed
}

func (c changes) Revision(need apis.Need) (sum int) {
	c.fake.mu.Lock()
	defer c.fake.mu.Unlock()
	for _, kind := range need.Kinds() {
		if k := c.fake.kinds[kindstate.GroupKind(kind)]; k != nil {
			sum += k.revision
		}
	}
	return sum
}
