package wait

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/observer"
)

// Step tells Follow what the caller has done with one object.
type Step struct {
	// Index identifies the object. The Report is in the order in which indexes first appear.
	Index int
	// Item names the object and holds its Action. Until the object is Written,
	// its Verdict is reported as it is; from then on only its Warnings are.
	Item Item
	// Written is what the server returned for the write. Nothing older counts. The object is Superseded
	// if another of its name replaces it, or a deploy tool changes a field that FieldManager has in it.
	Written *unstructured.Unstructured
	// FieldManager is that of the write. If it is empty, that is "upyet".
	FieldManager string
	// NewGeneration means that the write changed the spec of an object that existed.
	NewGeneration bool
	// Resource is where the object is served, if that is known.
	Resource apis.Resource
}

// Follow is Until for objects that the caller is still writing. It does not
// return before steps is closed, which the caller must do when it has nothing
// more to write, and soon after the timeout or the end of the context.
//
// halt is called when a written object is confirmed to be stuck, so that the
// caller can give up the writes that are still waiting. That verdict is then final.
func Follow(ctx context.Context, cfg *rest.Config, steps <-chan Step, halt func(), opts Options) (Report, error) {
	if steps == nil {
		return usageError(errNoTargets)
	}
	r, err := startRun(ctx, cfg, opts, opts.strategy(), "")
	if err != nil {
		return usageError(err)
	}
	defer r.close()
	r.loop(ctx, &stepInput{run: r, steps: steps, haltWriter: halt, objects: map[int]*stepObject{}, peers: map[object.Ref]int{}})
	return r.report(ctx, r.table.sorted())
}

// A stepInput turns a writer's Steps into targets and rows.
type stepInput struct {
	run *run
	// steps is nil once it is closed.
	steps      <-chan Step
	haltWriter func()
	last       time.Time
	// objects is keyed by Step.Index. peers counts them by kind and namespace.
	objects map[int]*stepObject
	peers   map[object.Ref]int
	// anyChanged means that the writer has created or configured something.
	anyChanged bool
}

type stepObject struct {
	// key is its key in the observer, and its place in the Report.
	key       int
	peerGroup object.Ref
}

func (in *stepInput) state() (open bool, last time.Time) { return in.steps != nil, in.last }

func (in *stepInput) wait(ctx context.Context, deadline time.Time) {
	if in.steps != nil {
		ctx = context.WithoutCancel(ctx) // The writer has the same context, and closes the channel.
	}
	closed := observer.Receive(ctx, in.run.observer, deadline, in.steps, in.handle)
	if closed {
		in.steps, in.last = nil, time.Now()
	}
}

func (in *stepInput) handle(step Step) {
	item, r := step.Item, in.run
	in.last, in.anyChanged = time.Now(), in.anyChanged || item.Action == Created || item.Action == Configured
	obj := in.track(step)
	id, gvk := observer.ID{Key: obj.key}, schema.FromAPIVersionAndKind(item.APIVersion, item.Kind)
	row := r.table.row(id)
	row.action, row.warnings = item.Action, item.Warnings

	if step.Written != nil {
		r.observer.Set(obj.key, observer.Object{
			Kind: observer.KindOf(gvk), Resource: step.Resource, Namespace: item.Namespace, Name: item.Name, Goal: r.opts.goal(),
			Since: step.Written, Configured: item.Action == Configured, Peers: in.peers[obj.peerGroup],
			Applied: &observer.Applied{Manager: cmp.Or(step.FieldManager, kube.FieldManager), NewGeneration: step.NewGeneration, AnyChanged: in.anyChanged},
		})
		return
	}

	// A pattern that matches is no typo, even if the object is never written.
	resource := step.Resource
	if resource.Kind == "" {
		resource = guessResource(gvk)
	}
	r.skips.match(resource, item.Name)

	r.observer.Remove(obj.key)
	item.Warnings, item.Recheck = nil, time.Time{}
	r.table.setFixed(observer.Status{
		ID: id, Identity: observer.Identity{APIVersion: item.APIVersion, Kind: item.Kind, Namespace: item.Namespace, Name: item.Name},
		Result: observer.Result{Verdict: item.Verdict, Permanent: item.Hopeless},
	})
}

// track returns the step's object, which it adds if it is new.
func (in *stepInput) track(step Step) *stepObject {
	obj := in.objects[step.Index]
	if obj == nil {
		obj = &stepObject{key: len(in.objects)}
		in.objects[step.Index] = obj
	} else {
		in.peers[obj.peerGroup]--
	}
	obj.peerGroup = object.Ref{Kind: step.Item.GroupKind(), Namespace: step.Item.Namespace}
	in.peers[obj.peerGroup]++
	return obj
}

// halt makes the confirmed failures final. The writer is about to give up
// because of them, so the report has to show them even if they clear.
func (in *stepInput) halt() {
	for _, row := range in.run.table.failed() {
		in.run.observer.Remove(row.status.ID.Key)
		in.run.table.setFixed(row.status)
	}
	in.haltWriter()
}
