package health

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// selectedNodeAnnotation is set by the scheduler once a pod wants the claim.
const selectedNodeAnnotation = "volume.kubernetes.io/selected-node"

func claim(c *corev1.PersistentVolumeClaim, env Env) Verdict {
	class := ptr.Deref(c.Spec.StorageClassName, c.Annotations[corev1.BetaStorageClassAnnotation])
	switch {
	case c.Status.Phase == corev1.ClaimBound:
		return available(Bound, "bound")
	case c.Status.Phase == corev1.ClaimLost:
		return verdict(Failed, VolumeLost, "its volume %s is gone", c.Spec.VolumeName)
	case c.Spec.VolumeName != "":
		return notYet(Unbound, "not bound to the volume %s yet", c.Spec.VolumeName)
	case class == "":
		return notYet(Unbound, "no volume matches, and it has no storage class to provision one")
	}
	unbound := notYet(Unbound, "the storage class %s has not provided a volume yet", class)
	if c.Annotations[selectedNodeAnnotation] != "" {
		return unbound
	}

	unused := waitingForConsumer("no volume is provisioned until a pod uses it")
	classes, err := find[storagev1.StorageClass](env, Query{Kind: storagev1.SchemeGroupVersion.WithKind("StorageClass"), Name: class})
	switch {
	case errors.Is(err, ErrPending), errors.Is(err, errNoRelated):
		return unbound
	case err != nil && reportedUnused(c, env):
		return unused
	case err != nil:
		return unbound.warn("its storage class cannot be read, so it may just be waiting for a consumer: %v", err)
	case len(classes) == 0:
		return notYet(Unbound, "the storage class %s does not exist", class)
	case ptr.Deref(classes[0].VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer:
		return unused
	}
	return unbound
}

// reportedUnused reports whether an Event says that the claim waits for a consumer. It is for users
// who are confined to a namespace, and may not read StorageClasses.
func reportedUnused(c *corev1.PersistentVolumeClaim, env Env) bool {
	events, _ := eventsAbout(&c.ObjectMeta, env)
	return slices.ContainsFunc(events, func(e *corev1.Event) bool { return e.Reason == string(WaitForFirstConsumer) })
}

// resourceClaim judges a ResourceClaim, which is allocated only when a pod that uses it is scheduled.
func resourceClaim(obj *unstructured.Unstructured, _ Env) Verdict {
	if field(obj.Object, "status", "allocation") != nil {
		return available(Bound, "allocated")
	}
	return waitingForConsumer("no device is allocated until a pod uses it")
}

// waitingForConsumer returns Untrackable, as a wait would otherwise never end. A pod that does use the
// claim is not ready before it is bound, and holds the wait up itself.
func waitingForConsumer(warning string) Verdict {
	return verdict(Untrackable, WaitForFirstConsumer, "waits for its first consumer").warn("%s", warning)
}

func volume(v *corev1.PersistentVolume, _ Env) Verdict {
	switch v.Status.Phase {
	case corev1.VolumeBound:
		return available(Bound, "bound")
	case corev1.VolumeAvailable:
		return available(Ready, "free to be claimed")
	case corev1.VolumeFailed:
		return verdict(Failed, VolumeFailed, "%s", detail("it could not be reclaimed", v.Status.Message))
	case corev1.VolumeReleased:
		if v.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain && v.Spec.ClaimRef != nil && v.Spec.ClaimRef.UID != "" {
			return verdict(Failed, VolumeReleased, "its claim was deleted; clear spec.claimRef to use it again")
		}
		return notYet(VolumeReleased, "its claim was deleted, and it is being reclaimed")
	default:
		return notYet(NotReady, "pending")
	}
}
