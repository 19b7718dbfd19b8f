package wait

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object/crd"
)

// discovered holds an established CRD back until discovery lists it, which
// happens later. Clients cannot use the kind before that.
func (w *waiter) discovered(e *entry, obj *unstructured.Unstructured) outcome {
	definition := crd.Read(obj)
	o := outcome{Verdict: health.Verdict{
		State: health.Available, DecidedBy: health.BuiltIn, Reason: health.Reason(apis.Served), Message: "served as " + strings.Join(definition.Served, ", "),
	}}
	if len(definition.Served) == 0 {
		o.Reason, o.Message, o.Warnings = health.Established, "established", []string{"it serves no version"}
	}
	for _, version := range definition.Served {
		switch answer := w.mirror.Kind(e, kindOf(definition.WithVersion(version))); {
		case answer.State == apis.Present:
		case answer.Asked.IsZero():
			o = notAsked()
		case answer.Err != nil:
			o = unreadable(answer.Err, answer.Hopeless)
		case o.State == health.Available:
			o.State, o.Reason, o.Message = health.NotYet, NotDiscovered, fmt.Sprintf("established, but discovery does not list %s yet", version)
		}
	}
	return o
}
