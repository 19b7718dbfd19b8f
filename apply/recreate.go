package apply

import (
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// goneLimit bounds the wait for a deletion in a run that has no timeout to do so.
const goneLimit = time.Minute

func (w *write) mayRecreate() bool {
	return !w.recreated && slices.ContainsFunc(w.opts.Recreate, func(p wait.Pattern) bool { return p.Matches(w.n.resource, w.n.id.name) })
}

// recreate deletes the object, once the server has agreed to its replacement,
// and reports whether to go on and create that.
func (w *write) recreate(cause setback) bool {
	n, col := w.n, w.collection(w.n)
	if w.before == nil {
		cause.Message = "it cannot be recreated without the permission to get it: " + cause.Message
		w.reject(n, cause.Verdict)
		return false
	}
	// Validation and admission come before the check that the name is free.
	_, err := w.conn.Create(w.writing, col, w.body, kube.WriteOptions{DryRun: true})
	if err != nil && !apierrors.IsAlreadyExists(err) && !heldByOldObject(err) {
		return w.recover(w.classify(err), false)
	}
	const warning = "it is deleted and created again, to change an immutable field"
	if w.opts.DryRun {
		w.warnings = append(w.warnings, warning)
		w.succeed(kube.Written{Object: w.body, Created: true})
		return false
	}

	err = w.conn.Delete(w.writing, col, n.id.name, w.before.GetUID())
	if err != nil && !kube.ObjectNotFound(err, n.id.name) {
		s := w.classify(err)
		if apierrors.IsConflict(err) {
			w.read = false // Another object has the name by now.
		} else if s.remedy == retryBriefly {
			s.remedy = none // The server has just answered this user, so its RBAC has loaded.
		}
		return w.recover(s, false)
	}
	w.recreated, w.uncertain, w.warnings = true, true, append(w.warnings, warning)
	w.report(health.Verdict{State: health.Terminating, Reason: health.Deleting, Message: "deleted by --recreate; it is created once the old object has gone"}, false)

	// A failure elsewhere does not end this wait: that would leave the object deleted.
	opts := wait.Options{Deleted: true}
	if w.opts.Wait.Once {
		opts.Timeout = goneLimit
	}
	timer := time.AfterFunc(kube.Patience, n.aside.fire) // A later stage may have to release it.
	defer timer.Stop()
	_, _ = wait.Until(w.writing, w.conn.Config(), []wait.Target{wait.Object(n.resource.GroupVersionKind(), col.Namespace, n.id.name)}, opts)
	return true
}

// heldByOldObject recognises refusals that the deletion will cure.
func heldByOldObject(err error) bool {
	message := kube.Status(err).Message
	return strings.Contains(message, "already allocated") || strings.Contains(message, "exceeded quota")
}
