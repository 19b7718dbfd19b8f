package rollout

import (
	"fmt"
	"strings"
)

// Some names a few members, and counts the rest.
func Some(names []string) string {
	const named = 4
	if len(names) <= named+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
}
