package observer

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object/crd"
)

// discoveryResult returns the Result for an established CRD. It is not Available
// until discovery lists it, which happens later: clients cannot use the kind before that.
func discoveryResult(from reader, obj *unstructured.Unstructured) Result {
	definition := crd.Read(obj)
	r := Result{Verdict: health.Verdict{
		State: health.Available, DecidedBy: health.BuiltIn, Reason: health.Reason(apis.Served), Message: "served as " + strings.Join(definition.Served, ", "),
	}}
	if len(definition.Served) == 0 {
		r.Reason, r.Message, r.Warnings = health.Established, "established", []string{"it serves no version"}
	}
	for _, version := range definition.Served {
		switch answer := from.discover(KindOf(definition.WithVersion(version))); {
		case answer.State == apis.Present:
		case answer.Asked.IsZero():
			r = pendingResult()
		case answer.Err != nil:
			r = ErrorResult(answer.Err, answer.Hopeless)
		case r.State == health.Available:
			r.State, r.Reason, r.Message = health.NotYet, NotDiscovered, fmt.Sprintf("established, but discovery does not list %s yet", version)
		}
	}
	return r
}
