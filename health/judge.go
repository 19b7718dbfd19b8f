package health

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Judge gives the verdict on an object, which it does not change.
func Judge(obj *unstructured.Unstructured, env Env) Verdict {
	if obj == nil {
		return verdict(Unknown, MalformedObject, "there is no object to judge")
	}
	env.Grace = max(cmp.Or(env.Grace, DefaultGrace), 0)
	env.History.begin(obj.GetUID())
	v := judge(obj, env)
	if v.State == Available {
		env.History.allUp(env)
	}
	return v
}

func judge(obj *unstructured.Unstructured, env Env) Verdict {
	kind := obj.GroupVersionKind().GroupKind()
	if deleted := field(obj.Object, "metadata", "deletionTimestamp"); deleted != nil && !expiredJob(obj) {
		if finalizers := obj.GetFinalizers(); len(finalizers) > 0 {
			return verdict(Terminating, Deleting, "being deleted, and held by the finalizer %s", strings.Join(finalizers, ", "))
		}
		return verdict(Terminating, Deleting, "being deleted")
	}
	if IsData(kind) {
		return exists()
	}
	if observed, ok := generation(field(obj.Object, "status", "observedGeneration")); ok && behind(obj, observed) {
		return stale(obj.GetGeneration())
	}
	if rule := builtIn(kind); rule != nil {
		return rule(obj, env)
	}
	return custom(obj, env)
}

type rule func(*unstructured.Unstructured, Env) Verdict

// typed lets a rule be written against the kind's Go type.
func typed[T any](judge func(*T, Env) Verdict) rule {
	return func(obj *unstructured.Unstructured, env Env) Verdict {
		t, err := as[T](obj)
		if err != nil {
			return verdict(Unknown, MalformedObject, "not a valid %s: %v", obj.GetKind(), err)
		}
		return judge(t, env)
	}
}

func as[T any](obj *unstructured.Unstructured) (*T, error) {
	t := new(T)
	return t, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, t)
}

func field(object map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	return value
}

// generation reads an observedGeneration. Some controllers write it as a
// string; one that is no number is a hash, and says nothing.
func generation(value any) (int64, bool) {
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

func behind(obj *unstructured.Unstructured, observed int64) bool {
	current, _ := generation(field(obj.Object, "metadata", "generation"))
	return observed < current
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
	return Verdict{State: state, Reason: reason, Message: oneLine(fmt.Sprintf(format, args...))}
}

func (v Verdict) warn(format string, args ...any) Verdict {
	v.Warnings = append(v.Warnings, oneLine(fmt.Sprintf(format, args...)))
	return v
}

// maxMessage keeps a controller that puts a whole log in its status from filling a report.
const maxMessage = 1000

func oneLine(s string) string {
	s = strings.Join(strings.Fields(s), " ")
	if len(s) > maxMessage {
		s = strings.ToValidUTF8(s[:maxMessage], "") + "…"
	}
	return s
}

var camelCase = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,63}$`)

// reasonOr passes a cluster's own reason on, if it has the form of one.
func reasonOr(theirs string, ours Reason) Reason {
	if camelCase.MatchString(theirs) {
		return Reason(theirs)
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
