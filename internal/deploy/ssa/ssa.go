// Package ssa says how a manifest is sent with server-side apply, in which
// order, and what the server's refusal means. It sends nothing itself.
package ssa

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object/crd"
)

// Stage is a kind's place in the order of writes.
type Stage int

// The stages.
const (
	Definitions Stage = iota
	Configuration
	Workloads
	// Admission comes last, so that a webhook does not block what will serve it.
	Admission
)

// StageOf gives a kind's stage.
func StageOf(kind schema.GroupKind) Stage {
	switch {
	case kind == schema.GroupKind{Kind: "Namespace"}, crd.Is(kind):
		return Definitions
	case kind.Group == "admissionregistration.k8s.io":
		return Admission
	case new(health.Rules).Method(kind).Data:
		return Configuration
	}
	return Workloads
}

// Body is a copy of the manifest as it is sent. hasStatus means that its kind has a status subresource.
func Body(manifest *unstructured.Unstructured, namespace string, hasStatus bool) *unstructured.Unstructured {
	obj := manifest.DeepCopy()
	obj.SetNamespace(namespace)
	// What kubectl get adds would pin the write to an object that may be long gone.
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if hasStatus {
		delete(obj.Object, "status")
	}
	if IsSecret(obj) {
		foldStringData(obj)
	}
	return obj
}
