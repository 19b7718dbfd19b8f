package observer

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/internal/phrase"
)

// A matchCheck notices when an object lacks a manifest's content. The zero value checks nothing.
type matchCheck struct {
	manifest *unstructured.Unstructured
	// compared is the last object that was compared, and fields are where it differs.
	compared *unstructured.Unstructured
	fields   []fieldpath.Path
	// outdated is the last object that did not match, until one does.
	outdated *unstructured.Unstructured
}

// check reports whether obj has the manifest's content. If not, the Result is the object's.
func (c *matchCheck) check(j *judge, obj *unstructured.Unstructured) (Result, bool) {
	if c.manifest == nil {
		return Result{}, true
	}
	if obj.GetAPIVersion() != c.manifest.GetAPIVersion() {
		return outdatedResult(fmt.Sprintf("the cluster serves it as %s, and not as the manifest's %s", obj.GetAPIVersion(), c.manifest.GetAPIVersion())), false
	}
	if obj != c.compared {
		c.compared, c.fields = obj, diff.Outdated(c.manifest, obj)
	}
	fields, doubt := c.fields, ""
	if i := slices.IndexFunc(fields, managed.Replicas().Equals); i >= 0 {
		switch autoscaled, err := isAutoscaled(j.reader, obj); {
		case errors.Is(err, health.ErrPending):
			return pendingResult(), false
		case autoscaled:
			fields = slices.Delete(slices.Clone(fields), i, i+1)
		case err != nil:
			doubt = "; the count may be an autoscaler's, but the search for one failed: " + err.Error()
		}
	}
	if len(fields) > 0 {
		c.outdated = obj
		return outdatedResult("differs from the manifest in " + phrase.List(managed.FormatAll(fields)) + doubt), false
	}
	if old := c.outdated; old != nil {
		// The content has just arrived, so the status may still be about the old one, as after a write of our own.
		c.outdated = nil
		j.reset(Object{Since: obj, Configured: true, Applied: &Applied{NewGeneration: obj.GetGeneration() > old.GetGeneration(), AnyChanged: true}}, time.Now())
	}
	return Result{}, true
}

func outdatedResult(message string) Result {
	return Result{Verdict: health.Verdict{State: health.NotYet, Reason: Outdated, Message: health.OneLine(message)}}
}

// isAutoscaled reports whether an autoscaler has set the object's replica count.
func isAutoscaled(from reader, obj *unstructured.Unstructured) (bool, error) {
	scaler, scaled := managed.Scaler(obj)
	if !scaled || managed.IsController(scaler.Manager) {
		return scaled, nil
	}
	return hasAutoscaler(from, obj)
}
