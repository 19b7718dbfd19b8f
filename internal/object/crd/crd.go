// Package crd reads what a CustomResourceDefinition declares. It never asks a
// cluster whether that is served.
package crd

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Definition is the kind that a CRD defines.
type Definition struct {
	schema.GroupKind
	Namespaced bool
	// Served are the versions that it serves.
	Served           []string
	Plural, Singular string
	ShortNames       []string
	// status says for each version whether it has a status subresource.
	status map[string]bool
}

// LacksStatus reports whether a version is defined, and has no status subresource.
func (d Definition) LacksStatus(version string) bool {
	has, defined := d.status[version]
	return defined && !has
}

// Is reports whether a kind is CustomResourceDefinition.
func Is(kind schema.GroupKind) bool {
	return kind == schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
}

// Read returns what it can parse of a CRD, and leaves validating it to the server.
func Read(obj *unstructured.Unstructured) Definition {
	d := Definition{status: map[string]bool{}}
	d.Plural, _, _ = unstructured.NestedString(obj.Object, "spec", "names", "plural")
	d.Singular, _, _ = unstructured.NestedString(obj.Object, "spec", "names", "singular")
	d.ShortNames, _, _ = unstructured.NestedStringSlice(obj.Object, "spec", "names", "shortNames")
	d.Group, _, _ = unstructured.NestedString(obj.Object, "spec", "group")
	d.Kind, _, _ = unstructured.NestedString(obj.Object, "spec", "names", "kind")
	scope, _, _ := unstructured.NestedString(obj.Object, "spec", "scope")
	d.Namespaced = scope != "Cluster"
	field, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "versions")
	versions, _ := field.([]any)
	for _, item := range versions {
		version, _ := item.(map[string]any)
		name, _ := version["name"].(string)
		status, _, _ := unstructured.NestedFieldNoCopy(version, "subresources", "status")
		// v1beta1, which old dumps hold, could declare it for all versions at once.
		shared, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "subresources", "status")
		d.status[name] = status != nil || shared != nil
		if served, _ := version["served"].(bool); served {
			d.Served = append(d.Served, name)
		}
	}
	return d
}
