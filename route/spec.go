package route

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

const (
	httpRoute = "HTTPRoute"
	grpcRoute = "GRPCRoute"
	tlsRoute  = "TLSRoute"
	tcpRoute  = "TCPRoute"
	udpRoute  = "UDPRoute"
)

// routeKinds never changes.
var routeKinds = []string{httpRoute, grpcRoute, tlsRoute, tcpRoute, udpRoute}

func isRoute(kind schema.GroupKind) bool {
	return kind.Group == gatewayv1.GroupName && slices.Contains(routeKinds, kind.Kind)
}

// A routeSpec is what the five kinds of route have in common.
type routeSpec struct {
	objectRef
	generation int64
	parents    []gatewayv1.ParentReference
	hostnames  []gatewayv1.Hostname
	rules      []ruleSpec
	status     []gatewayv1.RouteParentStatus
	// mesh says that every parent is a Service. Such a route needs no grant.
	mesh bool
}

func readRoute(obj runtime.Object) (r routeSpec) {
	switch o := obj.(type) {
	case *gatewayv1.HTTPRoute:
		r = newRoute(o, o.Spec.CommonRouteSpec, o.Spec.Hostnames, o.Status.RouteStatus)
		for _, rule := range o.Spec.Rules {
			r.addHTTP(rule)
		}
	case *gatewayv1.GRPCRoute:
		r = newRoute(o, o.Spec.CommonRouteSpec, o.Spec.Hostnames, o.Status.RouteStatus)
		for _, rule := range o.Spec.Rules {
			spec := r.add(rule.Name, "")
			for _, b := range rule.BackendRefs {
				spec.backends = append(spec.backends, r.backend(b.BackendRef))
			}
			spec.hasExtensionFilter = slices.ContainsFunc(rule.Filters, func(f gatewayv1.GRPCRouteFilter) bool { return f.ExtensionRef != nil })
		}
	case *gatewayv1.TLSRoute:
		r = newRoute(o, o.Spec.CommonRouteSpec, o.Spec.Hostnames, o.Status.RouteStatus)
		for _, rule := range o.Spec.Rules {
			r.add(rule.Name, "", rule.BackendRefs...)
		}
	case *gatewayv1.TCPRoute:
		r = newRoute(o, o.Spec.CommonRouteSpec, nil, o.Status.RouteStatus)
		for _, rule := range o.Spec.Rules {
			r.add(rule.Name, "", rule.BackendRefs...)
		}
	case *gatewayv1.UDPRoute:
		r = newRoute(o, o.Spec.CommonRouteSpec, nil, o.Status.RouteStatus)
		for _, rule := range o.Spec.Rules {
			r.add(rule.Name, "", rule.BackendRefs...)
		}
	}
	return r
}

func newRoute(obj object, spec gatewayv1.CommonRouteSpec, hostnames []gatewayv1.Hostname, status gatewayv1.RouteStatus) routeSpec {
	r := routeSpec{objectRef: refTo(obj), generation: obj.GetGeneration(), hostnames: hostnames, status: status.Parents}
	for _, ref := range spec.ParentRefs {
		r.parents = append(r.parents, r.complete(ref))
	}
	if len(r.parents) == 0 && spec.UseDefaultGateways == gatewayv1.GatewayDefaultScopeAll {
		for _, parent := range status.Parents {
			r.parents = append(r.parents, r.complete(parent.ParentRef))
		}
	}
	r.mesh = len(r.parents) > 0 && !slices.ContainsFunc(r.parents, func(ref gatewayv1.ParentReference) bool { return parentOf(ref).kind != serviceKind })
	return r
}

func hasListeners(kind schema.GroupKind) bool { return kind == gatewayKind || kind == listenerSetKind }

// complete fills in the defaults of a reference.
func (r *routeSpec) complete(ref gatewayv1.ParentReference) gatewayv1.ParentReference {
	ref.Group = new(ptr.Deref(ref.Group, gatewayv1.GroupName))
	ref.Kind = new(ptr.Deref(ref.Kind, gatewayv1.Kind(gatewayKind.Kind)))
	ref.Namespace = new(cmp.Or(ptr.Deref(ref.Namespace, ""), gatewayv1.Namespace(r.namespace)))
	return ref
}

// parentOf returns the object that a reference names. The reference must have its defaults filled in.
func parentOf(ref gatewayv1.ParentReference) objectRef {
	return resolveRef(ref.Group, ref.Kind, ref.Namespace, ref.Name, objectRef{})
}

// resolveRef returns the object that a reference names, taking unset fields from the defaults.
func resolveRef(group *gatewayv1.Group, kind *gatewayv1.Kind, namespace *gatewayv1.Namespace, name gatewayv1.ObjectName, defaults objectRef) objectRef {
	target := objectRef{
		kind:      schema.GroupKind{Group: string(ptr.Deref(group, "")), Kind: cmp.Or(string(ptr.Deref(kind, "")), defaults.kind.Kind)},
		namespace: cmp.Or(string(ptr.Deref(namespace, "")), defaults.namespace), name: string(name),
	}
	if target.kind.Group == "core" { // Not by the specification, but common, and controllers take it.
		target.kind.Group = ""
	}
	return target
}

func (r *routeSpec) add(name *gatewayv1.SectionName, path string, backends ...gatewayv1.BackendRef) *ruleSpec {
	spec := ruleSpec{name: fmt.Sprint("rule ", len(r.rules)+1)}
	spec.noGatewayParent = len(r.parents) > 0 && !slices.ContainsFunc(r.parents, func(ref gatewayv1.ParentReference) bool { return hasListeners(parentOf(ref).kind) })
	if label := cmp.Or(string(ptr.Deref(name, "")), path); label != "" {
		spec.name += " (" + label + ")"
	}
	for _, b := range backends {
		spec.backends = append(spec.backends, r.backend(b))
	}
	r.rules = append(r.rules, spec)
	return &r.rules[len(r.rules)-1]
}

func (r *routeSpec) addHTTP(rule gatewayv1.HTTPRouteRule) {
	path := ""
	if len(rule.Matches) > 0 && rule.Matches[0].Path != nil {
		path = ptr.Deref(rule.Matches[0].Path.Value, "")
	}
	spec := r.add(rule.Name, path)
	for _, b := range rule.BackendRefs {
		spec.backends = append(spec.backends, r.backend(b.BackendRef))
	}
	for _, filter := range rule.Filters {
		spec.redirects = spec.redirects || filter.Type == gatewayv1.HTTPRouteFilterRequestRedirect
		spec.hasExtensionFilter = spec.hasExtensionFilter || filter.Type == gatewayv1.HTTPRouteFilterExtensionRef
	}
	spec.requests = routeRequests(rule.Matches)
}

func (r *routeSpec) backend(b gatewayv1.BackendRef) weightedBackend {
	ref := backendRef{
		to:   resolveRef(b.Group, b.Kind, b.Namespace, b.Name, objectRef{kind: serviceKind, namespace: r.namespace}),
		port: portRef{number: ptr.Deref(b.Port, 0), protocol: corev1.ProtocolTCP},
	}
	if !r.mesh {
		ref.from = r.kind
	}
	if r.kind.Kind == udpRoute {
		ref.port.protocol = corev1.ProtocolUDP
	}
	return weightedBackend{ref, ptr.Deref(b.Weight, 1)}
}
