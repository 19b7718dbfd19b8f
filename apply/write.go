package apply

import (
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// A write is the tries for one object.
type write struct {
	*run
	n *node
	// survey is dropped after the first try, when it may be out of date.
	survey survey
	body   *unstructured.Unstructured

	// before is the object as it was when first read; nil if there was none, or if it is unread.
	before *unstructured.Unstructured
	read   bool
	// uncertain means that a failed request may have changed the cluster all the same.
	uncertain bool
	recreated bool
	warnings  []string
}

// write tries until the object is written or rejected, or there is no point in going on.
func (r *run) write(n *node, s survey) {
	w := &write{run: r, n: n, survey: s, body: n.body(n.namespace())}
	var backoff kube.Backoff
	var streak kube.FailureTimer
	var last setback
	for {
		written, err := w.try()
		if errors.Is(err, errNoTurn) {
			return
		}
		if err == nil {
			w.succeed(written)
			return
		}
		if r.writing.Err() != nil && last.Reason != "" && kube.Status(err).Code == 0 {
			// The end of the run cut this try short, and the one before says more.
			w.report(last.Verdict, false)
			return
		}

		next := w.classify(err)
		if next.Reason != last.Reason {
			streak = kube.FailureTimer{}
		}
		last = next
		if !w.recover(last, streak.Expired(true)) {
			return
		}
		patience := r.waiting
		if w.recreated {
			patience = r.writing // A failure elsewhere must not leave the object deleted.
		}
		if !kube.Sleep(patience, backoff.Next(err), nil) {
			return
		}
	}
}

// recover acts on a setback, and reports whether to try again.
func (w *write) recover(s setback, lasting bool) bool {
	switch {
	case w.opts.DryRun && w.onlyInInput(s):
		w.notValidated(w.n, "it refers to something that exists only in the input: "+s.Message)
		return false
	case s.remedy == recreate && !w.recreated && w.n.among(w.opts.Recreate):
		return w.recreate(s)
	case s.remedy == none, s.remedy == recreate, s.remedy == retryBriefly && lasting:
		if w.recreated {
			s.Message = "--recreate deleted the old object, and then the new one was refused: " + s.Message
		}
		w.reject(w.n, w.discreet(s.Verdict))
		return false
	case w.uncertain && w.n.id.name == "":
		s.Reason, s.Message = OutcomeUnknown, "it may or may not have been created, and is not sent twice: "+s.Message
		w.report(s.Verdict, true)
		return false
	case s.remedy == retryBriefly:
		if s.State == health.Failed {
			s.State = health.Unknown // Not believed yet.
		}
		w.report(s.Verdict, false)
		return true
	}

	hopeless := lasting && (s.remedy == reauthenticate || w.opts.Wait.Once && s.State == health.Unknown)
	w.report(s.Verdict, hopeless)
	switch {
	case s.remedy == retryAside && w.opts.Wait.Once:
		return false
	case s.remedy == retryAside:
		w.n.aside.fire()
	case s.remedy == rediscover:
		return !hopeless && w.awaitKind(w.n, time.Now())
	}
	return !hopeless && (!lasting || !w.opts.Wait.Once)
}

func (w *write) report(v health.Verdict, hopeless bool) {
	action := wait.NotApplied
	if w.uncertain {
		action = ""
	}
	w.hold(w.n, w.discreet(v), action, hopeless)
}

var (
	errNoTurn      = errors.New("the run ended before the object's turn")
	errTerminating = errors.New("the object is being deleted")
)

// A readError failed before anything was sent.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

func (w *write) try() (kube.WriteResult, error) {
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-w.writing.Done():
	}
	if w.writing.Err() != nil {
		return kube.WriteResult{}, errNoTurn
	}
	opts := kube.WriteOptions{DryRun: w.opts.DryRun, Force: w.opts.ForceConflicts}
	if w.n.id.name == "" {
		return w.outcome(w.conn.Create(w.writing, w.collection(w.n), w.body, opts))
	}

	live, err := w.lookUp(w.n, w.survey)
	w.survey = nil
	switch {
	case apierrors.IsForbidden(err), apierrors.IsMethodNotSupported(err):
		// The write may still be allowed.
	case err != nil:
		return kube.WriteResult{}, readError{err}
	case live != nil && live.GetDeletionTimestamp() != nil:
		return kube.WriteResult{}, errTerminating
	case !w.read:
		w.before, w.read = live, true
	}
	if err := w.takeOver(live); err != nil {
		return kube.WriteResult{}, err
	}
	written, err := w.outcome(w.conn.Apply(w.writing, w.collection(w.n), w.body, opts))
	if retry, force := w.resolveConflicts(err, live); retry {
		opts.Force = force
		written, err = w.outcome(w.conn.Apply(w.writing, w.collection(w.n), w.body, opts))
	}
	return written, err
}

// outcome notes a failure that may have been a success.
func (w *write) outcome(written kube.WriteResult, err error) (kube.WriteResult, error) {
	if err != nil && !w.opts.DryRun && !kube.NotProcessed(err) && !webhookDown(err) {
		w.uncertain = true
	}
	return written, err
}

func (w *write) succeed(written kube.WriteResult) {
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
		item.Warnings = append(item.Warnings, ssa.Discreet(w.body, warning))
	}
	step := wait.Step{Index: n.index, Resource: n.resource}
	if w.opts.DryRun {
		item.State, item.Reason, item.Message = health.Untrackable, DryRun, "accepted in a dry run"
		w.imagine(n)
	} else {
		item.Name, step.Written = written.Object.GetName(), written.Object
		step.NewGeneration = n.action == wait.Configured && (!w.read || written.Object.GetGeneration() > w.before.GetGeneration())
		if n.action == wait.Unchanged && finishedJob(written.Object) {
			item.Warnings = append(item.Warnings, "it is unchanged and has finished, so it was not run again; delete it first to run it again")
		}
	}
	step.Item, n.writtenAt = item, time.Now()
	w.mu.Lock()
	w.sent[identityOf(item)] = n
	w.mu.Unlock()
	n.written.fire()
	w.steps <- step
}

func finishedJob(obj *unstructured.Unstructured) bool {
	if obj.GroupVersionKind().GroupKind().String() != "Job.batch" {
		return false
	}
	state := health.Judge(obj, health.Env{}).State
	return state == health.Available || state == health.Failed
}

// flagName is the object as --recreate takes it.
func (n *node) flagName() string {
	return fmt.Sprintf("%s/%s", strings.ToLower(n.id.kind.Kind), n.id.name)
}
