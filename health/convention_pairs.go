package health

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A role is what a field says about the thing that the rest of its name stands for, as in readyBrokers and desiredBrokers.
type role int

const (
	roleTotal role = iota
	roleWanted
	roleReady
	roleCurrent
	roleUnready
	roleNone
)

// roleOf returns a field's role, and its name without the words for that.
func roleOf(name phrase) (found role, noun string) {
	var rest []string
	for i, word := range name {
		switch one := (phrase{word}); {
		case one.has("count", "number", "num", "of", "not", "total"):
		case one.has("desired", "expected", "wanted", "target", "requested", "update"):
			found = roleWanted
		case name.negated(i) && classOf(word) == wordReady, one.negates(wordReady), one.has("unhealthy", "degraded", "failed", "pending", "down", "offline", "missing"):
			found = roleUnready
		case classOf(word) == wordReady, one.has("running", "updated", "succeeded", "completed", "applied", "installed", "deployed", "connected", "actual"):
			found = roleReady
		case word == "current":
			found = cmp.Or(found, roleCurrent)
		case one.has("max", "maximum", "min", "minimum") || one.aboutPast():
			return roleNone, ""
		default:
			rest = append(rest, strings.TrimSuffix(word, "s"))
		}
	}
	return found, strings.Join(rest, " ")
}

// pairSignals compares what is wanted with what there is, among the fields of one object of the status.
func (s customObject) pairSignals(prefix string, fields map[string]any) (signals []signal) {
	type key struct {
		role role
		noun string
	}
	named := map[key][]string{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		role, noun := roleOf(splitWords(name))
		named[key{role, noun}] = append(named[key{role, noun}], name)
	}
	var soleWanted []string
	for k, names := range named {
		if _, isCount := integer(fields[names[0]]); isCount && k.role == roleWanted {
			soleWanted = append(soleWanted, names...)
		}
	}
	if len(soleWanted) > 1 {
		soleWanted = nil
	}
	var inSpec map[string]int64
	if prefix == "" {
		inSpec = s.wantedInSpec()
	}
	wantedOf := func(noun string) int64 {
		names := slices.Concat(named[key{roleWanted, noun}], named[key{roleTotal, noun}])
		if noun == "" || noun == "replica" {
			names = slices.Concat(names, []string{"replicas", "size", "desired", "total"}, soleWanted)
		}
		for _, name := range names {
			if want, isCount := size(fields[name]); isCount {
				return want
			}
		}
		return inSpec[noun]
	}
	for k, names := range named {
		for _, name := range names {
			words := splitWords(name)
			have, isCount := size(fields[name])
			waiting := func(reason Reason, weak bool) signal {
				return signal{severity: severityProgressing, weak: weak, reason: reason, message: fmt.Sprintf("%s%s is %d", prefix, name, have)}
			}
			switch {
			case isCount && have < 100 && words.has("percent", "percentage") && words.has("complete", "completed", "done", "progress"):
				signals = append(signals, waiting(RollingOut, false))
			case k.role == roleUnready && have > 0:
				signals = append(signals, waiting(NotReady, words.has("failed", "pending")))
			case s.runsOnce && name == "active" && have > 0:
				signals = append(signals, waiting(Running, true))
			case k.role == roleWanted && have > 0 && prefix == "" && named[key{roleReady, k.noun}] == nil && named[key{roleReady, ""}] == nil && named[key{roleCurrent, k.noun}] == nil:
				// A count of zero is often left out.
				signals = append(signals, signal{severity: severityProgressing, weak: true, reason: RollingOut, message: fmt.Sprintf("%s is %d, and none is reported ready", name, have)})
			case k.role == roleReady && isCount:
				signals = append(signals, s.compareCounts(prefix, name, fields[name], wantedOf(k.noun)))
			case k.role == roleReady, k.role == roleCurrent:
				signals = append(signals, compareVersions(prefix, name, named[key{roleWanted, k.noun}], fields))
			}
		}
	}
	return signals
}

// size reads a count, or the length of a list of names.
func size(value any) (int64, bool) {
	if list, isList := value.([]any); isList {
		return int64(len(list)), len(members(list)) == 0
	}
	return integer(value)
}

// unusedCapacity matches a count of what is available in the sense of unused.
var unusedCapacity = regexp.MustCompile(`(?i)^(available)?(ips?|addresses|bytes|capacity|storage|space|memory|[cg]pus?|[a-z]*slots|ports)(available)?$`)

func (s customObject) compareCounts(prefix, name string, value any, want int64) signal {
	words := splitWords(name)
	_, isList := value.([]any)
	if want == 0 || isList && !words.affirms(wordReady) || words.has("generation", "revision", "version") || unusedCapacity.MatchString(name) {
		return signal{}
	}
	have, _ := size(value)
	return progressSignal(prefix+name, have, want, words.affirms(wordReady, wordSucceeded) || !s.runsOnce && !words.has("updated"))
}

// progressSignal is that of a count beside the one that is wanted. suffices means that reaching it shows that the object works.
func progressSignal(what string, have, want int64, suffices bool) signal {
	out := signal{severity: severityProgressing, reason: RollingOut, message: fmt.Sprintf("%s is %d of %d", what, have, want)}
	if have >= want {
		out.severity, out.reason = severityIf(suffices, severityHealthy), RolledOut
	}
	return out
}

// wantedInSpec returns the spec's counts by their nouns. Its size stands in for those that it lacks.
func (s customObject) wantedInSpec() map[string]int64 {
	spec, _ := s.Object["spec"].(map[string]any)
	counts := map[string]int64{}
	add := func(noun, name string) {
		_, known := counts[noun]
		if want, isCount := integer(spec[name]); isCount && !known {
			counts[noun] = want
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec)) {
		if role, noun := roleOf(splitWords(name)); role <= roleWanted {
			add(noun, name)
		}
	}
	for _, noun := range []string{"", "replica", "member", "node", "instance", "pod"} {
		add(noun, "replicas")
		add(noun, "size")
	}
	return counts
}

// compareVersions finds an update that is under way, as between currentRevision and updateRevision.
func compareVersions(prefix, name string, wanted []string, fields map[string]any) signal {
	have, _ := fields[name].(string)
	for _, key := range wanted {
		if want, _ := fields[key].(string); have != "" && want != "" && strings.TrimPrefix(want, "v") != strings.TrimPrefix(have, "v") && splitWords(name).has("version", "revision", "hash", "image") {
			return signal{severity: severityProgressing, reason: RollingOut, message: fmt.Sprintf("%s%s is %s, and %s is %s", prefix, name, have, key, want)}
		}
	}
	return signal{}
}
