package applier

import (
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/wait"
)

// A writer holds the state of the attempts to write one object, or to validate it in a dry run.
type writer struct {
	*run
	n      *node
	dryRun bool
	// body is what the last attempt sent. It is nil until one has got that far.
	body *unstructured.Unstructured
	// attempted means that what was read before the first attempt may be out of date.
	attempted bool

	// before is the object as it was first read. It is nil if there was none, or if read is false.
	before *unstructured.Unstructured
	read   bool
	// admission has the release's warning about before, if any.
	admission []string
	// uncertain means that a failed request may have changed the cluster all the same.
	uncertain bool
	// recreated means that the old object has been deleted. keptCount, if set, means that the new one takes its replica count, and says whose that is.
	recreated bool
	keptCount *metav1.ManagedFieldsEntry
	warnings  []string

	// scaleWarnings and scaledByHand are about the replica count that the last attempt left.
	scaleWarnings []string
	scaledByHand  string
}

// write retries until the object is written or rejected, or the run gives up.
func (r *run) write(n *node) {
	if c := n.check; c.changesNothing && len(n.DependsOn) == 0 && !r.nodes.of(n.CRD).changes() && !r.nodes.of(n.Namespace).changes() {
		r.handOver(n, c.before, c.stored, c.outcome) // The dry run has shown all that a write would.
		return
	}
	w := &writer{run: r, n: n}
	w.retry(w.handleError, func() error {
		written, err := w.attempt()
		if err == nil {
			r.handOver(n, w.before, written.Object, w.outcomeOf(written))
		}
		return err
	})
}

// retry repeats the attempt until it succeeds, onError returns false, or the run gives up.
// persistent means that the same error has outlasted kube.StartupGrace.
func (w *writer) retry(onError func(e applyError, persistent bool) bool, attempt func() error) {
	var backoff kube.Backoff
	var failing kube.FailureTimer
	var last applyError
	for {
		if w.attempts.Acquire(w.writeCtx, 1) != nil {
			return
		}
		err := attempt()
		w.attempts.Release(1)
		w.attempted = true
		if err == nil {
			return
		}
		if w.writeCtx.Err() != nil && last.Reason != "" && kube.Status(err).Code == 0 {
			// The end of the run cut this attempt short, and the one before says more.
			w.report(last.Verdict, false)
			return
		}

		next := w.classify(err)
		if next.Reason != last.Reason {
			failing = kube.FailureTimer{}
		}
		last = next
		if !onError(last, failing.Expired(true)) {
			return
		}
		ctx := w.waitCtx
		if w.recreated {
			ctx = w.writeCtx // A failure elsewhere must not leave the object deleted.
		}
		if !kube.Sleep(ctx, backoff.Next(err), nil) {
			return
		}
	}
}

func (w *writer) attempt() (kube.WriteResult, error) {
	live, err := w.readBefore()
	if err != nil {
		return kube.WriteResult{}, err
	}
	return w.send(live)
}

// readBefore returns the object that is about to be written, or nil if there is none or it may not be read.
func (w *writer) readBefore() (live *unstructured.Unstructured, err error) {
	if w.n.Ref.Name == "" {
		w.read = true
		return live, nil
	}
	read, err := w.readLive(w.n, w.attempted || !w.dryRun && len(w.n.DependsOn) > 0)
	switch live = read.object; {
	case apierrors.IsForbidden(err) && w.release != nil:
		return nil, err // It may be another release's.
	case apierrors.IsForbidden(err), apierrors.IsMethodNotSupported(err):
		return live, nil // The write may still be allowed.
	case err != nil:
		return nil, readError{err}
	case live != nil && live.GetDeletionTimestamp() != nil:
		return nil, errTerminating
	case !w.read || w.dryRun:
		w.before, w.read = live, true
	}
	w.n.read = read
	return live, w.admit(live)
}

// send writes the manifest over live, which is nil if there is no object.
func (w *writer) send(live *unstructured.Unstructured) (kube.WriteResult, error) {
	w.body, w.scaleWarnings, w.scaledByHand = w.newBody(), nil, ""
	switch {
	case w.n.createOnly && live != nil:
		return kube.WriteResult{Object: live}, nil
	case w.n.createOnly:
		return w.conn.Create(w.writeCtx, w.n.collection(), w.body, kube.WriteOptions{Manager: w.opts.FieldManager, DryRun: w.dryRun})
	case !w.recreated && isJob(live, health.Failed) && w.n.matches(w.opts.Recreate):
		return kube.WriteResult{}, errJobFailed
	}
	w.keepMarks(live)
	if undone := w.undone(live); len(undone) > 0 && !w.opts.ForceConflicts && w.release == nil {
		return kube.WriteResult{}, undoneError(undone)
	}
	result, err := ssa.Write(w.writeCtx, w.conn, w.n.collection(), w.body, w.writeOptions(live))
	w.uncertain = w.uncertain || result.Uncertain
	if err == nil && w.recreated && w.keptCount != nil {
		err = w.shareKeptCount(result.Object)
	}
	return result.WriteResult, err
}

func (w *writer) writeOptions(live *unstructured.Unstructured) ssa.Options {
	isSpelling := w.isSpelling(live)
	opts := ssa.Options{
		Manager: w.opts.FieldManager, DryRun: w.dryRun, Force: w.opts.ForceConflicts, Live: live,
		TakeOver:    ssa.InheritFromKubectl{Fields: w.undone(live)},
		Leave:       w.ignores,
		LeaveScaled: func(c ssa.Conflict) bool { return w.leaveScaled(c, live) },
		MayForce: func(c ssa.Conflict) bool {
			return w.release != nil && (c.Scale || managed.IsManual(c.Manager)) || isSpelling(c)
		},
	}
	if w.release != nil {
		opts.TakeOver, opts.Precondition = w.releaseTakeOver(live), ssa.SameVersion
		if live != nil && live.GetLabels()[object.ApplySetLabel] == w.release.ID {
			opts.Precondition = ssa.SameUID
		}
	}
	return opts
}

// handleError acts on a failed attempt, and reports whether to retry.
func (w *writer) handleError(e applyError, persistent bool) bool {
	switch {
	case e.policy == recreateIfAllowed && !w.recreated && w.n.matches(w.opts.Recreate):
		return w.recreate(e)
	case e.isFinal(persistent):
		if w.recreated {
			e.Message = "--recreate deleted the old object, and then the new one was refused: " + e.Message
		}
		e.Message = w.redact(e.Message)
		w.reject(w.n, e.Verdict)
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
	case w.dryRun:
	case e.policy == retryNonBlocking:
		w.n.unblocksStage.fire()
	case e.policy == rediscover:
		return !permanent && w.awaitKind(w.n, time.Now(), w.opts.Wait.Once)
	}
	return !permanent && (!persistent || !w.opts.Wait.Once)
}

func (w *writer) report(v health.Verdict, permanent bool) {
	action := wait.NotApplied
	if w.uncertain {
		action = ""
	}
	v.Message = w.redact(v.Message)
	w.reportUnwritten(w.n, v, action, permanent)
}
