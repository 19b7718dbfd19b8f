// Package ssa writes one object with server-side apply, and says what a failed
// write means. It never waits and never retries after a failure: scheduling is
// up to its callers.
package ssa

import (
	"cmp"
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/kube"
)

// Options configure a Write.
type Options struct {
	// Manager is the field manager. The default is kube.FieldManager.
	Manager string
	// DryRun has the server validate the object and store nothing.
	DryRun bool
	// Force takes every conflicting field from its manager.
	Force bool
	// MayForce, if set, is asked about each conflict. If all are resolved, the apply is sent again with force.
	MayForce func(Conflict) bool
	// YieldScale resolves a conflict with the scale subresource by leaving the field out.
	YieldScale bool

	// Live is the object as the caller last read it, or nil if there was none. Its metadata is enough.
	Live *unstructured.Unstructured
	// TakeOver, if set, changes the field ownership of Live before the apply.
	TakeOver TakeOver
	// Precondition ties the write to Live.
	Precondition Precondition
}

// Precondition makes a write fail with the class Race if the object is no longer
// what the caller read. With no Live, all but Unconditional allow only a create.
type Precondition int

// The preconditions.
const (
	Unconditional Precondition = iota
	SameUID
	SameVersion
)

// noSuchVersion turns an apply into a create: the server ignores a resource
// version when there is no object, and no object has this one.
const noSuchVersion = "1"

// Result is the outcome of a Write. Only WriteResult is empty after an error.
type Result struct {
	kube.WriteResult
	// Before is Options.Live, as the take-over left it.
	Before *unstructured.Unstructured
	// Yielded are the conflicts that YieldScale resolved.
	Yielded []Conflict
	// Uncertain means that the write failed, and that the object may have been stored all the same.
	Uncertain bool
}

// Write applies a Body, or creates it if it has only a generateName. Pass an
// error to Explain. Write sets the preconditions in body, and removes the fields
// that it yields, so that a retry with the same body does not conflict again.
func Write(ctx context.Context, conn *kube.Conn, col kube.Collection, body *unstructured.Unstructured, opts Options) (Result, error) {
	opts.Manager = cmp.Or(opts.Manager, kube.FieldManager)
	result := Result{Before: opts.Live}
	if opts.TakeOver != nil && opts.Live != nil && !opts.DryRun {
		live, err := takeOver(ctx, conn, col, opts)
		if err != nil {
			return result, err
		}
		result.Before = live
	}
	opts.Precondition.set(body, result.Before)

	send := conn.Apply
	if body.GetName() == "" {
		send = conn.Create
	}
	request := kube.WriteOptions{Manager: opts.Manager, DryRun: opts.DryRun, Force: opts.Force}
	written, err := send(ctx, col, body, request)
	if yielded, force, ok := opts.resolve(Conflicts(err)); ok {
		for _, c := range yielded {
			unstructured.RemoveNestedField(body.Object, strings.Split(strings.TrimPrefix(c.Field, "."), ".")...)
		}
		result.Yielded, request.Force = yielded, force
		written, err = send(ctx, col, body, request)
	}
	result.WriteResult = written
	result.Uncertain = err != nil && !opts.DryRun && !kube.NotProcessed(err) && Explain(err).Class != WebhookDown
	return result, err
}

func (p Precondition) set(body, live *unstructured.Unstructured) {
	switch {
	case p == Unconditional:
	case live == nil:
		body.SetResourceVersion(noSuchVersion)
	case p == SameUID:
		body.SetUID(live.GetUID())
	default:
		body.SetUID(live.GetUID())
		body.SetResourceVersion(live.GetResourceVersion())
	}
}

// resolve reports whether a second apply would get past all of the conflicts,
// if it leaves out the yielded fields and forces the others.
func (o Options) resolve(conflicts []Conflict) (yielded []Conflict, force, ok bool) {
	if len(conflicts) == 0 {
		return nil, false, false
	}
	// A dry run cannot take fields over, so it forces those that a real run would inherit.
	var inherited sets.Set[string]
	if o.DryRun && o.TakeOver != nil && o.Live != nil {
		inherited = o.TakeOver.predecessors(o.Live, o.Manager)
	}
	for _, c := range conflicts {
		switch {
		case c.Scale && o.YieldScale:
			yielded = append(yielded, c)
		case inherited.Has(c.Manager), o.MayForce != nil && o.MayForce(c):
			force = true
		default:
			return nil, false, false
		}
	}
	return yielded, force, true
}
