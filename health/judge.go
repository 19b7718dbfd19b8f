package health

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Judge returns the verdict on an object, which it does not change. For a Service, an Ingress, a
// Gateway or a route it checks only the object's own status; package route follows those to their
// backends. An object that does not name its kind is Unknown.
func Judge(obj *unstructured.Unstructured, env Env) Verdict {
	if obj == nil {
		return verdict(Unknown, MalformedObject, "there is no object to judge")
	}
	if lacksKind(obj) {
		return verdict(Unknown, MalformedObject, "its apiVersion or kind is empty, as a typed client returns them; set both, or use package operand")
	}
	env.Grace = max(cmp.Or(env.Grace, DefaultGrace), 0)
	return judgeWith(obj, env)
}

// lacksKind reports whether an object's group and kind are in doubt. Those of the core group need no apiVersion.
func lacksKind(obj *unstructured.Unstructured) bool {
	if obj.GetAPIVersion() != "" {
		return obj.GetKind() == ""
	}
	var none *Rules
	return obj.GetKind() == "" || none.Method(obj.GroupVersionKind().GroupKind()).DecidedBy != BuiltIn
}

// judgeWith is Judge for an Env whose Grace is the period itself.
func judgeWith(obj *unstructured.Unstructured, env Env) Verdict {
	env.History.begin(obj.GetUID())
	m := env.Rules.Method(obj.GroupVersionKind().GroupKind())
	v := judge(obj, m, env)
	v.DecidedBy = cmp.Or(v.DecidedBy, m.DecidedBy)
	env.History.end()
	return v
}

func judge(obj *unstructured.Unstructured, m Method, env Env) Verdict {
	if deleted := field(obj.Object, "metadata", "deletionTimestamp"); deleted != nil && !expiredJob(obj) {
		if finalizers := obj.GetFinalizers(); len(finalizers) > 0 {
			return verdict(Terminating, Deleting, "being deleted, and held by the finalizer %s", strings.Join(finalizers, ", "))
		}
		return verdict(Terminating, Deleting, "being deleted")
	}
	if m.DecidedBy == BuiltIn && !m.Data && m.Kind != disruptionBudgetKind && statusIsStale(obj) {
		return stale(obj.GetGeneration())
	}
	v := m.judge(obj, env)
	if m.Rule != nil && m.Rule.Owned && v.State != Unknown {
		return withOwned(v, false, obj, env)
	}
	return v
}

type judgeFunc func(*unstructured.Unstructured, Env) Verdict

// typed lets a rule be written against the kind's Go type.
func typed[T any](judge func(*T, Env) Verdict) judgeFunc {
	return func(obj *unstructured.Unstructured, env Env) Verdict {
		t, err := decode[T](obj, env)
		if err != nil {
			return malformed(obj, err)
		}
		return judge(t, env)
	}
}

func malformed(obj *unstructured.Unstructured, err error) Verdict {
	return verdict(Unknown, MalformedObject, "not a valid %s: %v", obj.GetKind(), err)
}

func field(object map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	return value
}

// integer reads a count or an observedGeneration. Some controllers write one as
// a string; a generation that is no number is a hash, and says nothing.
func integer(value any) (int64, bool) {
	switch v := value.(type) {
	case int64:
		return v, true
	case int:
		return int64(v), true
	case float64:
		return int64(v), true
	case string:
		n, err := strconv.ParseInt(v, 10, 64)
		return n, err == nil
	}
	return 0, false
}

func generationBehind(obj *unstructured.Unstructured, observed int64) bool {
	current, _ := integer(field(obj.Object, "metadata", "generation"))
	return observed < current
}

// statusIsStale reports whether the status is about an earlier generation.
func statusIsStale(obj *unstructured.Unstructured) bool {
	observed, ok := integer(field(obj.Object, "status", "observedGeneration"))
	return ok && generationBehind(obj, observed)
}

func stale(generation int64) Verdict {
	return notYet(StaleStatus, "its controller has not seen generation %d yet", generation)
}

func exists() Verdict { return available(Exists, "exists") }

func available(reason Reason, format string, args ...any) Verdict {
	return verdict(Available, reason, format, args...)
}

func notYet(reason Reason, format string, args ...any) Verdict {
	return verdict(NotYet, reason, format, args...)
}

func verdict(state State, reason Reason, format string, args ...any) Verdict {
	return Verdict{State: state, Reason: reason, Message: OneLine(fmt.Sprintf(format, args...))}
}

func (v Verdict) warn(format string, args ...any) Verdict {
	v.Warnings = append(v.Warnings, OneLine(fmt.Sprintf(format, args...)))
	return v
}

// maxMessage keeps a controller that puts a whole log in its status from filling a report.
const maxMessage = 1000

// urlPassword finds the credential that controllers most often quote in an error.
var urlPassword = regexp.MustCompile(`(://[^/\s:@]*:)[^/\s]+@`)

// OneLine makes text from a cluster fit for a message: one line, of bounded length, with no password in a URL.
func OneLine(s string) string {
	s = strings.Join(strings.Fields(s), " ")
	if strings.Contains(s, "@") {
		s = urlPassword.ReplaceAllString(s, "$1***@")
	}
	if len(s) > maxMessage {
		s = strings.ToValidUTF8(s[:maxMessage], "") + "…"
	}
	return s
}

var camelCase = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,63}$`)

// Or returns r, a reason from the cluster, if it has the form of a reason, and ours otherwise.
func (r Reason) Or(ours Reason) Reason {
	if camelCase.MatchString(string(r)) {
		return r
	}
	return ours
}

// detail appends a cluster's own message, if there is one.
func detail(ours, theirs string) string {
	if theirs == "" {
		return ours
	}
	return ours + ": " + theirs
}
