package health

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// History records what the calls of Judge have seen of one object and its pods. Give each object its
// own, and pass it to every Judge of that object. With it the grace period starts no earlier than the
// first call and is immune to clock skew. A crash loop then needs a restart between calls, so that old
// restarts do not fail a workload that has been fixed.
//
// The zero value is ready to use. It is not safe for concurrent use.
type History struct {
	object types.UID
	pods   map[podKey]*podHistory
	// failure is the object's own current failure.
	failure failure
	// owned has the workloads that the current call of Judge has found a custom object to control, and previousOwned those of the call before.
	owned, previousOwned map[types.UID]*ownedHistory
	// ownedUnsettled means that a settle time begins once they are all available, and ownedSince is when the last did.
	ownedUnsettled bool
	ownedSince     time.Time
	// placementSeen is when a placement was first judged.
	placementSeen time.Time
	// infos are the pods that the current call of Judge has read, and previousInfos those of the
	// call before. Only a typedCache gets them, and no pod is held once a call does without it.
	infos, previousInfos map[*unstructured.Unstructured]*podInfo
}

type ownedHistory struct {
	History
	// firstSeen is when it was first judged for this generation of its owner.
	firstSeen  time.Time
	generation int64
	available  bool
}

type podKey struct {
	uid  types.UID
	name string
}

type podHistory struct {
	firstSeen  time.Time
	ready      period
	containers map[string]*containerHistory
	// readEvents means that the last check asked for the pod's Events.
	readEvents bool
}

func newPodHistory(now time.Time) *podHistory {
	return &podHistory{firstSeen: now, containers: map[string]*containerHistory{}}
}

type containerHistory struct {
	running period
	// exits is how many of its runs have ended. last is the newest known, which a status can lose.
	exits    int32
	last     *corev1.ContainerStateTerminated
	loop     crashLoop
	liveness livenessHistory
	// hookError is in the status only until the back-off begins.
	hookError string
	waiting   waitingError
}

func (h *History) begin(object types.UID) {
	if h == nil {
		return
	}
	if h.object != object || h.pods == nil {
		*h = History{object: object, pods: map[podKey]*podHistory{}}
	}
	h.previousInfos, h.infos = h.infos, nil
	h.previousOwned, h.owned = h.owned, nil
}

// end forgets a failure that the object no longer reports, and the pods that were not read again.
func (h *History) end() {
	if h == nil {
		return
	}
	if !h.failure.reported {
		h.failure = failure{}
	}
	h.failure.reported, h.previousInfos, h.previousOwned = false, nil, nil
}

// ownedBy returns the history of a workload that the object controls, or nil if h is nil.
func (h *History) ownedBy(workload types.UID, generation int64, now time.Time) *ownedHistory {
	if h == nil {
		return nil
	}
	record := h.previousOwned[workload]
	if record == nil || record.generation != generation {
		record = &ownedHistory{firstSeen: now, generation: generation}
	}
	if h.owned == nil {
		h.owned = map[types.UID]*ownedHistory{}
	}
	h.owned[workload] = record
	return record
}

// pod returns a pod's history. If h is nil, that is empty on each call.
func (h *History) pod(p *corev1.Pod, now time.Time) *podHistory {
	key := podKey{p.UID, p.Name}
	if h != nil && h.pods[key] != nil {
		return h.pods[key]
	}
	record := newPodHistory(now)
	if h != nil {
		h.pods[key] = record
	}
	return record
}

func (h *History) has(p *corev1.Pod) bool { return h != nil && h.pods[podKey{p.UID, p.Name}] != nil }

// keepOnly forgets the pods that have gone.
func (h *History) keepOnly(pods []*podInfo) {
	if h == nil {
		return
	}
	known := 0
	for _, p := range pods {
		if p.inHistory {
			known++
		}
	}
	if known == len(h.pods) {
		return
	}
	kept := make(map[podKey]*podHistory, len(pods))
	for _, p := range pods {
		key := podKey{p.UID, p.Name}
		if record := h.pods[key]; record != nil {
			kept[key] = record
		}
	}
	h.pods = kept
}

func (h *podHistory) container(name string) *containerHistory {
	if h.containers[name] == nil {
		h.containers[name] = &containerHistory{}
	}
	return h.containers[name]
}
