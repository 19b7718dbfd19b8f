package apply

import (
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// A writer holds the state of the attempts to write one object.
type writer struct {
	*run
	n *node
	// prefetch is dropped after the first attempt, when it may be out of date.
	prefetch prefetch
	body     *unstructured.Unstructured

	// before is the object as it was first read. It is nil if there was none, or if read is false.
	before *unstructured.Unstructured
	read   bool
	// uncertain means that a failed request may have changed the cluster all the same.
	uncertain bool
	recreated bool
	warnings  []string
}

// write retries until the object is written or rejected, or the run gives up.
func (r *run) write(n *node, p prefetch) {
	w := &writer{run: r, n: n, prefetch: p, body: n.body()}
	var backoff kube.Backoff
	var failing kube.FailureTimer
	var last applyError
	for {
		written, err := w.attempt()
		if errors.Is(err, errNotStarted) {
			return
		}
		if err == nil {
			w.succeed(written)
			return
		}
		if r.writeCtx.Err() != nil && last.Reason != "" && kube.Status(err).Code == 0 {
			// The end of the run cut this attempt short, and the one before says more.
			w.report(last.Verdict, false)
			return
		}

		next := w.classify(err)
		if next.Reason != last.Reason {
			failing = kube.FailureTimer{}
		}
		last = next
		if !w.handleError(last, failing.Expired(true)) {
			return
		}
		ctx := r.waitCtx
		if w.recreated {
			ctx = r.writeCtx // A failure elsewhere must not leave the object deleted.
		}
		if !kube.Sleep(ctx, backoff.Next(err), nil) {
			return
		}
	}
}

func (w *writer) attempt() (kube.WriteResult, error) {
	if w.attempts.Acquire(w.writeCtx, 1) != nil {
		return kube.WriteResult{}, errNotStarted
	}
	defer w.attempts.Release(1)

	live, err := w.readBefore()
	if err != nil {
		return kube.WriteResult{}, err
	}
	result, err := ssa.Write(w.writeCtx, w.conn, w.collection(w.n), w.body, ssa.Options{
		DryRun: w.opts.DryRun, Force: w.opts.ForceConflicts, YieldScale: true, Live: live, TakeOver: ssa.InheritFromKubectl{},
	})
	w.uncertain = w.uncertain || result.Uncertain
	for _, c := range result.Yielded {
		w.warnings = append(w.warnings, fmt.Sprintf(
			"%s is left as %q scaled it; remove it from the file, or take it back with --force-conflicts", c.Field, c.Manager))
	}
	return result.WriteResult, err
}

// readBefore returns the object that is about to be written, or nil if there is none or it may not be read.
func (w *writer) readBefore() (live *unstructured.Unstructured, err error) {
	if w.n.Ref.Name == "" {
		return live, nil
	}
	live, err = w.readLive(w.n, w.prefetch)
	w.prefetch = nil
	switch {
	case apierrors.IsForbidden(err), apierrors.IsMethodNotSupported(err):
		// The write may still be allowed.
	case err != nil:
		return nil, readError{err}
	case live != nil && live.GetDeletionTimestamp() != nil:
		return nil, errTerminating
	case !w.read:
		w.before, w.read = live, true
	}
	return live, nil
}

// handleError acts on a failed attempt, and reports whether to retry.
// persistent means that the same error has outlasted kube.StartupGrace.
func (w *writer) handleError(e applyError, persistent bool) bool {
	switch {
	case w.opts.DryRun && w.causedByDryRun(e):
		w.markNotValidated(w.n, "it refers to something that exists only in the input: "+e.Message)
		return false
	case e.policy == recreateIfAllowed && !w.recreated && w.n.matches(w.opts.Recreate):
		return w.recreate(e)
	case e.policy == noRetry, e.policy == recreateIfAllowed, e.policy == retryBriefly && persistent:
		if w.recreated {
			e.Message = "--recreate deleted the old object, and then the new one was refused: " + e.Message
		}
		w.reject(w.n, w.redact(e.Verdict))
		return false
	case w.uncertain && w.n.Ref.Name == "":
		e.Reason, e.Message = OutcomeUnknown, "it may or may not have been created, and is not sent twice: "+e.Message
		w.report(e.Verdict, true)
		return false
	case e.policy == retryBriefly:
		if e.State == health.Failed {
			e.State = health.Unknown // It may still be transient.
		}
		w.report(e.Verdict, false)
		return true
	}

	permanent := persistent && (e.policy == reauthenticate || w.opts.Wait.Once && e.State == health.Unknown)
	w.report(e.Verdict, permanent)
	switch {
	case e.policy == retryNonBlocking && w.opts.Wait.Once:
		return false
	case e.policy == retryNonBlocking:
		w.n.unblocksStage.fire()
	case e.policy == rediscover:
		return !permanent && w.awaitKind(w.n, time.Now())
	}
	return !permanent && (!persistent || !w.opts.Wait.Once)
}

func (w *writer) report(v health.Verdict, permanent bool) {
	action := wait.NotApplied
	if w.uncertain {
		action = ""
	}
	w.reportUnwritten(w.n, w.redact(v), action, permanent)
}

func (w *writer) redact(v health.Verdict) health.Verdict {
	v.Message = ssa.Redact(w.body, v.Message)
	return v
}

// succeed hands the written object over to the wait.
func (w *writer) succeed(written kube.WriteResult) {
	n := w.n
	switch {
	case written.Created:
		n.action = wait.Created
	case w.read:
		n.action = actionOf(w.before, written.Object, w.opts.DryRun)
	default:
		n.action = wait.Configured
	}
	item := n.item()
	item.Action, item.Warnings = n.action, w.warnings
	for _, warning := range written.Warnings {
		item.Warnings = append(item.Warnings, ssa.Redact(w.body, warning))
	}
	step := wait.Step{Index: n.Index, Resource: n.resource}
	if w.opts.DryRun {
		item.State, item.Reason, item.Message = health.Untrackable, DryRun, "accepted in a dry run"
		w.recordDryRun(n)
	} else {
		item.Name, step.Written = written.Object.GetName(), written.Object
		step.NewGeneration = n.action == wait.Configured && (!w.read || written.Object.GetGeneration() > w.before.GetGeneration())
		if n.action == wait.Unchanged && isFinishedJob(written.Object) {
			item.Warnings = append(item.Warnings, "it is unchanged and has finished, so it was not run again; delete it first to run it again")
		}
	}
	step.Item, n.writtenAt = item, time.Now()
	w.mu.Lock()
	w.writtenNodes[refOf(item)] = n
	w.mu.Unlock()
	n.written.fire()
	w.steps <- step
}

func isFinishedJob(obj *unstructured.Unstructured) bool {
	if obj.GroupVersionKind().GroupKind().String() != "Job.batch" {
		return false
	}
	state := health.Judge(obj, health.Env{}).State
	return state == health.Available || state == health.Failed
}
