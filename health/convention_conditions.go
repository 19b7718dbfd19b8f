package health

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// conditionSignals also reports whether the controller has declared the whole object ready.
func (s subject) conditionSignals() (signals []signal, declared bool) {
	conditions := present(conditionsIn(s.Unstructured, s.status["conditions"]))
	if complaint, ok := s.bestEffort(); ok {
		conditions = slices.DeleteFunc(conditions, func(c condition) bool { return c.kind == complaint.kind })
	}
	declared = slices.ContainsFunc(conditions, func(c condition) bool { return strings.EqualFold(c.kind, "ready") && c.isTrue() })
	for _, c := range conditions {
		signals = append(signals, s.signalOf(c, declared))
	}
	// Ready sums up an object's members, but not what other controllers say of a policy.
	others := s.ancestorSignals()
	if !declared {
		others = append(others, s.nestedConditionSignals()...)
	}
	for _, nested := range others {
		// Beside the object's own conditions, those of a member can only hold it back.
		if len(conditions) > 0 {
			nested = nested.holdingBack()
		}
		signals = append(signals, nested)
	}
	return signals, declared
}

// nestedConditionSignals serves a status that has a set of conditions for each parent or member.
func (s subject) nestedConditionSignals() (signals []signal) {
	for key, value := range s.status {
		if records(split(key)) || key == "conditions" || key == "ancestors" {
			continue
		}
		for _, member := range members(value) {
			for _, c := range present(conditionsIn(s.Unstructured, member["conditions"])) {
				signals = append(signals, s.signalOf(c, false))
			}
		}
	}
	return signals
}

// present drops what a later entry has replaced, for controllers that keep their conditions as a log.
func present(conditions []condition) []condition {
	newest := map[string]condition{}
	for _, c := range conditions {
		if have, ok := newest[c.kind]; !ok || c.since.After(have.since) {
			newest[c.kind] = c
		}
	}
	if len(conditions) == 0 || slices.ContainsFunc(conditions, func(c condition) bool { return c.since.IsZero() }) {
		return conditions
	}
	// A log in which everything is True is a sequence of states, and only the last
	// holds. Until a type repeats, that can be told only of a state that comes first.
	allTrue, repeats := true, len(newest) < len(conditions)
	var last time.Time
	for _, c := range conditions {
		allTrue = allTrue && c.isTrue()
		if c.since.After(last) && split(c.kind).says(up, done, busy, ailing, broken, halted) {
			last = c.since
		}
	}
	return slices.DeleteFunc(conditions, func(c condition) bool {
		opening := slices.Contains([]string{"initializing", "creating", "starting", "pending"}, strings.ToLower(c.kind))
		return c.since.Before(newest[c.kind].since) || allTrue && (repeats || opening) && c.since.Before(last)
	})
}

func (s subject) signalOf(c condition, declared bool) signal {
	kind := split(c.kind)
	out := signal{
		mood: s.moodOf(c, kind, declared), message: c.String(), since: c.since, stale: c.stale, current: c.current,
		overall: s.whole(kind) && slices.Contains([]sense{up, done}, senseOf(kind.head())),
	}
	switch out.mood {
	case positive:
		out.reason, out.message = Ready, c.kind+" is True"
	case failing:
		out.reason, out.terminal = Reason(c.reason).Or(ReportedFailure), c.isTrue() && kind.has("stalled", "terminal")
	default:
		out.reason = Reason(c.reason).Or(NotReady)
	}
	return out
}

// whole reports a name that is about the object itself, such as Ready, ClusterReady or overallStatus.
func (s subject) whole(name phrase) bool {
	return len(name) > 0 && !slices.ContainsFunc(name[:len(name)-1], func(word string) bool {
		return !s.kind.has(word) && !phrase{word}.has("overall", "current", "resource", "cluster", "is", "health", "reconcile", "reconciliation")
	})
}

func (s subject) moodOf(c condition, kind phrase, declared bool) mood {
	reason := split(c.reason)
	// With no status at all, being listed is what a condition says.
	holds := c.isTrue() || c.status == ""
	head := senseOf(kind.head())
	if head == plain && senseOf(kind.first()) == step {
		head = step // The other way round, as in ResolvedRefs.
	}
	switch {
	case kind.past(), c.severity == "Info" && declared, noConflict(c):
		return silent
	case kind.says(halted):
		return when(holds, pausing)
	case kind.troubled():
		return when(holds, failing)
	case kind.has("no") && kind.denies(broken, ailing):
		return when(c.isFalse(), waiting)
	case kind.denies(up, done, inForce, step) || kind.says(lacking):
		return when(holds && !reason.offByDesign(), unmet(c, reason))
	case head == busy, head == plain && kind.says(busy) && !strings.HasSuffix(kind.head(), "ed"):
		return activity(c, reason)
	case kind.head() == "available" && kind.has("update", "updates", "upgrade", "upgrades", "new", "newer"),
		head == plain && strings.HasSuffix(kind.head(), "able"):
		return silent // An offer, not a state.
	case kind.head() == "running" && (s.runsOnce || split(c.message).says(busy)):
		// What runs here is a task, or the controller's own pass over the object.
		return when(c.isTrue() && !reason.ended(), waiting)
	case c.isTrue():
		return s.met(kind, reason)
	}

	essential := (head == up || head == done) && s.whole(kind)
	switch {
	case essential:
		return unmet(c, reason)
	case reason.offByDesign(), declared && !c.isFalse():
		return silent
	case head == up && (!declared || kind.head() != "available"), // Beside Ready, that tells which options there are.
		!declared && (head == done && s.runsOnce || head == inForce || head == step):
		return unmet(c, reason)
	}
	return when(c.isFalse() && reason.says(broken), failing)
}

// met is the mood of a True condition whose type is not bad.
func (s subject) met(kind, reason phrase) mood {
	switch head := senseOf(kind.head()); {
	case head == done && reason.says(broken):
		return failing // It is over, which is not to say that it went well.
	case s.runsOnce:
		return when((head == up || head == done) && s.whole(kind), positive)
	case head == done:
		return when(s.whole(kind) || kind.has("install", "installation", "deploy", "deployment", "apply", "sync", "rollout"), positive)
	default:
		return when(head == up || head == inForce, positive)
	}
}

// expectant finds a controller's own word that what it calls an error will pass.
var expectant = regexp.MustCompile(`(?i)\bnot (\w+ )?yet\b|^waiting for\b`)

// unmet is the mood of something that should be so, and is not. Only its reason can make that a failure.
func unmet(c condition, reason phrase) mood {
	switch {
	case reason.says(halted):
		return pausing
	case reason.says(broken) && !strings.EqualFold(c.status, "unknown") && !expectant.MatchString(c.message):
		return failing
	}
	return waiting
}

// activity is the mood of a condition such as Progressing, which some controllers leave True when they are done.
func activity(c condition, reason phrase) mood {
	switch settled := reason.ended() || senseOf(reason.head()) == up && reason.says(up) && !reason.says(busy); {
	case reason.says(halted):
		return pausing
	case c.isTrue():
		return when(!settled, waiting)
	default:
		return when(c.isFalse() && reason.says(broken), failing)
	}
}

func when(holds bool, m mood) mood {
	if holds {
		return m
	}
	return silent
}
