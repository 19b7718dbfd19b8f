package ssa

import (
	"context"
	"regexp"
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
// kind, as it does in a HelmRelease's values, so those stay until the server has been asked.
func dropNulls(obj *unstructured.Unstructured) {
	found, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "metadata", "annotations")
	annotations, _ := found.(map[string]any)
	for key, value := range annotations {
		if value == nil {
			annotations[key] = "" // kubectl makes this one exception, and an annotation may count by its presence.
		}
	}
	within := obj.Object
	if !object.IsBuiltIn(obj.GroupVersionKind().GroupKind()) {
		within, _ = obj.Object["metadata"].(map[string]any)
	}
	deleteNulls(within, "", func(string) bool { return true })
}

// dropMeaninglessNulls has a dry run show which nulls the schema of a custom kind keeps, and removes the others. An
// apply would refuse some, and own the rest though they are never stored. A null that Live has needs no dry run.
func (w *writer) dropMeaninglessNulls(ctx context.Context) error {
	if object.IsBuiltIn(w.body.GroupVersionKind().GroupKind()) || nullsOf(w.Live).IsSuperset(nullsOf(w.body)) {
		return nil
	}
	trial := &writer{
		Options: Options{Manager: w.Manager, DryRun: true, Force: true, Live: w.Live, TakeOver: w.TakeOver},
		conn:    w.conn, col: w.col, body: w.body.DeepCopy(),
	}
	written, err := trial.update(ctx)
	if err == nil {
		kept := nullsOf(written.Object)
		deleteNulls(w.body.Object, "", func(path string) bool { return !kept.Has(path) })
	} else if class := Explain(err).Class; class == Outage || class == Race && w.Live != nil {
		return err
	}
	return nil // A refusal is for the write to report, if it is refused too.
}

// nullsOf returns the paths of the null fields of an object, which may be nil.
func nullsOf(obj *unstructured.Unstructured) sets.Set[string] {
	paths := sets.New[string]()
	if obj != nil {
		deleteNulls(obj.Object, "", func(path string) bool { paths.Insert(path); return false })
	}
	return paths
}

// listItem is a list's item in a path. Errors name it by its key, or by its index in the merged object.
var listItem = regexp.MustCompile(`\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\]`)

// dropRefusedNulls removes the nulls that the error is about, from all items of a list, and reports whether there were any.
func dropRefusedNulls(obj *unstructured.Unstructured, err error) bool {
	if err == nil {
		return false
	}
	refused := sets.New[string]()
	for _, field := range RefusedFields(err) {
		refused.Insert("." + listItem.ReplaceAllString(field, ""))
	}
	message := " " + listItem.ReplaceAllString(kube.Status(err).Message, "")
	return deleteNulls(obj.Object, "", func(path string) bool { return refused.Has(path) || strings.Contains(message, " "+path+undeclared) })
}

// deleteNulls removes the null fields that match from a JSON value, and reports whether there were any.
// A path has the names of the fields, each after a dot, and nothing for a list's item.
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
		for _, item := range value {
			found = deleteNulls(item, path, matches) || found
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
