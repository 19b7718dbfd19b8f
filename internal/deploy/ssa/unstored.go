package ssa

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/object/managed"
)

// dropUnstored removes the empty lists and matchLabels that live lacks too, from the kinds whose generation
// would go up with each write of them. The server stores neither, but takes both for a change. live may be nil.
func dropUnstored(body, live *unstructured.Unstructured) {
	if live == nil {
		return
	}
	switch body.GroupVersionKind().GroupKind().String() {
	case "NetworkPolicy.networking.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io", "MutatingWebhookConfiguration.admissionregistration.k8s.io":
		deleteUnstored(body.Object, live.Object)
	}
}

func deleteUnstored(desired, live any) {
	switch desired := desired.(type) {
	case map[string]any:
		old, _ := live.(map[string]any)
		for name, field := range desired {
			_, isList := field.([]any)
			if (isList || name == "matchLabels") && managed.Empty(field) && old[name] == nil {
				delete(desired, name)
			}
			deleteUnstored(field, old[name])
		}
	case []any:
		old, _ := live.([]any)
		for i := range min(len(desired), len(old)) {
			deleteUnstored(desired[i], old[i])
		}
	}
}
