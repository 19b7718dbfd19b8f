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
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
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
