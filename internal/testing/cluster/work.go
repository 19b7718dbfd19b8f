package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/upyet/upyet/internal/object/crd"
)

// In sets the namespace of a manifest built by this package.
func In(namespace, document string) string {
	return strings.Replace(document, "metadata: {", "metadata: {namespace: "+namespace+", ", 1)
}

// Work returns a Work with the manifests. strategy is the fields of its applyStrategy, and may be empty.
func Work(name, strategy string, manifests ...string) string {
	spec := []string{fmt.Sprintf("workload: {manifests: [%s]}", strings.Join(manifests, ", "))}
	if strategy != "" {
		spec = append(spec, "applyStrategy: "+flow(strategy))
	}
	return object("placement.kubernetes-fleet.io/v1beta1", "Work", name, spec...)
}

// ApplyStream applies YAML documents, each in its own namespace, and returns once discovery lists the kinds that they define.
func (c *Cluster) ApplyStream(t testing.TB, stream []byte) {
	t.Helper()
	for document := range strings.SplitSeq("\n"+string(stream), "\n---\n") {
		if strings.TrimSpace(document) == "" {
			continue
		}
		obj := Parse(t, document)
		c.Apply(t, obj.GetNamespace(), document)
		if crd.Is(obj.GroupVersionKind().GroupKind()) {
			d := crd.Read(obj)
			for _, version := range d.Served {
				c.awaitKind(t, d.Group+"/"+version, d.Kind)
			}
		}
	}
}
