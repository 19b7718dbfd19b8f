// Package diagnose says why an object is not available: what it owns that is
// unwell, what its pods lack, what they logged, and the warning Events.
//
// It only adds causes and warnings to a verdict, and never changes its state.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
)

// Source is a cluster or a dump. It is safe for concurrent use.
type Source interface {
	// Get gives nil for an object that is absent.
	Get(context.Context, object.Ref) (*unstructured.Unstructured, error)
	// Workloads holds a namespace's workloads, pods and claims, and the
	// owners of those that are unwell. An empty namespace means all.
	Workloads(ctx context.Context, namespace string) *object.Set
	// Events gives at least the warning Events about an object.
	Events(context.Context, *unstructured.Unstructured) ([]*unstructured.Unstructured, error)
	// Log gives the end of a container's log, or nothing if there is none.
	Log(context.Context, Container) (string, error)
}

// Options qualify a diagnosis.
type Options struct {
	// Env judges the objects that are found. Its Related and History are not used.
	Env health.Env
	// Latest is the time that Events must be close to.
	Latest time.Time
	NoLogs bool
}

// Applies reports whether there is anything to explain about a verdict.
func Applies(v health.Verdict) bool {
	switch v.State {
	case health.NotYet, health.Failed, health.Terminating, health.Suspended:
		return v.DecidedBy != ""
	default:
		return v.Reason == health.NoSignal
	}
}

// An inquiry is the diagnosis of one object.
type inquiry struct {
	ctx context.Context
	Options
	source  Source
	obj     *unstructured.Unstructured
	verdict health.Verdict
	// witnesses are the objects whose Events count.
	witnesses []*unstructured.Unstructured
}

// Explain adds what it can find to a verdict on obj. What it could not read becomes a warning.
func Explain(ctx context.Context, source Source, obj *unstructured.Unstructured, v health.Verdict, opts Options) health.Verdict {
	if !Applies(v) {
		return v
	}
	v.Causes, v.Warnings = slices.Clone(v.Causes), slices.Clone(v.Warnings)
	q := &inquiry{ctx: ctx, Options: opts, source: source, obj: obj, verdict: v, witnesses: []*unstructured.Unstructured{obj}}
	// Some controllers run a Gateway's proxies as a Deployment that it owns.
	if v.DecidedBy != health.BuiltIn || obj.GetKind() == "Gateway" && v.Reason != health.NoStatus && len(v.Causes) == 0 {
		q.addOwned()
	}
	q.examinePods()
	q.addEvents()
	return q.verdict
}

// unread warns once, however many objects of a kind fail for one cause.
func (q *inquiry) unread(what string, err error) {
	warning := fmt.Sprintf("%s cannot be read, so a cause may not be shown: %v", what, err)
	if errors.Is(q.ctx.Err(), context.DeadlineExceeded) {
		warning = "the search for causes ran out of time, so some may not be shown"
	}
	if !slices.Contains(q.verdict.Warnings, warning) {
		q.verdict.Warnings = append(q.verdict.Warnings, warning)
	}
}

func (q *inquiry) causeOf(obj *unstructured.Unstructured, v health.Verdict) health.Cause {
	return health.Cause{Kind: obj.GetKind(), Namespace: q.elsewhere(obj.GetNamespace()), Name: obj.GetName(), Reason: v.Reason, Message: v.Message}
}

func (q *inquiry) elsewhere(namespace string) string {
	if namespace == q.obj.GetNamespace() {
		return ""
	}
	return namespace
}

// fold appends a cause, or counts it with an equal one. A new one is dropped at the limit.
func fold(causes []health.Cause, c health.Cause, limit int) []health.Cause {
	i := slices.IndexFunc(causes, func(have health.Cause) bool {
		return have.Kind == c.Kind && have.Reason == c.Reason && have.Message == c.Message
	})
	switch {
	case i >= 0:
		causes[i].More += 1 + c.More
	case len(causes) < limit:
		causes = append(causes, c)
	}
	return causes
}

func core(kind string) schema.GroupKind { return schema.GroupKind{Kind: kind} }
