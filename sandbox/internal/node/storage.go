package node

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
)

const (
	provisioner       = "sandbox.upyet.dev/simulated"
	defaultAnnotation = "storageclass.kubernetes.io/is-default-class"
)

// ensureDefaultStorageClass creates a default StorageClass, unless the cluster has one.
func (s *simulator) ensureDefaultStorageClass(ctx context.Context) error {
	classes, err := s.client.StorageV1().StorageClasses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("list StorageClasses: %w", err)
	}
	for _, class := range classes.Items {
		if class.Annotations[defaultAnnotation] == "true" {
			return nil
		}
	}
	_, err = s.client.StorageV1().StorageClasses().Create(ctx, &storagev1.StorageClass{
		ObjectMeta:        metav1.ObjectMeta{Name: "simulated", Annotations: map[string]string{defaultAnnotation: "true"}},
		Provisioner:       provisioner,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}, metav1.CreateOptions{})
	return ignoreAlreadyExists(err)
}

// bindVolumes sets the selected node on the pod's unbound claims, as the
// scheduler does for WaitForFirstConsumer. It returns why the pod cannot be
// scheduled, or whether it has to wait for provisioning.
func (s *simulator) bindVolumes(ctx context.Context, pod *corev1.Pod, node *corev1.Node) (reason string, provisioning bool, err error) {
	for _, v := range pod.Spec.Volumes {
		var name string
		switch {
		case v.PersistentVolumeClaim != nil:
			name = v.PersistentVolumeClaim.ClaimName
		case v.Ephemeral != nil:
			name = ephemeral.VolumeClaimName(pod, &v)
		default:
			continue
		}
		claim, missing := s.claims.PersistentVolumeClaims(pod.Namespace).Get(name)
		if missing != nil {
			return missing.Error(), false, nil //nolint:nilerr // A missing claim is the pod's state, not a failure.
		}
		if claim.Status.Phase == corev1.ClaimBound {
			continue
		}
		if delayed, _ := volume.IsDelayBindingMode(claim, s.classes); !delayed {
			return "pod has unbound immediate PersistentVolumeClaims", false, nil
		}
		provisioning = true
		if claim.Annotations[volume.AnnSelectedNode] == "" {
			claim = claim.DeepCopy()
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnSelectedNode, node.Name)
			if _, err := s.client.CoreV1().PersistentVolumeClaims(pod.Namespace).Update(ctx, claim, metav1.UpdateOptions{}); err != nil {
				return "", false, err
			}
		}
	}
	return "", provisioning, nil
}

// syncClaim creates a volume for a claim that the PersistentVolume controller
// has assigned to this provisioner.
func (s *simulator) syncClaim(ctx context.Context, name cache.ObjectName) error {
	claim, err := s.claims.PersistentVolumeClaims(name.Namespace).Get(name.Name)
	if err != nil || claim.Spec.VolumeName != "" || claim.Annotations[volume.AnnStorageProvisioner] != provisioner {
		return err
	}
	_, err = s.client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pvc-" + string(claim.UID)},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:         claim.Spec.Resources.Requests,
			AccessModes:      claim.Spec.AccessModes,
			VolumeMode:       claim.Spec.VolumeMode,
			StorageClassName: ptr.Deref(claim.Spec.StorageClassName, ""),
			ClaimRef:         &corev1.ObjectReference{Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "sandbox.upyet.dev", VolumeHandle: string(claim.UID)},
			},
		},
	}, metav1.CreateOptions{})
	return ignoreAlreadyExists(err)
}

func ignoreAlreadyExists(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
