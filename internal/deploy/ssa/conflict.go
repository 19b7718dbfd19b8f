package ssa

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/internal/kube"
)

// Conflict is a field that another manager owns.
type Conflict struct {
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

func describeConflicts(conflicts []Conflict) string {
	const shown = 3
	fields := map[string][]string{}
	for _, c := range conflicts {
		fields[c.Manager] = append(fields[c.Manager], c.Field)
	}
	var parts []string
	for _, manager := range slices.Sorted(maps.Keys(fields)) {
		owned := fields[manager]
		part := fmt.Sprintf("%q manages %s", manager, strings.Join(owned[:min(len(owned), shown)], ", "))
		if len(owned) > shown {
			part += fmt.Sprintf(" and %d more", len(owned)-shown)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
