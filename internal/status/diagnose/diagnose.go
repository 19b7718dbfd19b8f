// Package diagnose says why an object is not available: what it owns that is
// unhealthy, what its pods lack, what they logged, and the warning Events.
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
	// Get returns nil for an object that is absent.
	Get(context.Context, object.Ref) (*unstructured.Unstructured, error)
	// Workloads returns a namespace's workloads, pods and claims, and the
	// owners of those that are unhealthy. An empty namespace means all.
	Workloads(ctx context.Context, namespace string) *object.Set
	// Events returns at least the warning Events about an object.
	Events(context.Context, *unstructured.Unstructured) ([]*unstructured.Unstructured, error)
	// Log returns the end of a container's log, or nothing if there is none.
	Log(context.Context, Container) (string, error)
}

// Options configure a diagnosis.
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

// A diagnosis is one call of Explain.
type diagnosis struct {
	ctx context.Context
	Options
	source  Source
	obj     *unstructured.Unstructured
	verdict health.Verdict
	// eventObjects are the objects whose Events count.
	eventObjects []*unstructured.Unstructured
}

// Explain adds what it can find to a verdict on obj. What it could not read becomes a warning.
func Explain(ctx context.Context, source Source, obj *unstructured.Unstructured, v health.Verdict, opts Options) health.Verdict {
	if !Applies(v) {
		return v
	}
	v.Causes, v.Warnings = slices.Clone(v.Causes), slices.Clone(v.Warnings)
	d := &diagnosis{ctx: ctx, Options: opts, source: source, obj: obj, verdict: v, eventObjects: []*unstructured.Unstructured{obj}}
	// Some controllers run a Gateway's proxies as a Deployment that it owns.
	if v.DecidedBy != health.BuiltIn || obj.GetKind() == "Gateway" && v.Reason != health.NoStatus && len(v.Causes) == 0 {
		d.addOwned()
	}
	d.examinePods()
	d.addEvents()
	return d.verdict
}

// warnUnreadable warns once, however many objects of a kind fail with the same error.
func (d *diagnosis) warnUnreadable(what string, err error) {
	warning := fmt.Sprintf("%s cannot be read, so a cause may not be shown: %v", what, err)
	if errors.Is(d.ctx.Err(), context.DeadlineExceeded) {
		warning = "the search for causes ran out of time, so some may not be shown"
	}
	if !slices.Contains(d.verdict.Warnings, warning) {
		d.verdict.Warnings = append(d.verdict.Warnings, warning)
	}
}

func (d *diagnosis) causeOf(obj *unstructured.Unstructured, v health.Verdict) health.Cause {
	return health.Cause{Kind: obj.GetKind(), Namespace: d.otherNamespace(obj.GetNamespace()), Name: obj.GetName(), Reason: v.Reason, Message: v.Message}
}

// otherNamespace returns the namespace unless it is that of the diagnosed object.
func (d *diagnosis) otherNamespace(namespace string) string {
	if namespace == d.obj.GetNamespace() {
		return ""
	}
	return namespace
}

// mergeCause appends a cause, or counts it in the More of an equal one. A new one is dropped at the limit.
func mergeCause(causes []health.Cause, c health.Cause, limit int) []health.Cause {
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
