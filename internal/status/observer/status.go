package observer

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// Reasons that come from observing an object, not from judging it.
const (
	NotFound      health.Reason = "NotFound"
	NoMatch       health.Reason = "NoMatch"
	NotAsked      health.Reason = "NotAsked"
	NotDiscovered health.Reason = "NotDiscovered"
	ResultLost    health.Reason = "ResultLost"
	StillExists   health.Reason = "StillExists"
	Replaced      health.Reason = "Replaced"
	Superseded    health.Reason = "Superseded"
	Outdated      health.Reason = "Outdated"
	Skipped       health.Reason = "Skipped"
	Probing       health.Reason = "Probing"
	ProbePassed   health.Reason = "ProbePassed"
	ProbeFailed   health.Reason = "ProbeFailed"
	NotProbed     health.Reason = "NotProbed"
)

// ID identifies a Status. That of an Object has only a Key.
type ID struct {
	// Key is the one that was passed to Set.
	Key int
	// Kind is an index into a Selection's Kinds.
	Kind int
	// Namespace and Name are those of a Selection's member.
	Namespace, Name string
}

// Compare orders IDs by key, then by kind, then by namespace and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Key, other.Key), cmp.Compare(id.Kind, other.Kind),
		strings.Compare(id.Namespace, other.Namespace), strings.Compare(id.Name, other.Name))
}

// Identity names an object, as far as discovery has answered. Name is empty for a Selection that is empty or cannot be read.
type Identity struct{ APIVersion, Kind, Namespace, Name string }

// GroupKind returns the kind without its version.
func (i Identity) GroupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(i.APIVersion, i.Kind).GroupKind()
}

// Status is what is known about one object. What it points to must not be changed.
type Status struct {
	ID ID
	Identity
	// Result has no Recheck: the Observer does that itself.
	Result
	// Diagnosis, if set, is the Verdict with the causes and warnings that a diagnosis has added.
	Diagnosis *health.Verdict
	// Settled means that the Observer has waited for the settle time of the object's pods.
	Settled bool
	// Object is nil if the object does not exist or cannot be read. Last is its newest state that was seen.
	Object, Last *unstructured.Unstructured
}

// Explained returns the Diagnosis if that has found a further cause, and otherwise the Verdict.
func (s Status) Explained() health.Verdict {
	if s.Diagnosis != nil && len(s.Diagnosis.Causes) > len(s.Causes) {
		return *s.Diagnosis
	}
	return s.Verdict
}

// Result is a verdict, and how far it can be relied on.
type Result struct {
	health.Verdict
	// Pending marks an Unknown whose first request has not been answered yet.
	Pending bool
	// Permanent marks an Unknown that retrying cannot help.
	Permanent bool
	// Skipped means that Options.Skip has left the object out.
	Skipped bool
}

// MissingResult returns a Result with the state Missing.
func MissingResult(reason health.Reason, message string) Result {
	return Result{Verdict: health.Verdict{State: health.Missing, Reason: reason, Message: message}}
}

// NotFoundResult returns the Result for an object that does not exist.
func NotFoundResult() Result { return MissingResult(NotFound, "does not exist") }

// SkippedResult returns the Result for an object that is left out.
func SkippedResult() Result {
	return Result{Skipped: true, Verdict: health.Verdict{State: health.Untrackable, Reason: Skipped, Message: "left out of the wait"}}
}

// ErrorResult returns the Unknown for a failed request.
func ErrorResult(err error, permanent bool) Result {
	return Result{Permanent: permanent, Verdict: health.Verdict{Reason: health.Reason(kube.Classify(err)), Message: kube.Describe(err)}}
}

// relatedErrorResult returns the Unknown for a failed read of something that the verdict depends on.
func relatedErrorResult(what string, failed watchcache.Answer) Result {
	r := ErrorResult(failed.Err, failed.Permanent)
	r.Message = "read " + what + ": " + r.Message
	return r
}

func pendingResult() Result {
	return Result{Pending: true, Verdict: health.Verdict{Reason: NotAsked, Message: "the API server has not answered yet"}}
}
