// Package jsonpatch builds RFC 6902 patches that have a precondition. It sends nothing.
package jsonpatch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// Patch is a JSON patch.
type Patch []string

// AtVersion begins a patch that fails with a conflict unless the object has this resource version.
func AtVersion(version string) Patch { return Set(nil, "/metadata/resourceVersion", version) }

// OnUID begins a patch that is refused unless the object has this UID.
func OnUID(uid types.UID) Patch {
	return Patch{fmt.Sprintf(`{"op":"test","path":"/metadata/uid","value":%q}`, uid)}
}

// Set returns p with an operation that adds a field, or replaces it.
func Set[T any](p Patch, path string, value T) Patch {
	raw, _ := json.Marshal(value) // The API's types always encode.
	return append(slices.Clip(p), fmt.Sprintf(`{"op":"add","path":%q,"value":%s}`, path, raw))
}

// Remove returns p with an operation that removes a field.
func Remove(p Patch, path string) Patch {
	return append(slices.Clip(p), fmt.Sprintf(`{"op":"remove","path":%q}`, path))
}

// Escape returns a key as a segment of a path.
func Escape(key string) string { return strings.NewReplacer("~", "~0", "/", "~1").Replace(key) }

// Bytes returns the body of the request.
func (p Patch) Bytes() []byte { return []byte("[" + strings.Join(p, ",") + "]") }
