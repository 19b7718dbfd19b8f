package metawatch

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/apis"
)

// The annotations that every object gets, as from kcp.
const (
	ClusterAnnotation    = "kcp.io/cluster"
	APIVersionAnnotation = "kcp.io/original-api-version"
)

// ClusterIDAnnotation holds what kcp itself has in ClusterAnnotation, on the objects of a workspace.
const ClusterIDAnnotation = "upyet.dev/cluster-id"

// annotate records where an object is from, whatever it claims itself, and
// removes the annotations that may hold a Secret's data.
func (c *Cluster) annotate(obj *metav1.PartialObjectMetadata, r apis.Resource) {
	secret := r.Group == "" && r.Plural == "secrets"
	annotations := make(map[string]string, len(obj.Annotations)+3)
	for key, value := range obj.Annotations {
		if !strings.Contains(key, "last-applied") && (!secret || !isSecretCopy(key, value)) {
			annotations[key] = value
		}
	}
	delete(annotations, ClusterIDAnnotation)
	if id := annotations[ClusterAnnotation]; id != "" && c.isWorkspace { // Only kcp sets it itself.
		annotations[ClusterIDAnnotation] = id
	}
	annotations[ClusterAnnotation], annotations[APIVersionAnnotation] = c.name, r.GroupVersionKind().GroupVersion().String()
	obj.Annotations = annotations
}

// isSecretCopy reports whether an annotation is a copy of a Secret that a tool other than
// kubectl keeps: as JSON (kapp), packed (Rancher) or bare (OpenShift).
func isSecretCopy(key, value string) bool {
	return strings.HasPrefix(strings.TrimSpace(value), "{") || strings.HasPrefix(key, "kapp.k14s.io/original") ||
		key == "objectset.rio.cattle.io/applied" || key == "openshift.io/token-secret.value"
}
