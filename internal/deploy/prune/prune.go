// Package prune deletes the objects that have left an inventory.
//
// It deletes an object only if the inventory and the live object agree that it
// is the owner's alone, and only in the version that it has read. It never
// takes a failed request for an object that has gone.
package prune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
)

const (
	// finalizerTimeout is how long a terminating object blocks the deletion of
	// those that its finalizer may need. It may just as well be waiting for them to go.
	finalizerTimeout = 5 * time.Minute
	// maxAttempts covers a delete, the read after it, and a lost race.
	maxAttempts = 4
)

// Owner is the one whose inventory is pruned. Its methods are called concurrently.
type Owner interface {
	// Claims answers "is this ours?" from an object's metadata.
	Claims(e inventory.Entry, live *unstructured.Unstructured) Claims
	// Orphan removes the owner's mark from an object that stays. It fails with a conflict if that has changed.
	Orphan(ctx context.Context, col kube.Collection, live *unstructured.Unstructured) error
	// Neighbors returns the stores of the other owners that may have objects in a Namespace, or of a CRD.
	Neighbors(ctx context.Context, parent object.Ref) ([]inventory.Store, error)
}

// Action is a change that a Pruner has made to an object.
type Action int

// The actions.
const (
	Deleted Action = iota
	Orphaned
)

// Pruner prunes one owner's inventory. The fields up to OnChange are required.
type Pruner struct {
	Conn *kube.Conn
	// Tracker must be running.
	Tracker *apis.Tracker
	Store   inventory.Store
	Owner   Owner
	// Concurrency is how many objects are pruned at once.
	Concurrency int
	// OnChange is called, concurrently, after each change to an object.
	OnChange func(inventory.Entry, Action)

	// Keep, if set, is asked, concurrently, about each object that is about to be deleted. inUse, if set, says
	// what else its deletion would remove. Without Keep, such an object remains until that has gone.
	Keep func(ctx context.Context, e inventory.Entry, live *unstructured.Unstructured, inUse string) (Keep, error)
	// AwaitPods makes a workload remain until its pods have gone.
	AwaitPods bool
	// DryRun only reads. OnChange gets what would be done, and the inventory is not saved.
	DryRun bool
}

// Keep is a reason not to delete an object. The zero value is none.
type Keep struct {
	Why string
	// Orphan means that the object also leaves the inventory.
	Orphan bool
}

// Remaining is a candidate that is still in the inventory.
type Remaining struct {
	inventory.Entry
	// Why is empty if an earlier one blocks its deletion.
	Why string
	// Err is that of a failed request. Terminating means that it has been deleted, and Kept that Pruner.Keep has spared it.
	Err               error
	Terminating, Kept bool
	// overdue means that it has been terminating for so long that it blocks no other.
	overdue bool
}

// Prune removes the selection from the cluster, in the order of plan.DeleteBatches,
// and from inv, which it then saves. The error is that of saving.
//
// It does not wait for a finalizer. The caller tries again while anything remains.
func (p Pruner) Prune(ctx context.Context, inv inventory.Inventory, s Selection) ([]Remaining, error) {
	for _, e := range s.Aliases {
		delete(inv, e.Ref)
	}
	var remaining []Remaining
	for _, batch := range plan.DeleteBatches(s.Candidates, func(e inventory.Entry) schema.GroupKind { return e.Ref.Kind }) {
		if slices.ContainsFunc(remaining, func(r Remaining) bool { return !r.overdue && !r.Kept }) {
			for _, e := range batch {
				remaining = append(remaining, Remaining{Entry: e})
			}
		} else {
			remaining = append(remaining, p.pruneBatch(ctx, inv, batch)...)
		}
	}
	if p.DryRun {
		return remaining, nil
	}
	return remaining, p.Store.Save(ctx, inv)
}

func (p Pruner) pruneBatch(ctx context.Context, inv inventory.Inventory, batch []inventory.Entry) (remaining []Remaining) {
	results := make([]*Remaining, len(batch))
	var group errgroup.Group
	group.SetLimit(p.Concurrency)
	for i, e := range batch {
		group.Go(func() error {
			results[i] = p.pruneEntry(ctx, inv, e)
			return nil
		})
	}
	_ = group.Wait() // Failures are in the results.
	for i, r := range results {
		if r == nil {
			delete(inv, batch[i].Ref)
		} else {
			remaining = append(remaining, *r)
		}
	}
	return remaining
}

// pruneEntry returns nil once the object has gone, or is no longer the owner's.
func (p Pruner) pruneEntry(ctx context.Context, inv inventory.Inventory, e inventory.Entry) *Remaining {
	answer := p.discover(ctx, e)
	if answer.State == apis.Unknown {
		return &Remaining{Entry: e, Why: answer.Message, Err: cmp.Or(answer.Err, ctx.Err())}
	}
	if !serves(answer, e) {
		return nil
	}
	col := kube.Collection{Resource: answer.Resource.GroupVersionResource(), Kind: answer.Resource.Kind, Namespace: e.Ref.Namespace, MetadataOnly: true}
	if !answer.Resource.Namespaced {
		col.Namespace = "" // The entry may be from before the kind was served.
	}
	for range maxAttempts {
		remaining, done, err := p.attempt(ctx, inv, e, col)
		switch {
		case done:
			return remaining
		case err == nil, apierrors.IsConflict(err), kube.ObjectNotFound(err, e.Ref.Name):
			continue
		case apierrors.IsNotFound(err):
			p.Tracker.Recheck(e.APIKind(), time.Now())
		}
		return &Remaining{Entry: e, Why: kube.Describe(err), Err: err}
	}
	return &Remaining{Entry: e, Why: "it keeps changing"}
}

// discover asks again before it believes that the entry's kind is no longer served.
func (p Pruner) discover(ctx context.Context, e inventory.Entry) discovery.Answer {
	answer, _ := discovery.Await(ctx, p.Tracker, e.APIKind(), time.Time{}, nil)
	if answer.State != apis.Unknown && !serves(answer, e) {
		answer, _ = discovery.Await(ctx, p.Tracker, e.APIKind(), time.Now(), nil)
	}
	return answer
}

// serves is false too if the resource now has another kind: the entry's object went with the old CRD.
func serves(answer discovery.Answer, e inventory.Entry) bool {
	return answer.State == apis.Present && answer.Resource.Kind == e.Ref.Kind.Kind
}

// attempt acts on one version of the object, so that of two owners that prune it
// at once, one sees that it is the last. A deletion is done only by the next read.
func (p Pruner) attempt(ctx context.Context, inv inventory.Inventory, e inventory.Entry, col kube.Collection) (_ *Remaining, done bool, _ error) {
	live, err := p.Conn.Find(ctx, col, e.Ref.Name)
	if live == nil {
		return nil, err == nil, err
	}
	switch decide(e, live, p.Owner.Claims(e, live)) {
	case orphan:
		return p.orphan(ctx, e, col, live)
	case awaitDeletion:
		overdue := time.Since(live.GetDeletionTimestamp().Time) > finalizerTimeout
		return &Remaining{Entry: e, Why: health.Judge(live, health.Env{}).Message, Terminating: true, overdue: overdue || p.DryRun}, true, nil
	case deleteObject:
		return p.delete(ctx, inv, e, col, live)
	case forget:
	}
	return nil, true, nil
}

func (p Pruner) orphan(ctx context.Context, e inventory.Entry, col kube.Collection, live *unstructured.Unstructured) (_ *Remaining, done bool, _ error) {
	if !p.DryRun {
		if err := p.Owner.Orphan(ctx, col, live); err != nil {
			return nil, false, err
		}
	}
	p.OnChange(e, Orphaned)
	return nil, true, nil
}

// delete deletes the object, unless it is in use or is to be kept.
func (p Pruner) delete(ctx context.Context, inv inventory.Inventory, e inventory.Entry, col kube.Collection, live *unstructured.Unstructured) (_ *Remaining, done bool, _ error) {
	inUse, err := p.whyInUse(ctx, inv, e.Ref)
	var keep Keep
	if err == nil && p.Keep != nil {
		keep, err = p.Keep(ctx, e, live, inUse)
	}
	switch {
	case err != nil:
		return nil, false, err
	case keep.Orphan:
		return p.orphan(ctx, e, col, live)
	case keep.Why != "" || inUse != "":
		return &Remaining{Entry: e, Why: cmp.Or(keep.Why, inUse), Kept: keep.Why != ""}, true, nil
	case p.DryRun:
		p.OnChange(e, Deleted)
		return nil, true, nil
	}
	opts := IfUnchanged(live)
	if group := e.Ref.Kind.Group; p.AwaitPods && (group == "apps" || group == "batch") {
		opts.PropagationPolicy = new(metav1.DeletePropagationForeground)
	}
	if err := p.Conn.Delete(ctx, col, e.Ref.Name, opts); err != nil {
		return nil, false, err
	}
	p.OnChange(e, Deleted)
	return nil, false, nil
}

// IfUnchanged returns the options that delete only this version of the object, and its dependents in the background.
func IfUnchanged(obj metav1.Object) metav1.DeleteOptions {
	return metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: new(obj.GetUID()), ResourceVersion: new(obj.GetResourceVersion())},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
}

// whyInUse names an object of any inventory that would be deleted with ref. It returns "" if there is none.
func (p Pruner) whyInUse(ctx context.Context, inv inventory.Inventory, ref object.Ref) (string, error) {
	if !inventory.IsParent(ref) {
		return "", nil
	}
	if why := describeDependent(p.Store, inv, ref); why != "" {
		return why, nil
	}
	neighbors, err := p.Owner.Neighbors(ctx, ref)
	if err != nil {
		return "", err
	}
	for _, store := range neighbors {
		theirs, err := store.Load(ctx)
		if err != nil {
			return "", err
		}
		if why := describeDependent(store, theirs, ref); why != "" {
			return why, nil
		}
	}
	return "", nil
}

func describeDependent(store inventory.Store, inv inventory.Inventory, parent object.Ref) string {
	for _, e := range inv.Sorted() {
		if slices.Contains(e.Parents(), parent) {
			return fmt.Sprintf("deleting it would delete %s, which %s has", e.Ref, store.Owner())
		}
	}
	return ""
}
