package route

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
)

// granted checks a reference that may lead into another namespace.
func (j *judge) granted(from schema.GroupKind, to objectRef) finding {
	if to.namespace == j.namespace {
		return available(Reachable, "")
	}
	source := objectRef{kind: from, namespace: j.namespace}
	grants, err := find[*gatewayv1.ReferenceGrant](j, Query{Kind: grantKind, Namespace: to.namespace, Mentions: j.namespace})
	switch {
	case errors.Is(err, ErrNotServed):
		return notYet(RefNotPermitted, "a reference from namespace %s needs a ReferenceGrant, and the cluster does not serve that API", j.namespace)
	case errors.Is(err, ErrLeftOut):
		f := newFinding(health.Unknown, Unreadable, "%s needs a ReferenceGrant in namespace %s, and %v", j.displayName(to), to.namespace, err)
		f.err = err
		return f
	case err != nil:
		return unreadable("the ReferenceGrants in namespace "+to.namespace, err)
	}
	for _, grant := range grants {
		if grantsAccessTo(grant, to) && slices.ContainsFunc(grant.Spec.From, func(f gatewayv1.ReferenceGrantFrom) bool { return grantSource(f) == source }) {
			return available(Reachable, "")
		}
	}
	return notYet(RefNotPermitted, "no ReferenceGrant in namespace %s lets %ss in namespace %s refer to it", to.namespace, from.Kind, j.namespace)
}

func grantSource(from gatewayv1.ReferenceGrantFrom) objectRef {
	return objectRef{kind: schema.GroupKind{Group: string(from.Group), Kind: string(from.Kind)}, namespace: string(from.Namespace)}
}

func grantsAccessTo(grant *gatewayv1.ReferenceGrant, to objectRef) bool {
	return slices.ContainsFunc(grant.Spec.To, func(t gatewayv1.ReferenceGrantTo) bool {
		return string(t.Group) == to.kind.Group && string(t.Kind) == to.kind.Kind && (t.Name == nil || string(*t.Name) == to.name)
	})
}
