package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GuessResource returns a kind's resource without discovery. It is right for built-in kinds and for Gateway API.
func GuessResource(kind schema.GroupVersionKind) schema.GroupVersionResource {
	plural, singular := meta.UnsafeGuessKindToResource(kind)
	if stem, ok := strings.CutSuffix(singular.Resource, "y"); ok && strings.TrimRight(stem, "aeou") != stem {
		plural.Resource = singular.Resource + "s" // Not "gatewaies".
	}
	return plural
}
