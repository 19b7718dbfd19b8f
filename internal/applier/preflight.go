package applier

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/wait"
)

// A check is what a dry run has shown about one object.
type check struct {
	state checkState
	// isNew means that the object is known not to exist, or to be on its way out.
	isNew bool
	// before is the object that was read, if any. body is what was sent, and stored is what the server made of it.
	before, body, stored *unstructured.Unstructured

	// These are about an accepted object. changesNothing also covers its managed fields, so that it needs no write.
	outcome                               outcome
	changesNothing, recreates, asRecorded bool

	// failure is the server's refusal, if there was one. why explains a deferred check, and cure is an object after whose write it is repeated.
	failure applyError
	why     string
	cure    *node
}

type checkState int

const (
	notChecked checkState = iota
	accepted
	refused
	// deferred means that the server cannot validate the object before others are written.
	deferred
	// unanswered means that the server could not be asked. The node's report says why.
	unanswered
)

// changes reports whether the run may create or change the node's object. The node may be nil.
func (n *node) changes() bool {
	return n != nil && (n.check.state != accepted || n.check.outcome.action != wait.Unchanged)
}

func (n *node) changesExisting() bool { return n.changes() && !n.check.isNew }

// preflight has the server validate the objects in dry runs, and reports whether it has refused none.
// It stops after reading if no object exists, and after those that exist if none of them changes.
func (r *run) preflight() bool {
	candidates := r.nodes.where(func(n *node) bool { return !n.rejected })
	// An object's check depends on those of its Namespace and its CRD.
	inOrder := func(do func(*node)) {
		candidates.where(func(n *node) bool { return n.Stage == plan.Definitions }).each(do)
		candidates.where(func(n *node) bool { return n.Stage != plan.Definitions }).each(do)
	}
	inOrder(r.checkExisting)
	if !r.opts.DryRun && len(r.leaving.refs) == 0 && !slices.ContainsFunc(candidates, (*node).changesExisting) {
		return true
	}
	candidates.where(func(n *node) bool { return n.check.state == notChecked && !r.skipsDryRuns() }).each(func(n *node) { n.check = r.validate(n, nil, true) })
	cures := r.newCures(candidates)
	inOrder(func(n *node) { r.settle(n, cures) })
	return !slices.ContainsFunc(candidates, func(n *node) bool { return n.check.state == refused || n.check.state == unanswered })
}

// skipsDryRuns reports whether the preflight only reads, so that a release sees whose the objects are.
func (r *run) skipsDryRuns() bool { return r.opts.NoPreflight && !r.opts.DryRun }

// checkExisting validates the node's object if it exists.
func (r *run) checkExisting(n *node) {
	namespace, crd := r.nodes.of(n.Namespace), r.nodes.of(n.CRD)
	switch {
	case n.resource.Kind == "" && crd != nil:
		n.check = check{state: deferred, isNew: crd.check.isNew, cure: crd, why: fmt.Sprintf("%s, or this version of it, exists only in the input", crd.Ref)}
	case n.resource.Kind == "" && !r.awaitKind(n, time.Time{}, true):
		n.check = r.checkUnserved(n)
	case namespace != nil && namespace.check.isNew:
		n.check = check{state: deferred, isNew: true, cure: namespace, why: fmt.Sprintf("%s exists only in the input", namespace.Ref)}
		if namespace.check.state != deferred {
			n.read = reading{at: time.Now()}
		}
	default:
		n.check = r.validate(n, nil, false)
	}
}

// checkUnserved is for an object whose kind is not known to be served. An operator may still install it, unless no CRD can have its group.
func (r *run) checkUnserved(n *node) check {
	answer := r.tracker.Latest(exactKind(n.Manifest.GroupVersionKind()))[0]
	if answer.State == apis.Absent && !strings.Contains(n.Ref.Kind.Group, ".") && !n.rejected {
		return check{state: refused, isNew: true, failure: applyError{Verdict: failed(health.Reason(answer.Reason), answer.Message+"; check its kind and apiVersion")}}
	}
	return check{state: deferred, isNew: answer.State == apis.Absent}
}

// settle decides what the refusal of a node's first dry run means, if there was one.
func (r *run) settle(n *node, cures *cures) {
	if n.check.state == refused && !cures.excuse(n, &n.check) && !n.check.failure.isFinal(false) {
		n.check = r.validate(n, cures, true)
	}
	switch crd := r.nodes.of(n.CRD); n.check.state {
	case accepted:
		if n.changes() && cures.pending[n.CRD] != nil && crd.check.before != nil && crd.check.stored != nil && differ(crd.check.before, crd.check.stored, "spec") {
			n.check.cure = crd // The new schema may be stricter.
			if r.opts.DryRun {
				n.check.outcome.warnings = append(n.check.outcome.warnings, "it was validated against the present schema, which the input changes")
			}
		}
	case refused:
		r.reject(n, n.check.failure.Verdict)
	case unanswered:
		r.abort()
	}
}

// validateDeferred validates the objects whose cure has been written by now, if this stage or a later one is still to change an existing object.
func (r *run) validateDeferred(stage plan.Stage) {
	rest := r.nodes.where(func(n *node) bool { return n.Stage >= stage })
	due := rest.where(func(n *node) bool {
		return n.check.cure != nil && n.check.cure.written.fired()
	})
	if len(due) == 0 || r.skipsDryRuns() || !slices.ContainsFunc(rest, (*node).changesExisting) {
		return
	}
	cures := r.newCures(r.nodes.where(func(n *node) bool { return !n.written.fired() }))
	due.each(func(n *node) {
		if n.resource.Kind == "" && !r.awaitKind(n, n.check.cure.writtenAt, true) {
			return
		}
		n.check = r.validate(n, cures, true)
		r.settle(n, cures)
	})
}

// noDryRunText is how an aggregated API, or a webhook with side effects, refuses any dry run.
var noDryRunText = regexp.MustCompile(`(?i)does not support dry.?run|dry.?run is not supported`)

// validate repeats a dry run until the server has answered. With no cures it takes
// the first refusal for the answer. Otherwise it retries those that may pass by themselves.
func (r *run) validate(n *node, cures *cures, evenIfNew bool) check {
	w := &writer{run: r, n: n, dryRun: true}
	c, reported := check{state: unanswered}, false
	onError := func(e applyError, persistent bool) bool {
		c = check{state: refused, isNew: w.read && w.before == nil, before: w.before, body: w.body, failure: e}
		c.failure.Message = w.redact(e.Message)
		switch {
		case e.State == health.Terminating, noDryRunText.MatchString(e.Message), e.policy == rediscover && persistent && !r.opts.DryRun:
			c.state, c.isNew, c.why = deferred, c.isNew || e.State == health.Terminating, c.failure.Message
			return false
		case e.State == health.Unknown, e.policy == retryBlocking && e.Reason != AdmissionNotReady:
		case cures == nil, cures.excuse(n, &c), e.isFinal(persistent):
			return false
		case e.State == health.NotYet && !r.opts.DryRun:
			e.Message += "; nothing is written until this is validated, unless --preflight=false"
		}
		c.state, reported = unanswered, true
		return w.handleError(e, persistent)
	}
	w.retry(onError, func() error {
		next, err := w.validateOnce(evenIfNew)
		if err == nil {
			c = next
		}
		return err
	})
	if reported && c.state != unanswered {
		r.reportQueued(n)
	}
	return c
}

func (w *writer) validateOnce(evenIfNew bool) (check, error) {
	live, err := w.readBefore()
	if err != nil {
		return check{}, err
	}
	if live == nil && w.read && !evenIfNew {
		return check{isNew: true}, nil
	}
	if w.isAsRecorded(live) {
		return check{state: accepted, before: live, stored: live, changesNothing: true, asRecorded: true, outcome: outcome{action: wait.Unchanged, warnings: jobWarnings(w.n, live)}}, nil
	}
	if w.skipsDryRuns() {
		return check{isNew: live == nil, before: live}, nil
	}
	written, err := w.send(live)
	recreates := false
	if err != nil && w.n.matches(w.opts.Recreate) {
		if cause := w.classify(err); cause.policy == recreateIfAllowed {
			recreates = true
			written, err = w.validateRecreate(cause)
		}
	}
	if err != nil {
		return check{}, err
	}
	c := check{state: accepted, isNew: written.Created && !recreates, before: live, outcome: w.outcomeOf(written), recreates: recreates}
	c.changesNothing = live != nil && !recreates && reflect.DeepEqual(live.Object, written.Object.Object)
	if c.changesNothing {
		c.stored = live // That holds the object in memory only once.
	} else {
		c.body, c.stored = w.body, written.Object
	}
	return c, nil
}

// finishDryRun reports the objects that the preflight has not refused.
func (r *run) finishDryRun() {
	for _, n := range r.nodes {
		switch c := n.check; {
		case c.state == accepted:
			r.handOver(n, c.before, c.stored, c.outcome)
		case c.failure.State == health.Terminating:
			r.reportUnwritten(n, c.failure.Verdict, wait.NotApplied, false)
		case c.state == deferred && c.why != "":
			r.reportUnwritten(n, health.Verdict{State: health.Untrackable, Reason: NotValidated, Message: "not validated: " + c.why}, wait.NotApplied, false)
		}
	}
}
