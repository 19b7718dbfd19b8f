// Package phrase words the parts that many messages share.
package phrase

import (
	"fmt"
	"strings"
)

// List joins the first few names, and counts the rest.
func List(names []string) string {
	const named = 4
	if len(names) <= named+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
}
