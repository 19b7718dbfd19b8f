package node

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
)

// missingObject returns the kubelet's message for a required object that does
// not exist or cannot be read, or "".
func (s *simulator) missingObject(ctx context.Context, namespace, kind, name string, optional *bool) string {
	if ptr.Deref(optional, false) {
		return ""
	}
	err := s.client.CoreV1().RESTClient().Get().Namespace(namespace).Resource(kind + "s").Name(name).Do(ctx).Error()
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Sprintf("%s %q not found", kind, name)
	case err != nil:
		return err.Error()
	}
	return ""
}

// missingVolume returns the message for the first ConfigMap or Secret that the
// pod mounts and that does not exist, or "".
func (s *simulator) missingVolume(ctx context.Context, pod *corev1.Pod) string {
	for _, v := range pod.Spec.Volumes {
		var missing string
		if v.ConfigMap != nil {
			missing = s.missingObject(ctx, pod.Namespace, "configmap", v.ConfigMap.Name, v.ConfigMap.Optional)
		} else if v.Secret != nil {
			missing = s.missingObject(ctx, pod.Namespace, "secret", v.Secret.SecretName, v.Secret.Optional)
		}
		if missing != "" {
			return fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", v.Name, missing)
		}
	}
	return ""
}

// missingConfig returns the message for the first ConfigMap or Secret that the
// container's environment needs and that does not exist, or "".
func (s *simulator) missingConfig(ctx context.Context, namespace string, c *corev1.Container) string {
	var missing string
	need := func(kind, name string, optional *bool) {
		missing = cmp.Or(missing, s.missingObject(ctx, namespace, kind, name, optional))
	}
	for _, from := range c.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			need("configmap", ref.Name, ref.Optional)
		}
		if ref := from.SecretRef; ref != nil {
			need("secret", ref.Name, ref.Optional)
		}
	}
	for _, env := range c.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.ConfigMapKeyRef; ref != nil {
			need("configmap", ref.Name, ref.Optional)
		}
		if ref := from.SecretKeyRef; ref != nil {
			need("secret", ref.Name, ref.Optional)
		}
	}
	return missing
}
