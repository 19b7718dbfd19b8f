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
	for name := range fields {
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
	for k, names := range named {
		wanted := slices.Concat(sorted(named[key{roleWanted, k.noun}]), sorted(named[key{roleTotal, k.noun}]))
		if k.noun == "" || k.noun == "replica" {
			wanted = slices.Concat(wanted, []string{"replicas", "size", "desired", "total"}, soleWanted)
		}
		for _, name := range names {
			have, isCount := size(fields[name])
			switch {
			case isCount && have < 100 && splitWords(name).has("percent", "percentage") && splitWords(name).has("complete", "completed", "done", "progress"):
				signals = append(signals, signal{severity: severityProgressing, reason: RollingOut, message: fmt.Sprintf("%s%s is %d", prefix, name, have)})
			case k.role == roleUnready && have > 0:
				signals = append(signals, signal{severity: severityProgressing, weak: splitWords(name).has("failed", "pending"), reason: NotReady, message: fmt.Sprintf("%s%s is %d", prefix, name, have)})
			case s.runsOnce && name == "active" && have > 0:
				signals = append(signals, signal{severity: severityProgressing, weak: true, reason: Running, message: fmt.Sprintf("%s%s is %d", prefix, name, have)})
			case k.role == roleWanted && have > 0 && prefix == "" && named[key{roleReady, k.noun}] == nil && named[key{roleReady, ""}] == nil && named[key{roleCurrent, k.noun}] == nil:
				// A count of zero is often left out.
				signals = append(signals, signal{severity: severityProgressing, weak: true, reason: RollingOut, message: fmt.Sprintf("%s is %d, and none is reported ready", name, have)})
			case k.role == roleReady && isCount:
				signals = append(signals, s.compareCounts(prefix, name, have, wanted, fields, inSpec, k.noun))
			case k.role == roleReady, k.role == roleCurrent:
				signals = append(signals, compareVersions(prefix, name, sorted(named[key{roleWanted, k.noun}]), fields))
			}
		}
	}
	return signals
}

func sorted(names []string) []string { return slices.Sorted(slices.Values(names)) }

// size reads a count, or the length of a list of names.
func size(value any) (int64, bool) {
	if list, isList := value.([]any); isList {
		return int64(len(list)), len(members(list)) == 0
	}
	return integer(value)
}

// unusedCapacity matches a count of what is available in the sense of unused.
var unusedCapacity = regexp.MustCompile(`(?i)^(available)?(ips?|addresses|bytes|capacity|storage|space|memory|[cg]pus?|[a-z]*slots|ports)(available)?$`)

func (s customObject) compareCounts(prefix, name string, have int64, wanted []string, fields map[string]any, inSpec map[string]int64, noun string) signal {
	var want int64
	var found bool
	for _, key := range wanted {
		if !found {
			want, found = size(fields[key])
		}
	}
	if !found {
		want, found = inSpec[noun]
	}
	if _, isCounted := fields[name].([]any); !found || want == 0 || isCounted && !splitWords(name).affirms(wordReady) || splitWords(name).has("generation", "revision", "version") {
		return signal{}
	}
	if unusedCapacity.MatchString(name) {
		return signal{}
	}
	out := signal{severity: severityProgressing, reason: RollingOut, message: fmt.Sprintf("%s%s is %d of %d", prefix, name, have, want)}
	if have >= want {
		out.severity, out.reason = severityIf(splitWords(name).affirms(wordReady, wordSucceeded) || !s.runsOnce && !splitWords(name).has("updated"), severityHealthy), RolledOut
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
