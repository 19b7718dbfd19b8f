package ssa

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/phrase"
)

// Conflict is a field that another manager owns.
type Conflict struct {
	// Manager is empty for a count that was scaled to 0, which the server records for nobody.
	Field, Manager string
	// Scale means that the field was set through the scale subresource.
	Scale bool
}

var conflictText = regexp.MustCompile(`^conflict with ("(?:[^"\\]|\\.)*")( with subresource "scale")?`)

// Conflicts returns the conflicts that made an apply fail. The error may be nil.
func Conflicts(err error) []Conflict {
	status := kube.Status(err)
	if status.Details == nil {
		return nil
	}
	var conflicts []Conflict
	for _, cause := range status.Details.Causes {
		if cause.Type != metav1.CauseTypeFieldManagerConflict {
			continue
		}
		c := Conflict{Field: cause.Field, Manager: cause.Message}
		if match := conflictText.FindStringSubmatch(cause.Message); match != nil {
			c.Manager, _ = strconv.Unquote(match[1])
			c.Scale = match[2] != ""
		}
		conflicts = append(conflicts, c)
	}
	return conflicts
}

// conflictError returns the error with which the server reports these conflicts.
func conflictError(conflicts []Conflict) error {
	causes := make([]metav1.StatusCause, len(conflicts))
	for i, c := range conflicts {
		causes[i] = metav1.StatusCause{Type: metav1.CauseTypeFieldManagerConflict, Field: c.Field, Message: fmt.Sprintf("conflict with %q", c.Manager)}
		if c.Scale {
			causes[i].Message += ` with subresource "scale"`
		}
	}
	return apierrors.NewApplyConflict(causes, describeConflicts(conflicts))
}

func describeConflicts(conflicts []Conflict) string {
	fields := map[string][]string{}
	for _, c := range conflicts {
		fields[c.Manager] = append(fields[c.Manager], c.Field)
	}
	var parts []string
	for _, manager := range slices.Sorted(maps.Keys(fields)) {
		parts = append(parts, fmt.Sprintf("%q manages %s", manager, phrase.List(fields[manager])))
	}
	return strings.Join(parts, "; ")
}
