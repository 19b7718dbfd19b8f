package route

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// attach returns the listeners of a parent that admit a route. If there are
// none, the finding is that of the listener which came closest.
func (j *judge) attach(route routeSpec, ref gatewayv1.ParentReference, listeners []gatewayv1.Listener) ([]Listener, finding) {
	var admitting []Listener
	var names []string
	var passed, wrongKind, wrongHost, wrongNamespace []finding
	for _, l := range listeners {
		names = append(names, fmt.Sprintf("%s (%d)", l.Name, l.Port))
		if ptr.Deref(ref.SectionName, l.Name) != l.Name || ptr.Deref(ref.Port, l.Port) != l.Port {
			continue
		}
		if !takesKind(l, route.kind.Kind) {
			wrongKind = append(wrongKind, notYet(NotAllowedByListeners, "listener %s (%s) does not take %ss", l.Name, l.Protocol, route.kind.Kind))
			continue
		}
		hostname := string(ptr.Deref(l.Hostname, ""))
		hostnames := intersect(hostname, route.hostnames)
		if len(hostnames) == 0 {
			wrongHost = append(wrongHost, notYet(NoMatchingListenerHostname, "listener %s serves %s, which matches none of %v", l.Name, hostname, route.hostnames))
			continue
		}
		switch f := j.takesNamespace(l, parentOf(ref).namespace); {
		case f.ok():
			admitting, passed = append(admitting, Listener{l.Name, l.Protocol, l.Port, hostnames}), append(passed, f)
		case f.Reason == NotAllowedByListeners:
			wrongNamespace = append(wrongNamespace, f)
		default:
			return nil, f
		}
	}
	if len(admitting) > 0 {
		return admitting, available(Accepted, "attached").withWarnings(worst(passed...).Warnings...)
	}
	if refusals := slices.Concat(wrongNamespace, wrongHost, wrongKind); len(refusals) > 0 {
		return nil, refusals[0]
	}
	wanted := "at all"
	if ref.SectionName != nil {
		wanted = string(*ref.SectionName)
	}
	if ref.Port != nil {
		wanted = fmt.Sprintf("%s on port %d", ptr.Deref(ref.SectionName, ""), *ref.Port)
	}
	return nil, notYet(NoMatchingParent, "has no listener %s; its listeners are: %s", wanted, formatList(names))
}

// takesKind reports whether a listener accepts a kind of route. If it lists no kinds, its protocol
// decides. An implementation-specific protocol may accept any.
func takesKind(l gatewayv1.Listener, kind string) bool {
	natural, standard := map[gatewayv1.ProtocolType][]string{
		gatewayv1.HTTPProtocolType: {httpRoute, grpcRoute}, gatewayv1.HTTPSProtocolType: {httpRoute, grpcRoute},
		gatewayv1.TLSProtocolType: {tlsRoute, tcpRoute}, gatewayv1.TCPProtocolType: {tcpRoute}, gatewayv1.UDPProtocolType: {udpRoute},
	}[l.Protocol]
	listed := ptr.Deref(l.AllowedRoutes, gatewayv1.AllowedRoutes{}).Kinds
	return (!standard || slices.Contains(natural, kind)) && (len(listed) == 0 || slices.ContainsFunc(listed, func(k gatewayv1.RouteGroupKind) bool {
		return ptr.Deref(k.Group, gatewayv1.GroupName) == gatewayv1.GroupName && string(k.Kind) == kind
	}))
}

// takesNamespace checks the route's namespace against a listener in the given one.
func (j *judge) takesNamespace(l gatewayv1.Listener, own string) finding {
	allowed := ptr.Deref(ptr.Deref(l.AllowedRoutes, gatewayv1.AllowedRoutes{}).Namespaces, gatewayv1.RouteNamespaces{})
	switch from := cmp.Or(ptr.Deref(allowed.From, ""), gatewayv1.NamespacesFromSame); {
	case from == gatewayv1.NamespacesFromAll, from == gatewayv1.NamespacesFromSame && own == j.namespace:
		return available(Accepted, "")
	case from == gatewayv1.NamespacesFromSame:
		return notYet(NotAllowedByListeners, "listener %s allows routes from its own namespace only, not from %s", l.Name, j.namespace)
	case from != gatewayv1.NamespacesFromSelector || allowed.Selector == nil:
		return notYet(NotAllowedByListeners, "listener %s allows routes from no namespace", l.Name)
	}
	selector, err := metav1.LabelSelectorAsSelector(allowed.Selector)
	if err != nil {
		return notYet(NotAllowedByListeners, "listener %s has a namespace selector that is not valid: %v", l.Name, err)
	}
	// Every namespace has its name as a label, so a selector of that alone needs no permission to read namespaces.
	have := labels.Set{corev1.LabelMetadataName: j.namespace}
	if requirements, _ := selector.Requirements(); slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() != corev1.LabelMetadataName }) {
		target := objectRef{kind: namespaceKind, name: j.namespace}
		namespace, err := get[*metav1.PartialObjectMetadata](j, target)
		if err != nil {
			return unreadable(j.displayName(target), err).availableIfLeftOut()
		}
		if namespace != nil {
			have = labels.Merge(namespace.Labels, have)
		}
	}
	if !selector.Matches(have) {
		return notYet(NotAllowedByListeners, "listener %s allows routes from namespaces with %s, which %s is not", l.Name, selector, j.namespace)
	}
	return available(Accepted, "")
}
