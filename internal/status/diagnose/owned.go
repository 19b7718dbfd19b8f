package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
)

const (
	// maxOwners is the longest chain of owners that is followed.
	maxOwners = 10
	// maxOwned keeps a verdict short when an operator has many broken parts.
	maxOwned = 8
)

// A finding is an owned object that is unhealthy, and the pods that are to blame for that.
type finding struct {
	obj    *unstructured.Unstructured
	causes []health.Cause
	rank   int
}

// addOwned adds the unhealthy objects that a custom object owns, down to the pods.
func (d *diagnosis) addOwned() {
	set := d.source.Workloads(d.ctx, d.obj.GetNamespace())
	var findings []finding
	var ownsWorkload bool
	seen := map[object.Ref]bool{object.RefTo(d.obj): true}
	for level, depth := set.OwnedBy(d.obj), 0; len(level) > 0 && depth < maxOwners; depth++ {
		var below []*unstructured.Unstructured
		for _, obj := range level {
			if seen[object.RefTo(obj)] {
				continue
			}
			seen[object.RefTo(obj)] = true
			v := judgeIn(set, obj, d.Env)
			_, hasTemplate, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "template")
			ownsWorkload = ownsWorkload || hasTemplate && v.DecidedBy == health.BuiltIn
			if unhealthy(obj, v) {
				findings = append(findings, d.finding(obj, v))
			}
			// A built-in workload's verdict covers its pods. That of one that merely exists, such as a CronJob, does not.
			if v.DecidedBy != health.BuiltIn || v.Reason == health.Exists {
				below = append(below, set.OwnedBy(obj)...)
			}
		}
		level = below
	}

	// Most custom objects have no pods. A dump that lacks them is worth a warning only if it shows what would own some.
	_, isDump := d.source.(Dump)
	if err := set.ListError(core("Pod")); err != nil && (!isDump || ownsWorkload) {
		d.warnUnreadable("the pods that it may own", err)
	} else if err := set.Incomplete(); err != nil && len(findings) == 0 {
		d.warnUnreadable("some objects that it may own", err)
	}
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Or(b.rank-a.rank, strings.Compare(a.obj.GetName(), b.obj.GetName()))
	})
	// The verdict may have the causes of one workload already.
	if len(findings) > 0 && d.verdict.DecidedBy == health.OwnedObjects {
		d.verdict.Causes = nil
	}
	for _, f := range findings {
		before := len(d.verdict.Causes)
		for _, cause := range f.causes {
			d.verdict.Causes = mergeCause(d.verdict.Causes, cause, maxOwned)
		}
		if len(d.verdict.Causes) > before && f.obj.GetKind() != "Pod" {
			d.eventObjects = append(d.eventObjects, f.obj)
		}
	}
}

func judgeIn(related health.Related, obj *unstructured.Unstructured, env health.Env) health.Verdict {
	return Judge(obj, health.Env{Now: env.Now, ServerNow: env.ServerNow, Grace: env.Grace, Rules: env.Rules, Related: related})
}

// unhealthy is false for a custom object with no status, as many that only own pods never get one.
// So it is for one that only its workloads hold back, as those are found themselves.
func unhealthy(obj *unstructured.Unstructured, v health.Verdict) bool {
	return (v.State == health.NotYet || v.State == health.Failed) && obj.GetDeletionTimestamp() == nil &&
		v.DecidedBy != health.OwnedObjects && (v.DecidedBy == health.BuiltIn || v.Reason != health.NoStatus)
}

func (d *diagnosis) finding(obj *unstructured.Unstructured, v health.Verdict) finding {
	f := finding{obj: obj}
	if obj.GetKind() != "Pod" || len(v.Causes) == 0 {
		f.causes = []health.Cause{d.causeOf(obj, v)}
	}
	for _, cause := range v.Causes {
		cause.Namespace = d.otherNamespace(obj.GetNamespace())
		f.causes = append(f.causes, cause)
	}
	// A pod with a specific problem says the most, and must not fall off the end of the list.
	if slices.ContainsFunc(f.causes, func(c health.Cause) bool {
		return c.Kind == "Pod" && c.Reason != health.Starting && c.Reason != health.NotReady && c.Reason != health.Running
	}) {
		f.rank += 2
	}
	if v.State == health.Failed {
		f.rank++
	}
	return f
}
