package applier

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/oncemap"
	"github.com/upyet/upyet/wait"
)

// A run is the state of one call of Run.
type run struct {
	opts Options
	// release is nil for a plain apply. leaving are the objects that it may prune.
	release *Release
	leaving leaving
	// hooksHaveRun means that they can no longer cure a refusal.
	hooksHaveRun bool
	conn         *kube.Conn
	client       *apis.Client
	tracker      *discovery.Tracker
	plan         *plan.Plan
	nodes        nodes
	began        time.Time
	steps        chan wait.Step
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
	for _, pattern := range r.opts.IgnoreFields {
		if report.State != health.Unknown && !slices.ContainsFunc(r.nodes, pattern.isIn) {
			report.Warnings = append(report.Warnings, fmt.Sprintf("--ignore-field %s matches no field of the input", pattern))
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
