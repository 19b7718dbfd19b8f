package rollout

import (
	"fmt"
	"strings"
)

// Abbreviate joins the first few names, and counts the rest.
func Abbreviate(names []string) string {
	const named = 4
	if len(names) <= named+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
}
