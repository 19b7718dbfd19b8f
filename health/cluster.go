package health

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func customResourceDefinition(obj *unstructured.Unstructured, _ Env) Verdict {
	switch names, established := conditionOf(obj, "NamesAccepted"), conditionOf(obj, "Established"); {
	case names.stale:
		return stale(obj.GetGeneration())
	case names.isFalse():
		return verdict(Failed, NamesNotAccepted, "%s", detail("its names are not accepted", names.message))
	case names.isTrue() && established.isTrue():
		// Established is written only once, so its generation says nothing.
		v := available(Established, "established")
		if c := conditionOf(obj, "NonStructuralSchema"); c.isTrue() {
			v = v.warn("%s", detail("its schema is not structural", c.message))
		}
		return v
	}
	return notYet(NotEstablished, "not established yet")
}

func apiService(obj *unstructured.Unstructured, _ Env) Verdict { return byCondition(obj, "Available") }

func namespace(ns *corev1.Namespace, _ Env) Verdict {
	switch ns.Status.Phase {
	case corev1.NamespaceActive:
		return available(Ready, "active")
	case corev1.NamespaceTerminating:
		return verdict(Terminating, Deleting, "being deleted")
	}
	return notYet(NoStatus, "not active yet")
}

func node(obj *unstructured.Unstructured, _ Env) Verdict {
	v := byCondition(obj, "Ready")
	if cordoned, _ := field(obj.Object, "spec", "unschedulable").(bool); cordoned {
		v = v.warn("it is cordoned, and takes no new pods")
	}
	return v
}
