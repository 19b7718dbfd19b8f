package follow

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// Options say how objects are judged. Settle applies, and those that Skip selects are Untrackable.
type Options struct {
	wait.Options
	// UntrackableIfForbidden judges an object by itself if what it depends on may not be
	// read, and then as Untrackable at best. An Unknown would hold its placement for good.
	UntrackableIfForbidden bool
}

// Skips reports whether the object is reported as Skipped.
func (o *Objects) Skips(r apis.Resource, name string) bool {
	return slices.ContainsFunc(o.opts.Skip, func(p wait.Pattern) bool { return p.Matches(r, name) })
}

// Skipped returns the verdict on an object whose health is not to count.
func Skipped() health.Verdict {
	return health.Verdict{State: health.Untrackable, Reason: health.NotTrackable, Message: "not judged, as the agent's --skip names it"}
}

// verdictOf skips only an object's health, and not that it is missing, being deleted or unreadable.
func (o *Objects) verdictOf(w *Watch, s wait.Sighting) health.Verdict {
	state := s.Item.State
	if state == health.Missing || state == health.Terminating || state == health.Unknown && s.Object == nil || !o.Skips(w.subject.Resource, w.subject.Name) {
		return s.Item.Verdict
	}
	return Skipped()
}

// A forbiddenRead keeps an object from being judged in full.
type forbiddenRead struct {
	// permanentAt is when it can no longer be the refusal of a server that is starting.
	permanentAt time.Time
	// verdict is on the object by itself.
	verdict health.Verdict
}

// forbiddenReadOf returns nil unless a forbiddenRead is why the verdict is Unknown.
func (o *Objects) forbiddenReadOf(w *Watch, v health.Verdict, obj *unstructured.Unstructured) *forbiddenRead {
	if !o.opts.UntrackableIfForbidden || obj == nil || v.State != health.Unknown || v.Reason != health.Reason(kube.Forbidden) {
		return nil
	}
	f := &forbiddenRead{permanentAt: time.Now().Add(kube.StartupGrace), verdict: health.Judge(obj, health.Env{Rules: o.opts.Rules})}
	if w.forbidden != nil {
		f.permanentAt = w.forbidden.permanentAt
	} else {
		time.AfterFunc(kube.StartupGrace, func() { o.onVerdict(w.work) })
	}
	if f.verdict.State == health.Available || f.verdict.State == health.Unknown {
		f.verdict = health.Verdict{State: health.Untrackable, Reason: health.NotTrackable, Message: "only its own status is judged"}
	}
	f.verdict.Warnings = append(f.verdict.Warnings, v.Message)
	return f
}

// apply returns the View with the verdict that holds now. f may be nil.
func (f *forbiddenRead) apply(view View) View {
	if f != nil && !time.Now().Before(f.permanentAt) {
		view.Verdict = f.verdict
	}
	return view
}
