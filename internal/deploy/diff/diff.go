// Package diff finds the fields in which a live object differs from the desired
// one. It never stores anything, and never returns a Secret's values.
package diff

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/wI2L/jsondiff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object/managed"
)

const (
	// maxFields and maxValue keep the result of Between small.
	maxFields = 100
	maxValue  = 256

	redacted = "(redacted)"
)

// ErrIncomparable is wrapped by the errors that do not come from a request.
var ErrIncomparable = errors.New("compare the objects")

// Difference is one field. A value is empty on the side that lacks the field.
type Difference struct {
	// Path is a JSON pointer.
	Path          string
	Desired, Live string
}

// Options configure a comparison. The status, and the metadata that the server sets, are always ignored.
type Options struct {
	// IgnoreClusterLocal ignores what ssa.DropClusterLocal removes.
	IgnoreClusterLocal bool
	// IgnoreLiveOnly ignores the fields that only the live object has.
	IgnoreLiveOnly bool
	// IgnoreFinalizers ignores the object's finalizers.
	IgnoreFinalizers bool
	// IgnoreKey, if set, selects labels and annotations of the object to ignore.
	IgnoreKey func(key string) bool
	// OwnManager, if set, selects the caller's field managers. DryRun then also returns what SetByOthers does.
	OwnManager func(name string) bool
}

// DryRun returns what a forced apply of body by the field manager would change
// in live. The server works that out, so defaults are no difference. If it
// refuses to change an immutable field, the fields of body are compared as they are.
func DryRun(ctx context.Context, conn *kube.Conn, col kube.Collection, manager string, body, live *unstructured.Unstructured, opts Options) ([]Difference, error) {
	if live == nil {
		return Between(body, nil, opts)
	}
	result, err := ssa.Write(ctx, conn, col, body, ssa.Options{Manager: manager, DryRun: true, Force: true, Live: live})
	switch {
	case err == nil && opts.OwnManager != nil:
		return Between(opts.withoutOthersFields(result.Object), live, opts)
	case err == nil:
		return Between(result.Object, live, opts)
	case ssa.Explain(err).Class == ssa.Immutable:
		opts.IgnoreLiveOnly = true
		return Between(body, live, opts)
	}
	return nil, err
}

// SetByOthers returns the fields of an object that only other managers than opts.OwnManager have set.
// The defaults that the server has given to an apply are nobody's, and so are not among them.
func SetByOthers(live *unstructured.Unstructured, opts Options) ([]Difference, error) {
	return Between(opts.withoutOthersFields(live), live, opts)
}

func (o Options) withoutOthersFields(obj *unstructured.Unstructured) *unstructured.Unstructured {
	own, others := managed.Split(managed.Entries(obj), func(e managed.Entry) bool { return o.OwnManager(e.Manager) })
	rest := withoutBulk(obj).DeepCopy()
	managed.RemoveOthers(rest.Object, own, others)
	return rest
}

// Between returns the first fields that differ, sorted by path. live is nil if the object does not exist.
func Between(desired, live *unstructured.Unstructured, opts Options) ([]Difference, error) {
	if live == nil {
		return []Difference{{Path: "/", Desired: "(the whole object)"}}, nil
	}
	found, err := opts.compare(opts.content(desired), opts.content(live), ssa.IsSecret(desired))
	found = found[:min(len(found), maxFields)]
	for i, d := range found {
		found[i].Desired, found[i].Live = shorten(d.Desired), shorten(d.Live)
	}
	return found, err
}

// compare returns all fields in which the content of two objects differs, sorted by path.
func (o Options) compare(desired, live map[string]any, secret bool) ([]Difference, error) {
	patch, err := jsondiff.Compare(desired, live, jsondiff.UnmarshalFunc(unmarshalExact))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrIncomparable, err)
	}
	var found []Difference
	for _, op := range patch {
		if o.IgnoreLiveOnly && op.Type == jsondiff.OperationAdd {
			continue
		}
		d := Difference{Path: op.Path}
		if op.Type != jsondiff.OperationAdd {
			d.Desired = format(op.OldValue, secret)
		}
		if op.Type != jsondiff.OperationRemove {
			d.Live = format(op.Value, secret)
		}
		found = append(found, d)
	}
	slices.SortStableFunc(found, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return found, nil
}

// Equal reports whether Between, with no options, finds no difference between two objects that the server has returned.
func Equal(a, b *unstructured.Unstructured) bool {
	return reflect.DeepEqual(Options{}.content(a), Options{}.content(b))
}

// Digest returns a hash of the fields that Equal compares.
func Digest(obj *unstructured.Unstructured) [sha256.Size]byte {
	raw, _ := json.Marshal(Options{}.content(obj)) // It was decoded from JSON.
	return sha256.Sum256(raw)
}

// content returns the fields that are compared.
func (o Options) content(obj *unstructured.Unstructured) map[string]any {
	obj = ssa.Body(withoutBulk(obj), obj.GetNamespace(), true)
	if o.IgnoreClusterLocal {
		ssa.DropClusterLocal(obj)
	}
	unstructured.RemoveNestedField(obj.Object, "metadata", "labels", corev1.LabelMetadataName) // The server adds it.
	if o.IgnoreFinalizers {
		obj.SetFinalizers(nil)
	}
	if o.IgnoreKey != nil {
		obj.SetLabels(o.withoutIgnoredKeys(obj.GetLabels()))
		obj.SetAnnotations(o.withoutIgnoredKeys(obj.GetAnnotations()))
	}
	if len(obj.GetLabels()) == 0 {
		obj.SetLabels(nil)
	}
	if len(obj.GetAnnotations()) == 0 {
		obj.SetAnnotations(nil)
	}
	return obj.Object
}

func (o Options) withoutIgnoredKeys(pairs map[string]string) map[string]string {
	maps.DeleteFunc(pairs, func(key, _ string) bool { return o.IgnoreKey(key) })
	return pairs
}

// withoutBulk spares ssa.Body from copying the status and the managed fields, which are most of a live object.
func withoutBulk(obj *unstructured.Unstructured) *unstructured.Unstructured {
	rest := maps.Clone(obj.Object)
	delete(rest, "status")
	if metadata, isMap := rest["metadata"].(map[string]any); isMap {
		metadata = maps.Clone(metadata)
		delete(metadata, "managedFields")
		rest["metadata"] = metadata
	}
	return &unstructured.Unstructured{Object: rest}
}

// unmarshalExact keeps integers apart that are equal as float64.
func unmarshalExact(raw []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// format redacts every value of a Secret, because tools copy its data into annotations.
func format(value any, secret bool) string {
	text, isText := value.(string)
	switch {
	case secret:
		return redacted
	case !isText || text == "":
		raw, _ := json.Marshal(value) // It was decoded from JSON.
		return string(raw)
	}
	return text
}

func shorten(text string) string {
	if len(text) > maxValue {
		return strings.ToValidUTF8(text[:maxValue], "") + "…"
	}
	return text
}
