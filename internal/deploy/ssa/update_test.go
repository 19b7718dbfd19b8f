package ssa

import (
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// typedError is how the server refuses to apply an object that does not fit its schema.
func typedError(problems ...string) error {
	message := problems[0]
	if len(problems) > 1 {
		message = "errors:\n  " + strings.Join(problems, "\n  ")
	}
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: 500, Message: "failed to create typed patch object (a/b; apps/v1, Kind=Deployment): " + message}}
}

func TestUnkeyedItems(t *testing.T) {
	const (
		repeated = `.spec.containers[name="a"].env: duplicate entries for key [name="A"]`
		nameless = `.spec.volumes: element 0: associative list with keys has an element that omits key field "name" (and doesn't have default value)`

		keepOne = `spec.containers[name="a"].env has [name="A"] more than once; keep only one`
	)
	for name, c := range map[string]struct {
		err  error
		want []string
	}{
		"no error":             {nil, nil},
		"twice":                {typedError(repeated), []string{keepOne}},
		"three times":          {typedError(repeated, repeated), []string{keepOne}},
		"both faults":          {typedError(repeated, nameless), []string{keepOne, "spec.volumes has an item with no name; remove it"}},
		"another fault too":    {typedError(repeated, ".spce"+undeclared), nil},
		"said by someone else": {apierrors.NewBadRequest(repeated), nil},
	} {
		if got := unkeyedItems(c.err); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
