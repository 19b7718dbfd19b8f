// Package ssa writes one object with server-side apply, and says what a failed
// write means. It never waits and never retries after a failure: scheduling is
// up to its callers.
package ssa

import (
	"cmp"
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/managed"
)

// Options configure a Write.
type Options struct {
	// Manager is the field manager. The default is kube.FieldManager.
	Manager string
	// DryRun has the server validate the object and store nothing.
	DryRun bool
	// Force takes conflicting fields from their managers.
	Force bool
	// MayForce, if set, is asked about each conflict. If all are resolved, the apply is sent again with force.
	MayForce func(Conflict) bool
	// Leave, if set, is asked first about each conflict. If it agrees, the field is left out.
	Leave func(Conflict) bool
	// LeaveScaled, if set, is asked next about a count that was set through the scale subresource. If it agrees, the field is left out.
	LeaveScaled func(Conflict) bool

	// Live is the whole object as the caller last read it, or nil if there was none.
	Live *unstructured.Unstructured
	// Predecessor, if set, is a field manager whose fields in Live all become Manager's before the apply.
	Predecessor string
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
	// Uncertain means that the write failed, and that the object may have been stored all the same.
	Uncertain bool
}

// Write applies a Body, or creates it if it has only a generateName. It may change body. Pass an error to Explain.
//
// Where server-side apply would refuse what kubectl apply accepts, or store something else, Write sends an update instead.
func Write(ctx context.Context, conn *kube.Conn, col kube.Collection, body *unstructured.Unstructured, opts Options) (Result, error) {
	opts.Manager = cmp.Or(opts.Manager, kube.FieldManager)
	w := &writer{Options: opts, conn: conn, col: col, body: body, result: Result{Before: opts.Live}}
	written, err := w.write(ctx)
	w.result.WriteResult = written
	w.result.Uncertain = err != nil && !opts.DryRun && (w.updated || w.sent && !kube.NotProcessed(err) && Explain(err).Class != WebhookDown)
	return w.result, err
}

// A writer is the state of one call of Write. Its Live follows the requests that have succeeded.
type writer struct {
	Options
	conn   *kube.Conn
	col    kube.Collection
	body   *unstructured.Unstructured
	result Result
	// sent means that the take-over is done. updated means that an update has been stored, and an apply is to follow.
	sent, updated bool
}

func (w *writer) write(ctx context.Context) (kube.WriteResult, error) {
	if err := w.dropMeaninglessNulls(ctx); err != nil {
		return kube.WriteResult{}, err
	}
	if w.Live == nil {
		w.sent = true
		return w.apply(ctx)
	}
	keepGeneratedSelector(w.body, w.Live)
	entries := w.ownership()
	takesOver := !reflect.DeepEqual(entries, w.Live.GetManagedFields())
	if takesOver && !w.DryRun {
		if err := w.takeOver(ctx, entries); err != nil {
			return kube.WriteResult{}, err
		}
	}
	w.sent, w.result.Before = true, w.Live
	owners := managed.Parse(entries)
	w.leaveScaledToZero(owners)
	// A dry run cannot store a take-over, so only an update shows what the apply after it would remove.
	// And an apply would not remove a custom kind's empty list that it has just taken over.
	mergesTakeOver := takesOver && (w.DryRun || !object.IsBuiltIn(w.body.GroupVersionKind().GroupKind()))
	if !mergesTakeOver && !w.needsUpdate(owners) {
		return w.apply(ctx)
	}
	updated, err := w.update(ctx)
	if err != nil || w.DryRun {
		return updated, err
	}
	// An update records only the fields that it has changed as the manager's.
	w.Live, w.updated, w.Precondition = updated.Object, true, SameUID
	if err := w.disownDefaults(ctx); err != nil {
		return kube.WriteResult{}, err
	}
	applied, err := w.apply(ctx)
	applied.Warnings = append(updated.Warnings, applied.Warnings...)
	return applied, err
}

// maxConflicts allows for a writer that gets in between. Refusals over nulls need no bound, as each removes one.
const maxConflicts = 3

// apply sends the body, and sends it again after each refusal that it can resolve. It never
// begins with force, as it has to see the conflicts in order to leave some of them.
func (w *writer) apply(ctx context.Context) (written kube.WriteResult, err error) {
	if w.body.GetName() == "" {
		return w.update(ctx)
	}
	request := w.request()
	w.Precondition.set(w.body, w.Live)
	dropUnstored(w.body, w.Live)
	for resolved := 0; resolved < maxConflicts; {
		written, err = w.conn.Apply(ctx, w.col, w.body, request)
		conflicts, unkeyed := Conflicts(err), unkeyedItems(err)
		switch {
		case err == nil:
			return written, nil
		case len(conflicts) > 0:
			request.Force, err = w.resolve(conflicts)
			if err != nil {
				return written, err
			}
			err = conflictError(conflicts)
			resolved++
		case dropRefusedNulls(w.body, err):
		case len(unkeyed) > 0, w.Live != nil && refusesNull(err):
			written, err = w.update(ctx)
			written.Warnings = append(unkeyed, written.Warnings...)
			return written, err
		default:
			return written, err
		}
	}
	return written, err
}

func (w *writer) request() kube.WriteOptions {
	return kube.WriteOptions{Manager: w.Manager, DryRun: w.DryRun}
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
