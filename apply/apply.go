// Package apply sends objects to a cluster in dependency order, with
// server-side apply, and then waits for them.
//
// It sends nothing unless all of the input is usable, and changes no existing
// object until the server has validated the rest. It never deletes an object,
// except one that Options.Recreate names. [Diff] shows the change beforehand.
//
// Pass the objects from [manifest.Load] to [Run]:
//
//	set, err := manifest.Load(ctx, manifest.Input{Paths: []string{"deploy"}})
//	if err != nil {
//		return err
//	}
//	report, err := apply.Run(ctx, restConfig, set.Objects, apply.Options{
//		Wait: wait.Options{Timeout: 5 * time.Minute, Settle: health.Settle{Duration: health.DefaultSettle}},
//	})
//
// As in package [wait], a failed rollout or a timeout is in the report, and is
// not an error.
package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/oncemap"
	"github.com/upyet/upyet/internal/status/probe"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Options configure a run.
type Options struct {
	// Wait configures the wait that follows. Its Timeout and Concurrency also cover applying.
	// With Once, writes wait for nothing but a kind that the input defines.
	Wait wait.Options
	// Namespace is for objects that name none. If it is empty, that is "default".
	Namespace string
	// DryRun has the server validate every object and store none. It never waits.
	DryRun bool
	// NoPreflight writes each object without having the server validate the others first.
	NoPreflight bool
	// NoWait returns once the server has accepted the writes. They still wait for their dependencies.
	NoWait bool
	// CreateNamespace creates each namespace that an object goes to, if neither the input nor the cluster has it.
	CreateNamespace bool
	// FieldManager owns the fields that are written. If it is empty, that is "upyet".
	FieldManager string
	// ForceConflicts takes fields over from other managers, except an autoscaler's replica count.
	ForceConflicts bool
	// Recreate names objects to delete and create again if the server refuses
	// to change one of their immutable fields, or if they are Jobs that have failed.
	Recreate []wait.Pattern
}

// Reasons of objects that were not written, or only in a dry run.
const (
	NotApplied           health.Reason = "NotApplied"
	WaitingForDependency health.Reason = "WaitingForDependency"
	WebhookNotReady      health.Reason = "WebhookNotReady"
	AdmissionNotReady    health.Reason = "AdmissionNotReady"
	Invalid              health.Reason = "Invalid"
	Denied               health.Reason = "Denied"
	Conflict             health.Reason = "Conflict"
	ImmutableField       health.Reason = "ImmutableField"
	NamespaceNotFound    health.Reason = "NamespaceNotFound"
	OutcomeUnknown       health.Reason = "OutcomeUnknown"
	DryRun               health.Reason = "DryRun"
	NotValidated         health.Reason = "NotValidated"
)

// Reasons of objects that were written, and are Untrackable.
const (
	// NotAwaited is that of every object with Options.NoWait.
	NotAwaited health.Reason = "NotAwaited"
	// ScaledByHand is given, with Options.Wait.Strict, to an object whose replica count was left as somebody scaled it.
	ScaledByHand health.Reason = "ScaledByHand"
)

// Run applies the objects, which it does not change, and waits for them. The
// Report has them in input order, and says what was rejected.
//
// An error other than the context's means that the input is unusable, and
// nothing was sent. If the context ends, the Report holds what was known by
// then, and another Run applies the rest.
func Run(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (wait.Report, error) {
	_, report, err := execute(ctx, cfg, objects, opts)
	return report, err
}

// execute is Run, and also returns the finished run if the Report has items.
func execute(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (*run, wait.Report, error) {
	unusable := wait.Report{ExitCode: wait.ExitUsage}
	opts.Namespace = cmp.Or(opts.Namespace, "default")
	opts.Wait.Once = opts.Wait.Once || opts.DryRun
	opts.Wait.Deleted = false
	if err := validate(objects, opts.Namespace); err != nil {
		return nil, unusable, err
	}
	if problems := metav1validation.ValidateFieldManager(opts.FieldManager, field.NewPath("the field manager")); len(problems) > 0 {
		return nil, unusable, problems[0]
	}
	if opts.Wait.Probe != nil {
		if err := probe.Options(*opts.Wait.Probe).Check(); err != nil {
			return nil, unusable, err
		}
	}
	inFlight := cmp.Or(max(opts.Wait.Concurrency, 0), wait.DefaultConcurrency)
	conn, err := kube.ConnectBounded(cfg, inFlight)
	if err != nil {
		return nil, unusable, err
	}
	defer conn.Close()
	client, err := apis.NewClient(conn.Config(), apis.Options{Namespaces: []string{opts.Namespace}})
	if err != nil {
		return nil, unusable, err
	}

	r := &run{
		opts: opts, conn: conn, client: client, steps: make(chan wait.Step, 256), began: time.Now(), attempts: semaphore.NewWeighted(int64(inFlight)),
		writtenNodes: map[object.Ref]*node{}, externalWaits: map[object.Ref]*externalWait{},
	}
	writeCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	if opts.Wait.Timeout > 0 {
		writeCtx, cancel = context.WithTimeout(writeCtx, opts.Wait.Timeout)
		defer cancel()
	}
	r.writeCtx = writeCtx
	r.waitCtx, r.stopWaiting = context.WithCancel(writeCtx)
	defer r.stopWaiting()
	r.tracker = discovery.Start(writeCtx, client)
	defer r.tracker.Stop()

	// Only the cluster knows which kinds have a namespace, and so which objects are the same.
	answers := r.discover(objects)
	var namespaces []manifest.Object
	if opts.CreateNamespace {
		namespaces = r.missingNamespaces(objects, answers)
	}
	p, err := buildPlan(slices.Concat(namespaces, objects), opts.Namespace, answers)
	if err != nil {
		return nil, unusable, err
	}
	r.plan, r.nodes = p, newNodes(p)
	for _, n := range r.nodes[:len(namespaces)] {
		n.createOnly = true
	}
	report, err := r.writeAndWait(ctx, answers)
	return r, report, err
}

// A run is the state of one call of Run.
type run struct {
	opts    Options
	conn    *kube.Conn
	client  *apis.Client
	tracker *discovery.Tracker
	plan    *plan.Plan
	nodes   nodes
	began   time.Time
	steps   chan wait.Step
	// attempts bounds the writes in progress, so that they do not all queue for the connection ahead of the wait's reads.
	attempts *semaphore.Weighted
	listings map[kube.Collection]*listing
	// autoscalers holds those of each kind in each namespace, once a scaled object has needed them.
	autoscalers oncemap.Map[string, []*unstructured.Unstructured]

	// writeCtx ends at the timeout. waitCtx also ends at the first failure,
	// after which no object waits for its dependencies, but requests finish.
	writeCtx, waitCtx context.Context
	stopWaiting       context.CancelFunc
	writers           sync.WaitGroup

	mu sync.Mutex
	// aborted means that no further stage starts.
	aborted bool
	// writtenNodes finds a written node by the Ref that the wait knows it by.
	writtenNodes map[object.Ref]*node
	// externalWaits are those that are running.
	externalWaits map[object.Ref]*externalWait
	// warnings are for the Report.
	warnings []string
}

func (r *run) writeAndWait(ctx context.Context, answers kindAnswers) (wait.Report, error) {
	opts := r.opts.Wait
	backends := newBackends(r.plan, r.nodes)
	opts.OnChange = func(e wait.Event) {
		r.releaseDependents(e.Item)
		if r.opts.Wait.OnChange != nil {
			e.Item = r.withStrictScale(backends.explain(e.Item))
			r.opts.Wait.OnChange(e)
		}
	}
	// Discovery has used up some of the time.
	if opts.Timeout > 0 {
		opts.Timeout = max(opts.Timeout-time.Since(r.began), time.Nanosecond)
	}
	// In a dry run everything is Untrackable, and only what was not validated is worth failing for.
	opts.Strict = opts.Strict && !r.opts.DryRun

	restartWarnings := make(chan map[object.Ref]string, 1)
	go func() {
		r.writeAll(answers)
		close(r.steps)
		restartWarnings <- r.restartWarnings()
	}()
	report, err := wait.Follow(ctx, r.conn.Config(), r.steps, r.stopWaiting, opts)
	r.stopWaiting()
	for range r.steps { //nolint:revive // Only an error leaves steps behind; the writers must still end.
	}

	notRestarted := <-restartWarnings
	for i, item := range report.Items {
		report.Items[i] = r.withStrictScale(backends.explain(item))
		if warning, found := notRestarted[refOf(item)]; found {
			report.Items[i].Warnings = append(report.Items[i].Warnings, warning)
		}
	}
	unproven := func(item wait.Item) bool { return item.Reason == NotValidated || item.Reason == ScaledByHand }
	if r.opts.Wait.Strict && report.ExitCode <= wait.ExitNotYet && slices.ContainsFunc(report.Items, unproven) {
		report.State, report.ExitCode = opts.Summarize(report.Items).State, wait.ExitUnknown
	}
	report.Warnings = append(report.Warnings, r.warnings...)
	for _, pattern := range r.opts.Recreate {
		if report.State != health.Unknown && !slices.ContainsFunc(r.nodes, func(n *node) bool { return pattern.Matches(n.resource, n.Ref.Name) }) {
			report.Warnings = append(report.Warnings, fmt.Sprintf("--recreate %s matches no object", pattern))
		}
	}
	return report, err
}

// releaseDependents lets the objects that depend on an item go ahead, if the wait is done with it.
func (r *run) releaseDependents(item wait.Item) {
	if n := r.writtenNode(item); n != nil && r.opts.Wait.Done(item.State) {
		n.available.fire()
	}
}

// writtenNode returns the item's node, or nil if it has not been written.
func (r *run) writtenNode(item wait.Item) *node {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.writtenNodes[refOf(item)]
}
