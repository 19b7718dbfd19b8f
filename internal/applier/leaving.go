package applier

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
)

// leaving holds the objects that a release is about to prune.
type leaving struct {
	refs []object.Ref

	readPorts sync.Once
	// ports maps a node port to the Service that has it.
	ports map[string]object.Ref
}

// curedByPruning returns an object that has left the input, and that may have what a refused one wants: a node port, a host or room in a quota.
func (r *run) curedByPruning(n *node, v health.Verdict) (object.Ref, bool) {
	refs := r.leaving.refs
	if match := portText.FindStringSubmatch(v.Message); match != nil && len(refs) > 0 {
		r.leaving.readPorts.Do(r.readLeavingPorts)
		service, found := r.leaving.ports[match[1]]
		return service, found
	}
	if v.Reason != Denied {
		return object.Ref{}, false
	}
	// A webhook that keeps hosts apart need not name the other object.
	quota, taken := strings.Contains(v.Message, "exceeded quota"), takenWords.MatchString(v.Message)
	i := slices.IndexFunc(refs, func(old object.Ref) bool {
		return old.Kind == n.Ref.Kind && (taken || strings.Contains(v.Message, old.Namespace+"/"+old.Name) || quota && old.Namespace == n.Ref.Namespace)
	})
	if i < 0 && quota && object.PodSpec(n.Manifest) != nil {
		i = slices.IndexFunc(refs, func(old object.Ref) bool {
			return old.Namespace == n.Ref.Namespace && (old.Kind.Group == "apps" || old.Kind.Group == "batch")
		})
	}
	if i < 0 {
		return object.Ref{}, false
	}
	return refs[i], true
}

func (r *run) readLeavingPorts() {
	r.leaving.ports = map[string]object.Ref{}
	for _, ref := range r.leaving.refs {
		if ref.Kind != serviceKind {
			continue
		}
		col := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("services"), Kind: serviceKind.Kind, Namespace: ref.Namespace}
		service, err := r.conn.Get(r.writeCtx, col, ref.Name)
		if err != nil {
			continue // The refusal then stands.
		}
		for _, port := range nodePorts(service) {
			r.leaving.ports[port] = ref
		}
	}
}
