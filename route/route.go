// Package route answers whether a Service, an Ingress, a Gateway or a Gateway
// API route reaches a ready backend, and names the first broken link of
//
//	listener or class → rule → backend reference → grant → Service port → ready endpoints
//
// It does no I/O and never reads the clock. A link that could not be read is
// Unknown, never absent and never Available.
//
// Put what you have read into [Objects], and call [Judge]. [Endpoints] returns the
// addresses of one Service port.
package route

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
)

// Result is the verdict on a whole object, and on its parts.
type Result struct {
	// Verdict is that of the worst link, and of the first among equals. Its
	// Causes lead from there down to the pods.
	health.Verdict
	// Err is the Source's error, if that is what made the verdict Unknown.
	Err error
	// Class is an Ingress's class. It is empty if it has none, or names an IngressClass that does not exist.
	Class string
	// Parents has one entry for each of a route's parentRefs, in their order.
	Parents []Parent
	// Rules has one entry for each of a route's rules, in their order. For an
	// Ingress it has one for each path of each rule, and then the default backend.
	Rules []Rule
	// Probe is set for an Ingress or an HTTPRoute that is Available, or lacks
	// nothing that a real request could not prove.
	Probe *Probe
}

// Parent is a route's attachment to one Gateway.
type Parent struct {
	// Ref has its group, kind and namespace filled in.
	Ref gatewayv1.ParentReference
	// Attachment is computed from the specs, whatever a status says. Its reasons are those of a route's
	// Accepted condition.
	Attachment health.Verdict
	// Listeners are those that admit the route.
	Listeners []Listener
}

// Listener is a listener that admits a route.
type Listener struct {
	Name     gatewayv1.SectionName
	Protocol gatewayv1.ProtocolType
	Port     gatewayv1.PortNumber
	// Hostnames are what the listener's and the route's have in common. An empty one matches any host.
	Hostnames []string
}

// Rule is the verdict on one rule's backends.
type Rule struct {
	// Name is for people, such as "rule 2 (/api)".
	Name string
	health.Verdict
	// ReadyWeight is the part of Weight that reaches a ready backend.
	Weight, ReadyWeight int64
	// Backends leaves out those of weight 0.
	Backends []Backend
}

// Backend is the verdict on one reference to a Service port, or to something else.
type Backend struct {
	Kind            schema.GroupKind
	Namespace, Name string
	Weight          int32
	health.Verdict
	// Addresses is empty unless the reference is allowed, and leads to a port.
	Addresses Addresses
}

// Covers reports whether Judge knows the kind.
func Covers(kind schema.GroupKind) bool {
	kind = currentGroupKind(kind)
	return kind == serviceKind || kind == ingressKind || kind == gatewayKind || isRoute(kind)
}

// Judge follows an object's chain. The object is typed or unstructured, in any
// version, and is not changed. A kind that Covers does not report is Unknown.
func Judge(obj runtime.Object, source Source) Result {
	decoded, err := Decode(obj)
	if err != nil {
		return malformed(err).result()
	}
	meta, ok := decoded.(metav1.Object)
	if !ok || !Covers(kindOf(decoded)) {
		return newFinding(health.Unknown, health.MalformedObject, "not a Service, an Ingress, a Gateway or a route").result()
	}
	j := &judge{source: source, namespace: meta.GetNamespace(), backends: map[backendRef]backendResult{}}
	var r Result
	switch o := decoded.(type) {
	case *corev1.Service:
		r = j.service(o).result()
	case *networkingv1.Ingress:
		r = j.ingress(o)
	case *gatewayv1.Gateway:
		r = j.gateway(o).result()
	default:
		r = j.route(readRoute(decoded))
	}
	if meta.GetDeletionTimestamp() != nil {
		r.Verdict, r.Err, r.Probe = ownVerdict(decoded), nil, nil
	}
	return r
}

// A judge holds the state of one call of Judge.
type judge struct {
	source Source
	// namespace is that of the judged object.
	namespace string
	// backends caches results, as many rules may have the same backend.
	backends map[backendRef]backendResult
}
