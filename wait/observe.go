package wait

import (
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/route"
)

// observe gives the verdict on one object, from what the mirror holds.
func (w *waiter) observe(e *entry) outcome {
	resource, o, ok := w.resourceOf(e)
	if !ok {
		return o
	}
	if resource.Namespaced && e.base.Namespace == "" {
		return unreadable(apierrors.NewBadRequest("a "+resource.Kind+" has a namespace, and none was given"), true)
	}
	query := watchcache.Query{Collection: w.collection(resource, e.base.Namespace), Name: e.base.Name}
	if e.parent != nil {
		query.Within, query.Selector = e.parent.query, e.parent.selection.selector
	}
	answer := w.mirror.Read(e, query, w.peers[e.peerKey()])

	var obj *unstructured.Unstructured
	switch {
	case answer.Err != nil:
		return w.failedRead(e, answer)
	case e.written != nil && predates(answer, e):
		obj = e.written
	case answer.RequestedAt.IsZero():
		return notAsked()
	case len(answer.Objects) > 0:
		obj, e.written = answer.Objects[0], nil
	}

	if p := e.post; p != nil {
		if p.object = obj; p.unjudged {
			return presence(obj)
		}
	}
	if w.opts.Deleted {
		return deletion(e, obj)
	}
	if obj == nil {
		return w.vanished(e, query.Collection, answer.Deleted)
	}
	e.last, e.replay = obj, notReplayed
	changes, stands := w.checkWrite(e, query, obj)
	if !stands {
		return changes
	}
	o = w.judge(e, obj, resource)
	o.Warnings = slices.Concat(o.Warnings, changes.Warnings)
	return o
}

// resourceOf finds where the entry's kind is served, or else the outcome that stands for the entry.
func (w *waiter) resourceOf(e *entry) (apis.Resource, outcome, bool) {
	if w.skips(e, e.resource) {
		return apis.Resource{}, skipped(), false
	}
	if e.resource.Kind != "" {
		return e.resource, outcome{}, true
	}
	answer := w.mirror.Kind(e, e.kind)
	if answer.Reason == apis.VersionNotServed {
		e.kind.Versions = nil // The objects are the same in every version.
		answer = w.mirror.Kind(e, e.kind)
	}
	v := answer.Verdict()
	switch {
	case answer.Asked.IsZero():
		return apis.Resource{}, notAsked(), false
	case answer.State == apis.Absent:
		if w.opts.Deleted {
			v.Warnings = []string{"a misspelled type would look deleted too"}
		}
		return apis.Resource{}, outcome{Verdict: v}, false
	case answer.State == apis.Unknown:
		return apis.Resource{}, outcome{Verdict: v, hopeless: answer.Hopeless}, false
	}
	r := answer.Resource
	e.base.APIVersion, e.base.Kind = r.GroupVersionKind().ToAPIVersionAndKind()
	if !r.Namespaced {
		e.base.Namespace = ""
	}
	if w.skips(e, r) {
		return apis.Resource{}, skipped(), false
	}
	return r, outcome{}, true
}

func (w *waiter) collection(r apis.Resource, namespace string) kube.Collection {
	return kube.Collection{
		Resource: r.GroupVersionResource(), Kind: r.Kind, Namespace: namespace,
		MetadataOnly: w.opts.Deleted || w.opts.Rules.Method(r.GroupVersionKind().GroupKind()).Data,
	}
}

// failedRead is Unknown even for a 404: a starting server gives those, so
// only discovery may say that a kind has gone.
func (w *waiter) failedRead(e *entry, answer watchcache.Answer) outcome {
	if apierrors.IsNotFound(answer.Err) {
		e.resource = apis.Resource{}
		w.mirror.Kind(e, e.kind)
		w.tracker.Recheck(e.kind, answer.RequestedAt)
	}
	return unreadable(answer.Err, answer.Permanent)
}

func unreadable(err error, hopeless bool) outcome {
	return outcome{hopeless: hopeless, Verdict: health.Verdict{Reason: health.Reason(kube.Classify(err)), Message: kube.Describe(err)}}
}

// predates reports whether the answer may be older than the entry's write.
func predates(answer watchcache.Answer, e *entry) bool {
	if answer.RequestedAt.After(e.writtenAt) {
		return false
	}
	order, err := resourceversion.CompareResourceVersion(answer.Version, e.written.GetResourceVersion())
	return err != nil || order < 0
}

func (w *waiter) judge(e *entry, obj *unstructured.Unstructured, r apis.Resource) outcome {
	if w.opts.follows(obj) {
		return w.follow(e, obj)
	}
	around := &related{w: w, e: e}
	env := w.env()
	env.Related, env.NoStatusSubresource = around, !r.HasStatus
	if !w.plan.singleLook {
		env.History = &e.history
	}
	v := spareOverdue(e, w.judgeSettled(e, obj, env), env.Now)
	switch {
	case around.heartbeat.Err != nil:
		return unreadableLink("its agent's Lease", around.heartbeat)
	case around.pods.Err != nil && (v.State == health.Available || v.Reason == health.Settling):
		return unreadableLink("its pods", around.pods)
	case v.Reason == health.PodsNotRead:
		return notAsked()
	}
	if kind := e.base.Kind; w.prober != nil && route.Covers(e.base.GroupKind()) && (kind == "Ingress" || kind == "HTTPRoute") {
		v.Warnings = append(v.Warnings, "not probed, as a rule of yours judges its kind")
	}
	if v.State == health.Available && v.DecidedBy == health.BuiltIn && crd.Is(e.base.GroupKind()) {
		o := w.discovered(e, obj)
		o.Warnings = append(o.Warnings, v.Warnings...)
		return o
	}
	return outcome{Verdict: v, hopeless: v.State == health.Unknown && (v.Recheck.IsZero() || w.opts.Once)}
}

func (w *waiter) env() health.Env {
	now := time.Now()
	return health.Env{Now: now, ServerNow: w.conn.ServerTime(now), Grace: w.opts.Grace, Settle: w.opts.Settle, Rules: w.opts.Rules}
}

// unreadableLink is Unknown, for want of something that the verdict rests on.
func unreadableLink(what string, failed watchcache.Answer) outcome {
	o := unreadable(failed.Err, failed.Permanent)
	o.Message = "read " + what + ": " + o.Message
	return o
}

func missing(reason health.Reason, message string) outcome {
	return outcome{Verdict: health.Verdict{State: health.Missing, Reason: reason, Message: message}}
}

func deletion(e *entry, obj *unstructured.Unstructured) outcome {
	switch {
	case obj == nil:
		return missing(NotFound, "does not exist")
	case e.last != nil && e.last.GetUID() != obj.GetUID() && e.parent == nil:
		return missing(Replaced, "was deleted, and a new object has its name")
	}
	e.last = obj
	if obj.GetDeletionTimestamp() != nil {
		return outcome{Verdict: health.Judge(obj, health.Env{})}
	}
	return outcome{Verdict: health.Verdict{State: health.NotYet, Reason: StillExists, Message: "still exists"}}
}

// related answers health from the mirror, which then watches just what was asked for.
type related struct {
	w *waiter
	e *entry
	// heartbeat is a failed read of a Work's Lease, without which its status may be a dead agent's.
	// A 403 does not count: it would leave that user with no verdict at all, so health only warns.
	heartbeat watchcache.Answer
	// pods is likewise a failed read of a workload's pods. Nor does a 404 count, from a control plane that has none.
	pods watchcache.Answer
}

func (r *related) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	query := watchcache.Query{
		Collection: kube.Collection{Resource: guess(q.Kind).GroupVersionResource(), Kind: q.Kind.Kind, Namespace: q.Namespace},
		Name:       q.Name, Owner: q.Owner, Selector: kube.Labels(q.Selector),
	}
	switch answer := r.w.mirror.Read(r.e, query, 0); {
	case answer.Err != nil:
		switch {
		case apierrors.IsForbidden(answer.Err):
		case q.Kind.Kind == "Lease":
			r.heartbeat = answer
		case q.Kind.Kind == "Pod" && !apierrors.IsNotFound(answer.Err):
			r.pods = answer
		}
		return nil, errors.New(kube.Describe(answer.Err))
	case answer.RequestedAt.IsZero():
		return nil, health.ErrPending
	default:
		return answer.Objects, nil
	}
}
