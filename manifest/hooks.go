package manifest

import (
	"fmt"
	"strings"

	"github.com/upyet/upyet/internal/object"
)

// withoutHooks drops the hooks that helm template prints, but helm install would not create.
func withoutHooks(objects []Object) Set {
	var set Set
	for _, obj := range objects {
		if hooks := obj.GetAnnotations()[object.HelmHookAnnotation]; skippedByInstall(hooks) {
			set.Warnings = append(set.Warnings, fmt.Sprintf("%s: %s is a Helm %s hook, and is left out", obj.Source, obj, hooks))
		} else {
			set.Objects = append(set.Objects, obj)
		}
	}
	return set
}

func splitHooks(objects []Object) (ordinary, hooks []Object) {
	for _, obj := range objects {
		if object.IsHelmHook(obj) {
			hooks = append(hooks, obj)
		} else {
			ordinary = append(ordinary, obj)
		}
	}
	return ordinary, hooks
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
