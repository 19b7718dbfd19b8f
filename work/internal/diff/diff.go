// Package diff says how an object on a member differs from what the hub
// wants. It does no I/O, and never gives a Secret's values.
package diff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/wI2L/jsondiff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/work/internal/api"
)

const (
	// maxFields and maxValue keep the details of one object small.
	maxFields = 100
	maxValue  = 256

	redacted = "(redacted)"
)

// Absent is the difference to an object that does not exist.
func Absent() []api.Difference { return []api.Difference{{Path: "/", Hub: "(the whole object)"}} }

// Between gives the first fields that differ, by path. It leaves out the status and what the server keeps for itself,
// and with onlyHubs also the fields that the member alone has.
func Between(hub, member *unstructured.Unstructured, onlyHubs bool) ([]api.Difference, error) {
	patch, err := jsondiff.Compare(content(hub), content(member), jsondiff.UnmarshalFunc(exactly))
	if err != nil {
		return nil, fmt.Errorf("compare the objects: %w", err)
	}
	var found []api.Difference
	for _, op := range patch {
		if onlyHubs && op.Type == jsondiff.OperationAdd {
			continue
		}
		d := api.Difference{Path: op.Path}
		if op.Type != jsondiff.OperationAdd {
			d.Hub = show(op.OldValue, ssa.IsSecret(hub))
		}
		if op.Type != jsondiff.OperationRemove {
			d.Member = show(op.Value, ssa.IsSecret(hub))
		}
		found = append(found, d)
	}
	slices.SortStableFunc(found, func(a, b api.Difference) int { return strings.Compare(a.Path, b.Path) })
	return found[:min(len(found), maxFields)], nil
}

// exactly keeps apart integers that a float64 would not.
func exactly(raw []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// DropLocal removes what each cluster keeps for itself. Sent to another, an owner
// would have the object collected at once, and a revision would be fought over.
func DropLocal(obj *unstructured.Unstructured) {
	for _, field := range []string{"ownerReferences", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	// The last is KubeFleet's copy of the whole manifest.
	for _, key := range []string{"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation", "kubernetes-fleet.io/last-applied-configuration"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", key)
	}
	if len(obj.GetAnnotations()) == 0 {
		obj.SetAnnotations(nil)
	}
}

func content(obj *unstructured.Unstructured) map[string]any {
	obj = ssa.Body(obj, obj.GetNamespace(), true)
	DropLocal(obj)
	unstructured.RemoveNestedField(obj.Object, "metadata", "labels", corev1.LabelMetadataName) // The server adds it.
	if len(obj.GetLabels()) == 0 {
		obj.SetLabels(nil)
	}
	return obj.Object
}

// show hides every value of a Secret, as tools copy its data into annotations.
func show(value any, secret bool) string {
	text, isText := value.(string)
	switch {
	case secret:
		return redacted
	case !isText || text == "":
		raw, _ := json.Marshal(value) // It was decoded from JSON.
		text = string(raw)
	}
	if len(text) > maxValue {
		return strings.ToValidUTF8(text[:maxValue], "") + "…"
	}
	return text
}
