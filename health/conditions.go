package health

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A condition is read leniently, for kinds that have no Go type here. One
// that is not listed is the zero value: neither true nor false.
type condition struct {
	kind, status    string
	reason, message string
	stale           bool
}

func (c condition) listed() bool  { return c.kind != "" }
func (c condition) isTrue() bool  { return strings.EqualFold(c.status, "true") }
func (c condition) isFalse() bool { return strings.EqualFold(c.status, "false") }

// String reads like "Ready is False: waiting for the issuer".
func (c condition) String() string {
	return detail(c.kind+" is "+cmp.Or(c.status, "empty"), cmp.Or(c.message, c.reason))
}

func conditionOf(obj *unstructured.Unstructured, kind string) condition {
	list, _ := field(obj.Object, "status", "conditions").([]any)
	return conditionIn(obj, list, kind)
}

// conditionIn takes the least favourable where a type is listed twice.
func conditionIn(obj *unstructured.Unstructured, list []any, kind string) condition {
	var found condition
	for _, item := range list {
		fields, _ := item.(map[string]any)
		if name, _ := fields["type"].(string); name != kind {
			continue
		}
		c := condition{kind: kind}
		if status := fields["status"]; status != nil {
			c.status = fmt.Sprint(status)
		}
		c.reason, _ = fields["reason"].(string)
		c.message, _ = fields["message"].(string)
		observed, ok := generation(fields["observedGeneration"])
		c.stale = ok && behind(obj, observed)
		if !found.listed() || c.stale || found.isTrue() && !found.stale {
			found = c
		}
	}
	return found
}

// follow makes one condition decide.
func follow(obj *unstructured.Unstructured, kind string) Verdict {
	switch c := conditionOf(obj, kind); {
	case !c.listed():
		return notYet(NoStatus, "no %s condition has been reported yet", kind)
	case c.stale:
		return stale(obj.GetGeneration())
	case c.isTrue():
		return available(Ready, "%s is True", kind)
	default:
		return notYet(reasonOr(c.reason, NotReady), "%s", c)
	}
}
