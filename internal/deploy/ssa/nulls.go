package ssa

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
)

// dropNulls leaves out the fields that have no value, as kubectl apply does. The server would store
// one in a map of strings as "". Only its schema knows whether a null means something in a custom
// kind, as it does in a HelmRelease's values, so those stay until the server refuses them.
func dropNulls(obj *unstructured.Unstructured) {
	within := obj.Object
	if !object.IsBuiltIn(obj.GroupVersionKind().GroupKind()) {
		within, _ = obj.Object["metadata"].(map[string]any)
	}
	deleteNulls(within, "", func(string) bool { return true })
}

// dropRefusedNulls removes the nulls that the error is about, and reports whether there were any.
func dropRefusedNulls(obj *unstructured.Unstructured, err error) bool {
	refused, message := sets.New(RefusedFields(err)...), kube.Status(err).Message
	return deleteNulls(obj.Object, "", func(path string) bool {
		return refused.Has(path[1:]) || strings.Contains(message, " "+path+": field not declared in schema")
	})
}

// deleteNulls removes the null fields that match from a JSON value, and reports whether there were any.
// A path is spelled as in the server's errors.
func deleteNulls(value any, path string, matches func(path string) bool) (found bool) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if field == nil && matches(path+"."+name) {
				delete(value, name)
				found = true
			} else if isContainer(field) {
				found = deleteNulls(field, path+"."+name, matches) || found
			}
		}
	case []any:
		for i, item := range value {
			found = isContainer(item) && deleteNulls(item, fmt.Sprintf("%s[%d]", path, i), matches) || found
		}
	}
	return found
}

func isContainer(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// refusesNull reports whether the server found a null where a custom kind allows none. An apply
// makes one itself when it removes the last field of an object that another manager keeps.
func refusesNull(err error) bool {
	details := kube.Status(err).Details
	return details != nil && slices.ContainsFunc(details.Causes, func(c metav1.StatusCause) bool { return strings.HasPrefix(c.Message, `Invalid value: "null"`) })
}
