package kube

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Collection is one resource in one namespace, or in all of them.
type Collection struct {
	Resource  schema.GroupVersionResource
	Kind      string
	Namespace string
	// MetadataOnly keeps specs, statuses and a Secret's data off the wire.
	MetadataOnly bool
	// AsTable asks a cache for the objects' Rows, which it cannot watch.
	AsTable bool
	// ManagedFields asks a cache to keep the objects' managedFields in full, and kubectl's record of its last apply.
	ManagedFields bool
}

// Filter narrows a list or a watch.
type Filter struct{ Labels, Fields string }

// Labels returns a selector, which may be nil, as text. String alone would turn labels.Nothing into everything.
func Labels(selector labels.Selector) string {
	if selector == nil {
		return ""
	}
	if _, selectable := selector.Requirements(); !selectable {
		return "nothing,!nothing"
	}
	return selector.String()
}

// ByName returns the Filter for one object.
func ByName(name string) Filter {
	return Filter{Fields: fields.OneTermEqualSelector("metadata.name", name).String()}
}

// CheckNames returns an error if a name or a namespace cannot be a segment of a URL's path.
func CheckNames(names ...string) error {
	for _, name := range names {
		if problems := content.IsPathSegmentName(name); len(problems) > 0 {
			return fmt.Errorf("%q is not a valid name: it %s", name, problems[0])
		}
	}
	return nil
}

// VersionPath returns the URL path of a group version.
func VersionPath(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return "/api/" + gv.Version
	}
	return "/apis/" + gv.String()
}
