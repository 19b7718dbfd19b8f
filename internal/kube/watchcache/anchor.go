package watchcache

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// An anchor leads from a changed object to the queries that it may concern,
// and back, without a scan. It is an owner, or a namespace with a name, a
// label or neither. The zero anchor holds every object.
type anchor struct {
	owner           types.UID
	namespace, name string
	label, value    string
	// ofPods means that the label is on the object's pod template.
	ofPods bool
}

func named(name types.NamespacedName) anchor {
	return anchor{namespace: name.Namespace, name: name.Name}
}

// anchorsOf leaves out the zero anchor and the name, which need no index.
func anchorsOf(obj *unstructured.Unstructured) (anchors []anchor) {
	if owner := ownerOf(obj); owner != "" {
		anchors = append(anchors, anchor{owner: owner})
	}
	if obj == nil || obj.GetNamespace() == "" {
		return anchors
	}
	namespace := obj.GetNamespace()
	anchors = append(anchors, anchor{namespace: namespace})
	for _, ofPods := range []bool{false, true} {
		for label, value := range labelsOf(obj, ofPods) {
			anchors = append(anchors, anchor{namespace: namespace, label: label, value: value, ofPods: ofPods})
		}
	}
	return anchors
}

// anchorsFor gives one or more anchors, of which each holds all that the query can match.
func anchorsFor(q Query, selector labels.Selector) (anchors []anchor) {
	switch {
	case q.Name != "":
		return []anchor{{namespace: q.Namespace, name: q.Name}}
	case q.Owner != "":
		return []anchor{{owner: q.Owner}}
	}
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if value, exact := selector.RequiresExactMatch(r.Key()); exact && q.Namespace != "" {
			anchors = append(anchors, anchor{namespace: q.Namespace, label: r.Key(), value: value, ofPods: q.ByPodTemplate})
		}
	}
	if len(anchors) == 0 {
		return []anchor{{namespace: q.Namespace}}
	}
	return anchors
}

func labelsOf(obj *unstructured.Unstructured, ofPods bool) labels.Set {
	if !ofPods {
		return obj.GetLabels()
	}
	set, _, _ := unstructured.NestedStringMap(obj.Object, "spec", "template", "metadata", "labels")
	return set
}

func ownerOf(obj *unstructured.Unstructured) types.UID {
	if obj == nil {
		return ""
	}
	if obj.GetKind() == eventKind {
		uid, _, _ := unstructured.NestedString(obj.Object, "involvedObject", "uid")
		return types.UID(uid)
	}
	if ref := metav1.GetControllerOfNoCopy(obj); ref != nil {
		return ref.UID
	}
	return ""
}
