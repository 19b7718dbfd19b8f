package route

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
)

// A backendRef is a rule's reference to a backend.
type backendRef struct {
	// from is the kind that a ReferenceGrant must allow. It is empty if no grant is needed.
	from schema.GroupKind
	to   objectRef
	// port has a name or a number, and a protocol.
	port portRef
}

type portRef struct {
	name     string
	number   int32
	protocol corev1.Protocol
}

type backendResult struct {
	finding
	addresses Addresses
}

// useAnnotation is the port name by which an Ingress hands a path to an action of the AWS load balancer controller.
const useAnnotation = "use-annotation"

func (j *judge) judgeBackend(ref backendRef) backendResult {
	if f, ok := j.backends[ref]; ok {
		return f
	}
	var f backendResult
	svc, port, link := j.resolve(ref)
	f.finding = link
	if port != nil {
		f.addresses, f.finding = j.port(svc, port)
	}
	j.backends[ref] = f
	return f
}

// resolve returns the Service port that a reference names, or else a finding that says why there is none.
func (j *judge) resolve(ref backendRef) (*corev1.Service, *corev1.ServicePort, finding) {
	if !ref.from.Empty() {
		if f := j.granted(ref.from, ref.to); !f.ok() {
			return nil, nil, f
		}
	}
	if ref.to.kind != serviceKind || ref.port.name == useAnnotation {
		return nil, nil, newFinding(health.Untrackable, OtherKind, "only its controller knows where it leads").warn("upyet cannot tell whether %s answers", j.displayName(ref.to))
	}
	svc, err := get[*corev1.Service](j, ref.to)
	switch {
	case err != nil:
		return nil, nil, unreadable(j.displayName(ref.to), err)
	case svc == nil:
		return nil, nil, notYet(BackendNotFound, "does not exist")
	case svc.DeletionTimestamp != nil:
		return nil, nil, notYet(health.Deleting, "is being deleted")
	case svc.Spec.Type == corev1.ServiceTypeExternalName:
		return nil, nil, finding{Verdict: ownVerdict(svc)}
	}
	i := slices.IndexFunc(svc.Spec.Ports, func(p corev1.ServicePort) bool {
		return protocol(p.Protocol) == ref.port.protocol && (ref.port.name == "" && p.Port == ref.port.number || ref.port.name != "" && p.Name == ref.port.name)
	})
	if i >= 0 {
		return svc, &svc.Spec.Ports[i], available(Reachable, "")
	}
	names := make([]string, len(svc.Spec.Ports))
	for i, p := range svc.Spec.Ports {
		names[i] = portName(p)
	}
	if ref.port.name == "" && ref.port.number == 0 {
		return nil, nil, notYet(PortNotFound, "the reference names no port; its ports are: %s", formatList(names))
	}
	wanted := cmp.Or(ref.port.name, portName(corev1.ServicePort{Port: ref.port.number, Protocol: ref.port.protocol}))
	f := notYet(PortNotFound, "has no port %s; its ports are: %s", wanted, formatList(names))
	if slices.ContainsFunc(svc.Spec.Ports, func(p corev1.ServicePort) bool { return p.TargetPort.String() == wanted }) {
		// This is a common mistake, which ingress-nginx accepts.
		f = f.withMessage("%s; %s is a target port, which few controllers accept here", f.Message, wanted).markProbeable()
	}
	return nil, nil, f
}

// secret checks that a certificate's Secret exists.
func (j *judge) secret(target objectRef) finding {
	switch obj, err := get[*metav1.PartialObjectMetadata](j, target); {
	case err != nil:
		return unreadable(j.displayName(target), err).availableIfLeftOut()
	case obj == nil:
		return j.asCause(target, notYet(SecretNotFound, "does not exist")).withMessage("its certificate, %s, does not exist", j.displayName(target))
	}
	return available(Reachable, "")
}
