package observer

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/status/superseded"
)

// A writeCheck notices when an object no longer holds what the caller wrote. The zero value checks nothing.
type writeCheck struct {
	written *unstructured.Unstructured
	write   *superseded.Write
}

func newWriteCheck(t Object) writeCheck {
	if t.Applied == nil {
		return writeCheck{}
	}
	return writeCheck{t.Since, superseded.NewWrite(t.Since, t.Applied.Manager)}
}

// check reports whether obj, which query found, is still the version that was written.
// If so the Result holds only warnings, and otherwise it is the object's.
func (c writeCheck) check(l *locator, query watchcache.Query, obj *unstructured.Unstructured) (Result, bool) {
	if c.write == nil || obj == c.written || c.write.Intact(obj, query.MetadataOnly) {
		return Result{}, true
	}
	// Only now are managedFields, and the content of a data kind, worth their size.
	query.MetadataOnly, query.ManagedFields = false, true
	answer := l.read(query)
	switch {
	case answer.Err != nil:
		return l.readFailed(answer), false
	case len(answer.Objects) == 0 || older(answer.Objects[0], obj):
		return pendingResult(), false
	}

	changes := c.write.Compare(answer.Objects[0])
	if changes.Superseded == "" && changes.ScaledToZero != "" {
		switch scaled, err := hasAutoscaler(l.reader, obj); {
		case errors.Is(err, health.ErrPending):
			return pendingResult(), false
		case scaled:
			changes.Warnings = append(changes.Warnings, changes.ScaledToZero+", and it has an autoscaler")
		case err != nil:
			changes.Superseded = changes.ScaledToZero + ", and no autoscaler can be found: " + err.Error()
		default:
			changes.Superseded = changes.ScaledToZero + ", and it has no autoscaler"
		}
	}
	var r Result
	for _, warning := range changes.Warnings {
		r.Warnings = append(r.Warnings, health.OneLine(warning))
	}
	if changes.Superseded != "" {
		r.State, r.Reason, r.Message = health.Failed, Superseded, health.OneLine(changes.Superseded)
	}
	return r, changes.Superseded == ""
}

func older(a, b *unstructured.Unstructured) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order < 0
}

// hasAutoscaler looks for a HorizontalPodAutoscaler, and for a ScaledObject, which has none while KEDA has paused it.
func hasAutoscaler(from reader, obj *unstructured.Unstructured) (bool, error) {
	source := related{reader: from}
	for _, kind := range object.AutoscalerKinds() {
		served := from.discover(apis.Kind{Group: kind.Group, Kind: kind.Kind})
		switch {
		case served.Asked.IsZero():
			return false, health.ErrPending
		case served.State == apis.Absent:
			continue
		case served.State == apis.Unknown:
			return false, errors.New(served.Message)
		}
		autoscalers, err := source.Find(health.Query{Kind: served.Resource.GroupVersionKind(), Namespace: obj.GetNamespace()})
		if err != nil || slices.ContainsFunc(autoscalers, func(a *unstructured.Unstructured) bool { return object.Scales(a, object.RefTo(obj)) }) {
			return err == nil, err
		}
	}
	return false, nil
}
