package node

import (
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// firstIP opens the range that RFC 2544 reserves for tests. Pod addresses
// cannot be on loopback, which EndpointSlices refuse; nothing listens on them.
const firstIP = "198.18.0.1"

// A lease is what a started pod holds: its address, and its start time to
// better than the whole second that its status can store.
type lease struct {
	ip    netip.Addr
	start time.Time
}

type leases struct {
	mu   sync.Mutex
	held map[types.UID]lease
	next netip.Addr
}

// resume takes over the pods that an earlier run of the node started.
func (l *leases) resume(pods []*corev1.Pod) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held, l.next = map[types.UID]lease{}, netip.MustParseAddr(firstIP)
	for _, pod := range pods {
		ip, err := netip.ParseAddr(pod.Status.PodIP)
		if err != nil || pod.Status.StartTime == nil {
			continue
		}
		l.held[pod.UID] = lease{ip, pod.Status.StartTime.Time}
		if ip.Is4() && !ip.Less(l.next) {
			l.next = ip.Next()
		}
	}
}

func (l *leases) acquire(pod *corev1.Pod) lease {
	l.mu.Lock()
	defer l.mu.Unlock()
	held, ok := l.held[pod.UID]
	if !ok {
		held = lease{l.next, time.Now()}
		l.held[pod.UID], l.next = held, l.next.Next()
	}
	return held
}

func (l *leases) release(uid types.UID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.held, uid)
}
