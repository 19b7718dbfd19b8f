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
	"k8s.io/apimachinery/pkg/runtime"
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

// Usable returns the addresses to dial: the ready ones, or the draining ones if
// no ready one is left. They are of one family, IPv4 first, so that no pod gets a double share.
func (a Addresses) Usable() []netip.AddrPort {
	for _, pool := range [][]netip.AddrPort{a.IPv4.Ready, a.IPv6.Ready, a.IPv4.Draining, a.IPv6.Draining} {
		if len(pool) > 0 {
			return pool
		}
	}
	return nil
}

// Endpoints returns the addresses of one of a Service's ports. Slices of other Services are ignored.
func Endpoints(service *corev1.Service, port corev1.ServicePort, all []*discoveryv1.EndpointSlice) Addresses {
	return countEndpoints(nil, service, &port, all).Addresses
}

// endpointCounts summarizes what the EndpointSlices hold for one port.
type endpointCounts struct {
	Addresses
	// servingIPv4 and servingIPv6 count the ready endpoints that serve. These decide the verdict.
	servingIPv4, servingIPv6 int
	// servingUnset means that one of those does not state whether it serves.
	servingUnset bool
	// hasEndpoints means that the slices hold any endpoint, and portMismatch that a ready one lacks the port.
	hasEndpoints, portMismatch bool
	// hasFQDN means that a ready endpoint is a DNS name.
	hasFQDN bool
}

type endpointState int

const (
	unready endpointState = iota
	draining
	// published is ready and not serving, which publishNotReadyAddresses makes of a pod that is not ready.
	published
	ready
)

func stateOf(c discoveryv1.EndpointConditions) endpointState {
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

// An endpoint is an entry of a slice that has an address.
type endpoint struct {
	// ip is not valid if the address is not an IP address.
	ip           netip.Addr
	state        endpointState
	servingUnset bool
}

func parseEndpoints(obj runtime.Object) any {
	slice := obj.(*discoveryv1.EndpointSlice)
	endpoints := make([]endpoint, 0, len(slice.Endpoints))
	for _, e := range slice.Endpoints {
		if len(e.Addresses) > 0 {
			ip, _ := netip.ParseAddr(e.Addresses[0])
			endpoints = append(endpoints, endpoint{ip: ip.Unmap(), state: stateOf(e.Conditions), servingUnset: e.Conditions.Serving == nil})
		}
	}
	return endpoints
}

// countEndpoints counts every endpoint if port is nil, as for a Service that has no ports.
// The source is only for its cache, and may be nil.
func countEndpoints(source Source, service *corev1.Service, port *corev1.ServicePort, all []*discoveryv1.EndpointSlice) (c endpointCounts) {
	best := map[netip.AddrPort]endpointState{}
	for _, slice := range all {
		if service == nil || slice == nil || !belongs(slice, service) {
			continue
		}
		number, hasPort := portIn(slice, port)
		for _, e := range summaryOf[[]endpoint](source, slice, parseEndpoints) {
			c.hasEndpoints = true
			switch {
			case !hasPort:
				c.portMismatch = c.portMismatch || e.state == ready
			case slice.AddressType == discoveryv1.AddressTypeFQDN:
				c.hasFQDN = c.hasFQDN || e.state == ready
			case e.ip.IsValid():
				// An endpoint is in two slices while it moves, and the better state counts.
				address := netip.AddrPortFrom(e.ip, number)
				best[address] = max(best[address], e.state)
				c.servingUnset = c.servingUnset || e.state == ready && e.servingUnset
			}
		}
	}
	for address, state := range best {
		pool, serving := &c.IPv6, &c.servingIPv6
		if address.Addr().Is4() {
			pool, serving = &c.IPv4, &c.servingIPv4
		}
		switch state {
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

// belongs reports whether a slice is the Service's. One that an earlier Service of the same name has
// left behind is not, and is about to be deleted.
func belongs(slice *discoveryv1.EndpointSlice, service *corev1.Service) bool {
	owner := metav1.GetControllerOfNoCopy(slice)
	leftOver := owner != nil && owner.APIVersion == "v1" && owner.Kind == serviceKind.Kind && owner.Name == service.Name && service.UID != "" && owner.UID != service.UID
	return slice.Namespace == service.Namespace && slice.Labels[discoveryv1.LabelServiceName] == service.Name && !leftOver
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

func (c endpointCounts) anyServing() bool { return c.servingIPv4+c.servingIPv6 > 0 }

// notServing counts the published endpoints, in the family that has more.
func (c endpointCounts) notServing() int {
	return max(len(c.IPv4.Ready)-c.servingIPv4, len(c.IPv6.Ready)-c.servingIPv6)
}

// readiness describes the ready endpoints. It never adds the address families up.
func (c endpointCounts) readiness() string {
	v4, v6 := c.servingIPv4, c.servingIPv6
	if v4 > 0 && v6 > 0 {
		return fmt.Sprintf("%s and %s", plural(v4, "ready IPv4 endpoint"), plural(v6, "ready IPv6 endpoint"))
	}
	return plural(v4+v6, "ready endpoint")
}
