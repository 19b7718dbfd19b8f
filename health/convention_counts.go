package health

import (
	"fmt"
	"strings"
)

// countSignal reads the counts that custom workloads borrow from the built-in ones.
func (s customObject) countSignal() signal {
	for _, noun := range []string{"Replicas", "Instances", "Nodes", "Members", "Pods"} {
		if found := s.countsOf(noun); found.severity != severityNone {
			return found
		}
	}
	return signal{}
}

func (s customObject) countsOf(noun string) signal {
	countField := strings.ToLower(noun)
	count := func(keys ...string) (int64, bool) {
		for _, key := range keys {
			if n, ok := integer(s.status[key]); ok {
				return n, true
			}
		}
		return 0, false
	}
	total, hasTotal := count(countField)
	want, wanted := count("desired"+noun, "expected"+noun, "desiredNumberScheduled")
	if !wanted {
		want, wanted = integer(field(s.Object, "spec", countField))
	}
	if !wanted {
		want, wanted = total, hasTotal
	}
	ready, hasReady := count("available"+noun, "ready"+noun, "numberAvailable", "numberReady")
	updated, hasUpdated := count("updated"+noun, "upToDate"+noun, "updatedNumberScheduled")
	// A partition leaves some on the old version.
	mustUpdate, partitioned := count("expectedUpdated" + noun)
	if !partitioned {
		mustUpdate = want
	}

	rollingOut := func(format string, have, of int64) signal {
		return signal{severity: severityProgressing, reason: RollingOut, message: fmt.Sprintf(format, have, of, countField)}
	}
	switch unavailable, _ := count("unavailable"+noun, "numberUnavailable"); {
	case unavailable > 0 && !hasReady:
		return rollingOut("%d of %d %s are unavailable", unavailable, max(want, unavailable))
	case !wanted || !hasReady && !hasUpdated:
		return signal{}
	case hasUpdated && updated < mustUpdate:
		return rollingOut("%d of %d %s are updated", updated, mustUpdate)
	case hasUpdated && total > updated && !partitioned:
		return rollingOut("%d of %d %s are still the old version", total-updated, total)
	case ready < want: // A count of zero is often left out.
		return rollingOut("%d of %d %s are ready", ready, want)
	}
	// A total that is only in the status is zero, too, before the controller has begun.
	_, inSpec := integer(field(s.Object, "spec", countField))
	return signal{severity: severityIf(want > 0 || inSpec, severityHealthy), reason: RolledOut, message: fmt.Sprintf("%d of %d %s are ready", ready, want, countField)}
}
