package route

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Addresses are where one port of a Service leads. A dual-stack pod is in both families.
type Addresses struct{ IPv4, IPv6 Pool }

// Pool is one address family's endpoints, sorted, and each once.
type Pool struct {
	// Ready ones include those that publishNotReadyAddresses marks so, as they do for kube-proxy.
	Ready []netip.AddrPort
	// Draining ones are terminating, and still serve.
	Draining []netip.AddrPort
}

// Usable gives the addresses to dial: the ready ones, or the draining ones if
// no ready one is left. They are of one family, IPv4 first, so that no pod gets a double share.
func (a Addresses) Usable() []netip.AddrPort {
	for _, pool := range [][]netip.AddrPort{a.IPv4.Ready, a.IPv6.Ready, a.IPv4.Draining, a.IPv6.Draining} {
		if len(pool) > 0 {
			return pool
		}
	}
	return nil
}

// Endpoints gives the addresses of one of a Service's ports. Slices of other Services are passed over.
func Endpoints(service *corev1.Service, port corev1.ServicePort, all []*discoveryv1.EndpointSlice) Addresses {
	return takeCensus(service, &port, all).Addresses
}

// A census is what the slices hold for a port.
type census struct {
	Addresses
	// servingIPv4 and servingIPv6 count the ready ones that serve. A verdict goes by these.
	servingIPv4, servingIPv6 int
	// assumed says that one of those does not state whether it serves.
	assumed bool
	// listed says that the slices hold an endpoint at all, and offPort that a ready one lacks the port.
	listed, offPort bool
	// named says that a ready endpoint is a DNS name.
	named bool
}

type condition int

const (
	unready condition = iota
	draining
	// published is ready and not serving, which publishNotReadyAddresses makes of a pod that is not ready.
	published
	ready
)

func conditionOf(c discoveryv1.EndpointConditions) condition {
	serving, terminating := ptr.Deref(c.Serving, true), ptr.Deref(c.Terminating, false)
	switch {
	case terminating && serving:
		return draining
	case terminating || !ptr.Deref(c.Ready, true):
		return unready
	case !serving:
		return published
	}
	return ready
}

// takeCensus counts every endpoint if port is nil, as for a Service that has no ports.
func takeCensus(service *corev1.Service, port *corev1.ServicePort, all []*discoveryv1.EndpointSlice) (c census) {
	best := map[netip.AddrPort]condition{}
	for _, slice := range all {
		if service == nil || slice == nil || !belongs(slice, service) {
			continue
		}
		number, hasPort := portIn(slice, port)
		for _, endpoint := range slice.Endpoints {
			if len(endpoint.Addresses) == 0 {
				continue
			}
			c.listed = true
			is := conditionOf(endpoint.Conditions)
			switch ip, err := netip.ParseAddr(endpoint.Addresses[0]); {
			case !hasPort:
				c.offPort = c.offPort || is == ready
			case slice.AddressType == discoveryv1.AddressTypeFQDN:
				c.named = c.named || is == ready
			case err == nil:
				// An endpoint is in two slices while it moves, and the better word counts.
				address := netip.AddrPortFrom(ip.Unmap(), number)
				best[address] = max(best[address], is)
				c.assumed = c.assumed || is == ready && endpoint.Conditions.Serving == nil
			}
		}
	}
	for address, is := range best {
		pool, serving := &c.IPv6, &c.servingIPv6
		if address.Addr().Is4() {
			pool, serving = &c.IPv4, &c.servingIPv4
		}
		switch is {
		case ready:
			*serving++
			pool.Ready = append(pool.Ready, address)
		case published:
			pool.Ready = append(pool.Ready, address)
		case draining:
			pool.Draining = append(pool.Draining, address)
		case unready:
		}
	}
	for _, pool := range [][]netip.AddrPort{c.IPv4.Ready, c.IPv4.Draining, c.IPv6.Ready, c.IPv6.Draining} {
		slices.SortFunc(pool, netip.AddrPort.Compare)
	}
	return c
}

// belongs leaves out a slice that an earlier Service of the same name has left behind, which is about to be deleted.
func belongs(slice *discoveryv1.EndpointSlice, service *corev1.Service) bool {
	owner := metav1.GetControllerOfNoCopy(slice)
	orphan := owner != nil && owner.APIVersion == "v1" && owner.Kind == serviceKind.Kind && owner.Name == service.Name && service.UID != "" && owner.UID != service.UID
	return slice.Namespace == service.Namespace && slice.Labels[discoveryv1.LabelServiceName] == service.Name && !orphan
}

func portIn(slice *discoveryv1.EndpointSlice, port *corev1.ServicePort) (number uint16, ok bool) {
	if port == nil {
		return 0, true
	}
	for _, p := range slice.Ports {
		n := ptr.Deref(p.Port, 0)
		if ptr.Deref(p.Name, "") == port.Name && protocol(ptr.Deref(p.Protocol, "")) == protocol(port.Protocol) && n > 0 && n <= math.MaxUint16 {
			return uint16(n), true
		}
	}
	return 0, false
}

func protocol(p corev1.Protocol) corev1.Protocol { return cmp.Or(p, corev1.ProtocolTCP) }

func (c census) anyServing() bool { return c.servingIPv4+c.servingIPv6 > 0 }

// notServing counts the published endpoints, in the family that has more.
func (c census) notServing() int {
	return max(len(c.IPv4.Ready)-c.servingIPv4, len(c.IPv6.Ready)-c.servingIPv6)
}

// readiness never adds the families up.
func (c census) readiness() string {
	v4, v6 := c.servingIPv4, c.servingIPv6
	if v4 > 0 && v6 > 0 {
		return fmt.Sprintf("%s and %s", count(v4, "ready IPv4 endpoint"), count(v6, "ready IPv6 endpoint"))
	}
	return count(v4+v6, "ready endpoint")
}
