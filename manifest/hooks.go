package manifest

import (
	"fmt"
	"strings"
)

// withoutHooks drops the hooks that helm template prints, but helm install would not create.
func withoutHooks(objects []Object) Set {
	var set Set
	for _, obj := range objects {
		if hooks := obj.GetAnnotations()["helm.sh/hook"]; skippedByInstall(hooks) {
			set.Warnings = append(set.Warnings, fmt.Sprintf("%s: %s is a Helm %s hook, and is left out", obj.Source, obj, hooks))
		} else {
			set.Objects = append(set.Objects, obj)
		}
	}
	return set
}

func skippedByInstall(hooks string) bool {
	for hook := range strings.SplitSeq(hooks, ",") {
		switch strings.ToLower(strings.TrimSpace(hook)) {
		case "test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback":
		default:
			return false
		}
	}
	return true
}
