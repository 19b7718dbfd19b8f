package health

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A condition is read leniently, for kinds that have no Go type here. One
// that is not listed is the zero value: neither true nor false.
type condition struct {
	conditionType, status string
	reason, message       string
	// knativeSeverity is the severity field of Knative's conditions.
	knativeSeverity string
	since           time.Time
	// current and stale are both false if it names no generation.
	current, stale bool
}

func (c condition) listed() bool  { return c.conditionType != "" }
func (c condition) isTrue() bool  { return strings.EqualFold(c.status, "true") }
func (c condition) isFalse() bool { return strings.EqualFold(c.status, "false") }

// String returns text such as "Ready is False: waiting for the issuer".
func (c condition) String() string {
	return detail(c.conditionType+" is "+cmp.Or(c.status, "empty"), cmp.Or(c.message, c.reason))
}

func conditionOf(obj *unstructured.Unstructured, conditionType string) condition {
	list, _ := field(obj.Object, "status", "conditions").([]any)
	return conditionIn(obj, list, conditionType)
}

// conditionIn returns the condition of a type, and the least favourable one if the type is listed twice.
func conditionIn(obj *unstructured.Unstructured, list []any, conditionType string) condition {
	rank := func(c condition) int {
		return 4*compareBools(c.stale, false) + 2*compareBools(c.isFalse(), false) + compareBools(!c.isTrue(), false)
	}
	var found condition
	for _, c := range conditionsIn(obj, list) {
		if c.conditionType == conditionType && (!found.listed() || cmp.Or(rank(c)-rank(found), strings.Compare(c.reason+c.String(), found.reason+found.String())) > 0) {
			found = c
		}
	}
	return found
}

// conditionsIn reads a list of conditions, or a map of them by type.
func conditionsIn(obj *unstructured.Unstructured, value any) (all []condition) {
	read := func(conditionType string, item any) {
		fields, isObject := item.(map[string]any)
		text := func(key string) string {
			s, _ := fields[key].(string)
			return s
		}
		c := condition{conditionType: cmp.Or(text("type"), conditionType), reason: text("reason"), message: text("message"), knativeSeverity: text("severity")}
		if status := fields["status"]; status != nil {
			c.status = fmt.Sprint(status)
		}
		c.since, _ = time.Parse(time.RFC3339, cmp.Or(text("lastTransitionTime"), text("lastUpdateTime"), text("timestamp")))
		if observed, ok := integer(fields["observedGeneration"]); ok {
			c.stale = generationBehind(obj, observed)
			c.current = !c.stale
		}
		if isObject && c.listed() {
			all = append(all, c)
		}
	}
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			read("", item)
		}
	case map[string]any:
		for conditionType, item := range v {
			read(conditionType, item)
		}
	}
	return all
}

// byCondition judges an object by one condition alone.
func byCondition(obj *unstructured.Unstructured, conditionType string) Verdict {
	switch c := conditionOf(obj, conditionType); {
	case !c.listed():
		return notYet(NoStatus, "no %s condition has been reported yet", conditionType)
	case c.stale:
		return stale(obj.GetGeneration())
	case c.isTrue():
		return available(Ready, "%s is True", conditionType)
	default:
		return notYet(Reason(c.reason).Or(NotReady), "%s", c)
	}
}

// findCondition returns the matching condition, or the zero value. Of two that match, it returns one
// that is not True, and the same one whatever their order.
func findCondition[T any](conditions []T, test func(T) (matches, isTrue bool)) (found T) {
	var have, haveTrue bool
	for _, c := range conditions {
		if matches, isTrue := test(c); matches && (!have || cmp.Or(compareBools(haveTrue, isTrue), strings.Compare(fmt.Sprint(c), fmt.Sprint(found))) > 0) {
			found, have, haveTrue = c, true, isTrue
		}
	}
	return found
}
