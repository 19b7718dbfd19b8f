package health

import (
	"fmt"
	"strings"
)

// countSignal reads the counts that custom workloads borrow from the built-in ones.
func (s subject) countSignal() signal {
	for _, noun := range []string{"Replicas", "Instances", "Nodes", "Members", "Pods"} {
		if found := s.countsOf(noun); found.mood != silent {
			return found
		}
	}
	return signal{}
}

func (s subject) countsOf(noun string) signal {
	things := strings.ToLower(noun)
	count := func(keys ...string) (int64, bool) {
		for _, key := range keys {
			if n, ok := integer(s.status[key]); ok {
				return n, true
			}
		}
		return 0, false
	}
	total, hasTotal := count(things)
	want, wanted := count("desired"+noun, "expected"+noun, "desiredNumberScheduled")
	if !wanted {
		want, wanted = integer(field(s.Object, "spec", things))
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

	short := func(format string, have, of int64) signal {
		return signal{mood: waiting, reason: RollingOut, message: fmt.Sprintf(format, have, of, things)}
	}
	switch down, _ := count("unavailable"+noun, "numberUnavailable"); {
	case down > 0 && !hasReady:
		return short("%d of %d %s are unavailable", down, max(want, down))
	case !wanted || !hasReady && !hasUpdated:
		return signal{}
	case hasUpdated && updated < mustUpdate:
		return short("%d of %d %s are updated", updated, mustUpdate)
	case hasUpdated && total > updated && !partitioned:
		return short("%d of %d %s are still the old version", total-updated, total)
	case ready < want: // A count of zero is often left out.
		return short("%d of %d %s are ready", ready, want)
	}
	// A total that is only in the status is zero, too, before the controller has begun.
	_, asked := integer(field(s.Object, "spec", things))
	return signal{mood: when(want > 0 || asked, positive), reason: RolledOut, message: fmt.Sprintf("%d of %d %s are ready", ready, want, things)}
}
