package applier

import (
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// An outcome is what a write did, or what a dry run shows that it would do.
type outcome struct {
	action   wait.Action
	warnings []string
	// newGeneration, changesData and restartsPods are about an object that existed.
	newGeneration, changesData, restartsPods bool
	// scaledByHand, if set, says that the manifest's replica count is not live, though no autoscaler is known to have replaced it.
	scaledByHand string
}

func (w *writer) outcomeOf(written kube.WriteResult) outcome {
	before, after := w.before, written.Object
	o := outcome{action: wait.Configured, scaledByHand: w.scaledByHand, warnings: slices.Concat(w.admission, w.warnings, w.scaleWarnings, w.leftoverWarnings(after))}
	for _, warning := range written.Warnings {
		if warning = w.redact(warning); !slices.Contains(o.warnings, warning) {
			o.warnings = append(o.warnings, warning)
		}
	}
	switch {
	case written.Created, w.read && (before == nil || before.GetUID() != after.GetUID()):
		o.action = wait.Created
	case !w.read:
		o.newGeneration, o.changesData, o.restartsPods = true, false, true
	case w.isUnchanged(after):
		o.action = wait.Unchanged
	default:
		o.newGeneration = after.GetGeneration() > before.GetGeneration()
		o.changesData = differ(before, after, "data") || differ(before, after, "binaryData")
		o.restartsPods = rollsOut(after) && differ(before, after, "spec", "template")
	}
	if w.release != nil && o.action != wait.Unchanged {
		o.warnings = append(o.warnings, w.driftWarnings(after)...)
	}
	if o.action == wait.Unchanged {
		o.warnings = append(o.warnings, jobWarnings(w.n, after)...)
	}
	return o
}

// jobWarnings say that an unchanged Job does not run again.
func jobWarnings(n *node, unchanged *unstructured.Unstructured) []string {
	switch {
	case isJob(unchanged, health.Available):
		return []string{"it is unchanged and has finished, so it was not run again; delete it first to run it again"}
	case isJob(unchanged, health.Failed):
		return []string{"it is unchanged and has failed, so it was not run again; to run it again, add " + recreateFlag(n)}
	}
	return nil
}

func (w *writer) isUnchanged(after *unstructured.Unstructured) bool {
	if !w.dryRun && w.before.GetResourceVersion() == after.GetResourceVersion() || reflect.DeepEqual(w.before.Object, after.Object) {
		return true
	}
	_, writesStatus := w.body.Object["status"]
	return diff.Equal(w.before, after) && (!writesStatus || !differ(w.before, after, "status"))
}

func differ(a, b *unstructured.Unstructured, path ...string) bool {
	inA, _, _ := unstructured.NestedFieldNoCopy(a.Object, path...)
	inB, _, _ := unstructured.NestedFieldNoCopy(b.Object, path...)
	return !reflect.DeepEqual(inA, inB)
}

// rollsOut reports whether a change of the object's pod template replaces its pods.
func rollsOut(obj *unstructured.Unstructured) bool {
	strategy, _, _ := unstructured.NestedString(obj.Object, "spec", "updateStrategy", "type")
	paused, _, _ := unstructured.NestedBool(obj.Object, "spec", "paused")
	return hasPods(obj) && obj.GroupVersionKind().Group == "apps" && slices.Contains(workloadKinds(), obj.GetKind()) && strategy != "OnDelete" && !paused
}

func workloadKinds() []string { return []string{"Deployment", "StatefulSet", "DaemonSet"} }

// isJob reports whether obj, which may be nil, is a Job in this state.
func isJob(obj *unstructured.Unstructured, state health.State) bool {
	return obj != nil && obj.GroupVersionKind().GroupKind().String() == "Job.batch" && health.Judge(obj, health.Env{}).State == state
}

// handOver passes a written object on to the wait.
func (r *run) handOver(n *node, before, written *unstructured.Unstructured, o outcome) {
	n.before, n.stored = before, written
	n.outcome, n.writtenAt, n.read = o, time.Now(), reading{}
	step := wait.Step{Index: n.Index, Resource: n.resource, Item: n.item()}
	step.Item.Action, step.Item.Warnings = o.action, o.warnings
	switch {
	case r.opts.DryRun:
		step.Item.State, step.Item.Reason, step.Item.Message = health.Untrackable, DryRun, "accepted in a dry run"
	case r.opts.NoWait:
		step.Item.Name = written.GetName()
		step.Item.State, step.Item.Reason, step.Item.Message = health.Untrackable, NotAwaited, "applied, and not waited for"
	default:
		step.Item.Name, step.Written, step.NewGeneration, step.FieldManager = written.GetName(), written, o.newGeneration, r.opts.FieldManager
	}
	r.mu.Lock()
	r.writtenNodes[refOf(step.Item)] = n
	r.mu.Unlock()
	n.written.fire()
	r.steps <- step
}

// redact makes what the server has said about the object safe to print.
func (w *writer) redact(message string) string { return ssa.Redact(message, w.body, w.before) }
