package node

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
)

// absent gives the server's words for a required object that does not exist.
func (s *simulator) absent(ctx context.Context, namespace, resource, name string, optional *bool) string {
	if ptr.Deref(optional, false) {
		return ""
	}
	if err := s.client.CoreV1().RESTClient().Get().Namespace(namespace).Resource(resource).Name(name).Do(ctx).Error(); apierrors.IsNotFound(err) {
		return err.Error()
	}
	return ""
}

// missingVolume names the first ConfigMap or Secret that the pod mounts and that does not exist.
func (s *simulator) missingVolume(ctx context.Context, pod *corev1.Pod) string {
	for _, v := range pod.Spec.Volumes {
		var missing string
		if v.ConfigMap != nil {
			missing = s.absent(ctx, pod.Namespace, "configmaps", v.ConfigMap.Name, v.ConfigMap.Optional)
		} else if v.Secret != nil {
			missing = s.absent(ctx, pod.Namespace, "secrets", v.Secret.SecretName, v.Secret.Optional)
		}
		if missing != "" {
			return fmt.Sprintf("the volume %q cannot be mounted: %s", v.Name, missing)
		}
	}
	return ""
}

// missingConfig names the first ConfigMap or Secret that the container's environment needs and that does not exist.
func (s *simulator) missingConfig(ctx context.Context, namespace string, c *corev1.Container) string {
	var missing string
	need := func(resource, name string, optional *bool) {
		missing = cmp.Or(missing, s.absent(ctx, namespace, resource, name, optional))
	}
	for _, from := range c.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			need("configmaps", ref.Name, ref.Optional)
		}
		if ref := from.SecretRef; ref != nil {
			need("secrets", ref.Name, ref.Optional)
		}
	}
	for _, env := range c.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.ConfigMapKeyRef; ref != nil {
			need("configmaps", ref.Name, ref.Optional)
		}
		if ref := from.SecretKeyRef; ref != nil {
			need("secrets", ref.Name, ref.Optional)
		}
	}
	return missing
}
