package health

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A severity is how good or bad one part of a status is. A greater one outranks a lesser.
type severity int

const (
	severityNone severity = iota
	severityHealthy
	severityProgressing
	severityFailed
	severityPaused
)

// A signal is one part of a status, with its severity.
type signal struct {
	severity severity
	reason   Reason
	message  string
	// overall means that it describes the whole object, not a part.
	overall bool
	// beyondReady means that it is about something that a Ready condition may not cover: a listed member, or a field named health.
	beyondReady bool
	// nested means that it is from a member or further down, and errorField that it is from a field such as errorMessage.
	nested, errorField bool
	// weak means that it counts only if no other signal does.
	weak bool
	// terminal marks a failure that the controller has given up on.
	terminal bool
	since    time.Time
	// current and stale are both false if it does not say which generation it is about.
	current, stale bool
	// decidedBy is set if the CRD has pointed at it.
	decidedBy Decider
}

// isFirm reports whether the signal says something, and is more than a hint.
func (s signal) isFirm() bool { return s.severity != severityNone && !s.weak }

// atMostProgressing returns what a member's signal means for the whole object: it can delay the
// object, but makes it neither succeed nor fail.
func (s signal) atMostProgressing() signal {
	s.severity, s.overall, s.terminal = severityIf(s.severity == severityProgressing || s.severity == severityFailed, severityProgressing), false, false
	return s
}

// decidingSignal returns the least favourable signal, whatever order they come in.
func (s customObject) decidingSignal(env Env) signal {
	signals, declaredReady := s.conditionSignals()
	columns, columnReady := s.columnSignals(env)
	signals = slices.Concat(signals, columns, []signal{s.countSignal()})
	signals = slices.DeleteFunc(signals, func(s signal) bool { return s.severity == severityNone })
	signals = append(signals, s.fieldSignals(declaredReady || columnReady, signals)...)
	if slices.ContainsFunc(signals, signal.isFirm) {
		signals = slices.DeleteFunc(signals, func(s signal) bool { return s.weak })
	}
	if len(signals) == 0 {
		return signal{}
	}
	return slices.MaxFunc(s.withoutStale(signals), func(a, b signal) int {
		return cmp.Or(cmp.Compare(a.severity, b.severity), compareBools(a.terminal, b.terminal), compareBools(a.overall, b.overall), compareBools(a.decidedBy == "", b.decidedBy == ""),
			// Of equal failures the longer says more, and of equal successes the shorter is the plainer.
			compareBools(a.severity != severityHealthy, a.severity == severityHealthy)*cmp.Compare(len(a.message), len(b.message)),
			strings.Compare(b.message, a.message), strings.Compare(string(b.reason), string(a.reason)), b.since.Compare(a.since))
	})
}

// withoutStale handles stale conditions: beside one, only signals that are known to be current count.
// A stale condition about a part may have been written only once, so it is ignored if the overall
// signal is current.
func (s customObject) withoutStale(signals []signal) []signal {
	isStale := func(s signal) bool { return s.stale }
	if !slices.ContainsFunc(signals, isStale) {
		return signals
	}
	if slices.ContainsFunc(signals, func(s signal) bool { return s.overall && s.current }) &&
		!slices.ContainsFunc(signals, func(s signal) bool { return s.overall && s.stale }) {
		return slices.DeleteFunc(signals, isStale)
	}
	v := stale(s.GetGeneration())
	signals = slices.DeleteFunc(signals, func(s signal) bool { return !s.current || s.severity <= severityProgressing })
	return append(signals, signal{severity: severityProgressing, reason: v.Reason, message: v.Message})
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
