package ssa

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	validation "k8s.io/apimachinery/pkg/util/validation/field"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestBodyDropsNullsExceptInACustomKindsOwnFields(t *testing.T) {
	const given, metadata = "metadata: {labels: {a: null}, annotations: {a: null}}, spec: {a: null, l: [{a: null}, null]}", `metadata: {labels: {}, annotations: {a: ""}}, `
	for apiVersion, want := range map[string]string{
		"v1":                   metadata + "spec: {l: [{}, null]}",
		"networking.k8s.io/v1": metadata + "spec: {l: [{}, null]}",
		"example.com/v1":       metadata + "spec: {a: null, l: [{a: null}, null]}",
	} {
		head := "{apiVersion: " + apiVersion + ", kind: A, "
		if diff := cmp.Diff(tc.Parse(t, head+want+"}"), Body(tc.Parse(t, head+given+"}"), "", false)); diff != "" {
			t.Errorf("%s: -want +got\n%s", apiVersion, diff)
		}
	}
}

func TestOnlyRefusedNullsAreDropped(t *testing.T) {
	const all = "a: null, b: 1, l: [{a: null}, {a: null, b: null}]"
	invalid := func(path string) error {
		return apierrors.NewInvalid(schema.GroupKind{}, "a", validation.ErrorList{validation.Invalid(validation.NewPath(path), "null", "must be of type object")})
	}
	for name, c := range map[string]struct {
		err  error
		want string
	}{
		"no error":                  {nil, all},
		"no answer":                 {errors.New("refused"), all},
		"a field with a value":      {invalid("spec.b"), all},
		"a field":                   {invalid("spec.a"), "b: 1, l: [{a: null}, {a: null, b: null}]"},
		"an item after others' own": {invalid("spec.l[5].a"), "a: null, b: 1, l: [{}, {b: null}]"},
		"an unknown field":          {typedError(".spec.a" + undeclared), "b: 1, l: [{a: null}, {a: null, b: null}]"},
		"the same by an item's key": {typedError(`.spec.l[name="]"].b` + undeclared), "a: null, b: 1, l: [{a: null}, {a: null}]"},
		"the same in a create": {
			inApplyWords(apierrors.NewBadRequest(`cannot be handled as a Widget: strict decoding error: unknown field "spec.a", unknown field "spec.l[1].b"`)),
			"b: 1, l: [{a: null}, {a: null}]",
		},
	} {
		obj := widget(t, all)
		dropped := dropRefusedNulls(obj, c.err)
		if diff := cmp.Diff(widget(t, c.want), obj); diff != "" || dropped != (c.want != all) {
			t.Errorf("%s: dropped is %t, and -want +got\n%s", name, dropped, diff)
		}
	}
}
