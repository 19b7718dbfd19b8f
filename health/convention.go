package health

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A mood is what one part of a status says. A greater one outranks a lesser.
type mood int

const (
	silent mood = iota
	positive
	waiting
	failing
	pausing
)

// A signal is one part of a status that has a mood.
type signal struct {
	mood    mood
	reason  Reason
	message string
	// overall means that it speaks for the whole object, not for a part.
	overall bool
	// health means that it comes from a field of that name, which a Ready condition may not cover.
	health bool
	// terminal marks a failure that the controller has given up on.
	terminal bool
	since    time.Time
	// current and stale are both false if it does not say which generation it is about.
	current, stale bool
}

// holdingBack is what a member's signal means for the whole: never its success, and never its failure.
func (s signal) holdingBack() signal {
	s.mood, s.overall, s.terminal = when(s.mood == waiting || s.mood == failing, waiting), false, false
	return s
}

// A subject is a custom object that the conventions read.
type subject struct {
	*unstructured.Unstructured
	kind   phrase
	status map[string]any
	// runsOnce means that it is meant to finish.
	runsOnce bool
}

func subjectOf(obj *unstructured.Unstructured) subject {
	s := subject{Unstructured: obj, kind: split(obj.GetKind())}
	switch status := obj.Object["status"].(type) {
	case map[string]any:
		s.status = status
	case string:
		s.status = map[string]any{"status": status}
	}
	s.runsOnce = runsOnce(s.kind)
	for _, key := range []string{"completionTime", "terminationTime", "finishedAt", "endTime"} {
		// A place that is kept for the time of its end says the same as such a name.
		if value, kept := s.status[key]; kept && value == nil {
			s.runsOnce = true
		}
	}
	return s
}

// byConvention judges a kind that has no rule, from the words that controllers commonly use.
func byConvention(obj *unstructured.Unstructured, env Env) Verdict {
	if how := pausedBy(obj); how != "" {
		return verdict(Suspended, Paused, "%s", how)
	}
	if blank(obj.Object["status"]) {
		if env.NoStatusSubresource {
			return exists()
		}
		return noStatus()
	}
	if lagging(obj) {
		return unfinished(obj)
	}

	subject := subjectOf(obj)
	switch s := subject.deciding(); s.mood {
	case pausing:
		return verdict(Suspended, Paused, "%s", s.message)
	case failing:
		return lasting(verdict(Failed, s.reason, "%s", s.message), obj, s, env)
	case waiting:
		return notYet(s.reason, "%s", s.message)
	case positive:
		v := available(s.reason, "%s", s.message)
		v.Warnings = subject.caveats()
		return v
	default:
		return verdict(Untrackable, NoSignal, "its status has no signal that upyet understands").
			warn("it exists, but upyet cannot tell whether it works; give its kind a rule with --rules")
	}
}

// pausedBy names the field or the annotation with which someone has paused an object.
func pausedBy(obj *unstructured.Unstructured) string {
	for _, key := range []string{"suspend", "suspended", "pause", "paused"} {
		if value, _ := truth(field(obj.Object, "spec", key)); value {
			return "spec." + key + " is true"
		}
	}
	annotations := obj.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		name := slices.DeleteFunc(split(path.Base(key)), func(word string) bool { return strings.HasPrefix(word, "reconcil") })
		if len(name) == 1 && name.has("pause", "paused", "suspend", "suspended", "hibernation") &&
			slices.Contains([]string{"", "true", "on"}, strings.ToLower(annotations[key])) {
			return "it has the annotation " + key
		}
	}
	return ""
}

// unfinished is the verdict on a stale status. Some controllers advance
// observedGeneration only on success, and meanwhile say in a current condition what is wrong.
func unfinished(obj *unstructured.Unstructured) Verdict {
	if s := subjectOf(obj).deciding(); s.current && s.mood >= waiting {
		return notYet(StaleStatus, "its controller has not finished generation %d: %s", obj.GetGeneration(), s.message)
	}
	return stale(obj.GetGeneration())
}

func noStatus() Verdict {
	return notYet(NoStatus, "no controller has reported a status; if none will, leave it out with --skip or give it a rule with --rules")
}

// deciding is the least favourable signal, whatever order they come in.
func (s subject) deciding() signal {
	signals, declared := s.conditionSignals()
	signals = append(signals, s.fieldSignals(declared)...)
	signals = append(signals, s.countSignal())
	signals = slices.DeleteFunc(signals, func(s signal) bool { return s.mood == silent })
	if len(signals) == 0 {
		return signal{}
	}
	return slices.MaxFunc(s.withoutStale(signals), func(a, b signal) int {
		return cmp.Or(cmp.Compare(a.mood, b.mood), prefer(a.terminal, b.terminal), prefer(a.overall, b.overall),
			// Of equal failures the longer says more, and of equal successes the shorter is the plainer.
			prefer(a.mood != positive, a.mood == positive)*cmp.Compare(len(a.message), len(b.message)),
			strings.Compare(b.message, a.message), strings.Compare(string(b.reason), string(a.reason)), b.since.Compare(a.since))
	})
}

// withoutStale lets only what is known to be current speak beside a stale
// condition. One about a part may have been written once and for all, so it is
// ignored if the whole is current.
func (s subject) withoutStale(signals []signal) []signal {
	isStale := func(s signal) bool { return s.stale }
	if !slices.ContainsFunc(signals, isStale) {
		return signals
	}
	if slices.ContainsFunc(signals, func(s signal) bool { return s.overall && s.current }) &&
		!slices.ContainsFunc(signals, func(s signal) bool { return s.overall && s.stale }) {
		return slices.DeleteFunc(signals, isStale)
	}
	v := stale(s.GetGeneration())
	signals = slices.DeleteFunc(signals, func(s signal) bool { return !s.current || s.mood <= waiting })
	return append(signals, signal{mood: waiting, reason: v.Reason, message: v.Message})
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// blank reports a value that holds nothing but empty values.
func blank(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, inner := range v {
			if !blank(inner) {
				return false
			}
		}
		return true
	case []any:
		return len(v) == 0
	}
	return value == nil || value == ""
}

// truth reads a boolean, which some controllers write as text.
func truth(value any) (is, ok bool) {
	switch v := value.(type) {
	case bool:
		return v, true
	case string:
		is = strings.EqualFold(v, "true")
		return is, is || strings.EqualFold(v, "false")
	}
	return false, false
}
