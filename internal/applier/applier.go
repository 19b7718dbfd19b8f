// Package applier validates objects, writes them in dependency order, and waits for them. It is the
// work of package apply, and of package release, which takes part through a Release. It never prunes.
package applier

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
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/probe"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Options are apply.Options, which says what they mean.
type Options struct {
	Wait            wait.Options
	Namespace       string
	DryRun          bool
	NoPreflight     bool
	NoWait          bool
	CreateNamespace bool
	FieldManager    string
	ForceConflicts  bool
	Recreate        []wait.Pattern
	IgnoreFields    []FieldPattern
}

// Reasons of objects that were not written, or only in a dry run.
const (
	NotApplied           health.Reason = "NotApplied"
	WaitingForDependency health.Reason = "WaitingForDependency"
	WebhookNotReady      health.Reason = "WebhookNotReady"
	AdmissionNotReady    health.Reason = "AdmissionNotReady"
	Invalid              health.Reason = "Invalid"
	Denied               health.Reason = "Denied"
	OtherRelease         health.Reason = "OtherRelease"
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

// Result is the outcome of a Run.
type Result struct {
	Report wait.Report
	// Objects are in the order of the Report's items.
	Objects []Object
	// Changes are set only by Diff.
	Changes []Change
}

// Run is apply.Run. The release may be nil.
func Run(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options, release *Release) (Result, error) {
	_, result, err := execute(ctx, cfg, objects, opts, release)
	return result, err
}

// Validate returns the error that Run would, as far as that needs no request.
func Validate(objects []manifest.Object, opts Options) error {
	if err := validate(objects, cmp.Or(opts.Namespace, "default")); err != nil {
		return err
	}
	if problems := metav1validation.ValidateFieldManager(opts.FieldManager, field.NewPath("the field manager")); len(problems) > 0 {
		return problems[0]
	}
	if opts.Wait.Probe != nil {
		return probe.Options(*opts.Wait.Probe).Check()
	}
	return nil
}

// execute is Run, and also returns the finished run if the Report has items.
func execute(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options, release *Release) (*run, Result, error) {
	unusable := Result{Report: wait.Report{ExitCode: wait.ExitUsage}}
	opts.Namespace, opts.FieldManager = cmp.Or(opts.Namespace, "default"), cmp.Or(opts.FieldManager, kube.FieldManager)
	opts.Wait.Once = opts.Wait.Once || opts.DryRun
	opts.Wait.Deleted = false
	if err := Validate(objects, opts); err != nil {
		return nil, unusable, err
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
		opts: opts, release: release, conn: conn, client: client, steps: make(chan wait.Step, 256), began: time.Now(), attempts: semaphore.NewWeighted(int64(inFlight)),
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
	if release != nil && release.Discovery != nil {
		_, kinds := kindsOf(objects, opts)
		r.tracker = release.Discovery
		r.tracker.FollowUntilPresent(kinds...)
	} else {
		r.tracker = Discover(writeCtx, client, objects, opts)
		defer r.tracker.Stop()
	}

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
	for i, n := range r.nodes {
		n.createOnly = i < len(namespaces)
		n.foreign = n.createOnly || release != nil && release.Foreign.Has(n.Manifest)
		if release != nil && !n.foreign {
			n.applySet = release.ID
		}
	}
	report, err := r.writeAndWait(ctx, answers)
	return r, Result{Report: report, Objects: r.nodes.objects()}, err
}
