package node

import (
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// firstIP starts the range that RFC 2544 reserves for tests. Pod addresses
// cannot be on loopback, which EndpointSlices reject. Nothing listens on them.
const firstIP = "198.18.0.1"

// A store holds the state of each pod, and allocates their addresses.
type store struct {
	mu     sync.Mutex
	pods   map[types.UID]podState
	nextIP netip.Addr
}

// resume takes over the pods that an earlier process of the node started.
func (s *store) resume(pods []*corev1.Pod, timing timing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pods, s.nextIP = map[types.UID]podState{}, netip.MustParseAddr(firstIP)
	for _, pod := range pods {
		ip, err := netip.ParseAddr(pod.Status.PodIP)
		if err != nil || pod.Status.StartTime == nil {
			continue
		}
		s.pods[pod.UID] = resumePod(pod, timing)
		if ip.Is4() && !ip.Less(s.nextIP) {
			s.nextIP = ip.Next()
		}
	}
}

func (s *store) acquire(pod *corev1.Pod, now time.Time) podState {
	s.mu.Lock()
	defer s.mu.Unlock()
	state, ok := s.pods[pod.UID]
	if !ok {
		state = newPodState(pod, s.nextIP.String(), now)
		s.pods[pod.UID], s.nextIP = state, s.nextIP.Next()
	}
	return state
}

// commit stores a pod's state, unless the pod has been released meanwhile.
func (s *store) commit(uid types.UID, state podState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.pods[uid]; ok {
		s.pods[uid] = state
	}
}

func (s *store) release(uid types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pods, uid)
}
