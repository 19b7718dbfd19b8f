package diagnose

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
)

const (
	// maxPods is how many of a verdict's pods are examined. Each represents all that have its reason.
	maxPods = 3
	// maxDependencies bounds the requests for one pod.
	maxDependencies = 32

	claimKind = "PersistentVolumeClaim"

	// notFound is the reason of a cause that does not exist, as it is of an item.
	notFound health.Reason = "NotFound"
)

// examinePods adds the logs of the pods that are to blame, and their missing dependencies.
func (d *diagnosis) examinePods() {
	if object.RefTo(d.obj).Kind == core("Pod") && len(d.verdict.Causes) == 0 {
		d.addMissingDependencies(d.obj, d.verdict.Reason)
		return
	}
	examined := 0
	for i := range len(d.verdict.Causes) {
		cause := d.verdict.Causes[i]
		if cause.Kind != "Pod" || examined == maxPods {
			continue
		}
		examined++
		ref := object.Ref{Kind: core("Pod"), Namespace: cmp.Or(cause.Namespace, d.obj.GetNamespace()), Name: cause.Name}
		pod := d.pod(ref)
		if cause.Container != "" && !d.NoLogs {
			d.verdict.Causes[i].Log = d.log(ref, pod, cause)
		}
		if pod != nil {
			d.addMissingDependencies(pod, cause.Reason)
		}
	}
}

// pod returns nil if the pod has gone, or cannot be read.
func (d *diagnosis) pod(ref object.Ref) *unstructured.Unstructured {
	if ref == object.RefTo(d.obj) {
		return d.obj
	}
	pod, err := d.source.Get(d.ctx, ref)
	if err != nil {
		d.warnUnreadable("its pods", err)
	} else if pod != nil {
		d.eventObjects = append(d.eventObjects, pod)
	}
	return pod
}

func asPod(obj *unstructured.Unstructured) *corev1.Pod {
	pod := &corev1.Pod{}
	if obj == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, pod) != nil {
		return &corev1.Pod{}
	}
	return pod
}

// addMissingDependencies names the ConfigMaps, Secrets and claims that keep a pod from starting.
func (d *diagnosis) addMissingDependencies(obj *unstructured.Unstructured, reason health.Reason) {
	for _, ref := range dependencies(asPod(obj), reason) {
		needed, err := d.source.Get(d.ctx, ref)
		cause := health.Cause{
			Kind: ref.Kind.Kind, Namespace: d.otherNamespace(ref.Namespace), Name: ref.Name,
			Reason: notFound, Message: "does not exist, and the pod needs it",
		}
		switch {
		case err != nil:
			d.warnUnreadable("the "+ref.Kind.Kind+"s that a pod needs", err)
			continue
		case needed != nil && ref.Kind.Kind != claimKind:
			continue
		case needed != nil:
			v := judgeIn(lookup{d}, needed, d.Env)
			if v.State == health.Available || v.State == health.Untrackable {
				continue
			}
			cause, d.eventObjects = d.causeOf(needed, v), append(d.eventObjects, needed)
		}
		// Each is listed, as each has to be created.
		if !slices.ContainsFunc(d.verdict.Causes, func(have health.Cause) bool { return have.Kind == cause.Kind && have.Name == cause.Name }) {
			d.verdict.Causes = append(d.verdict.Causes, cause)
		}
	}
}

// lookup is a health.Related that finds only named objects, such as a claim's StorageClass.
type lookup struct{ *diagnosis }

func (l lookup) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	if q.Name == "" {
		return nil, health.ErrPending
	}
	obj, err := l.source.Get(l.ctx, object.Ref{Kind: q.Kind.GroupKind(), Namespace: q.Namespace, Name: q.Name})
	if obj == nil {
		return nil, err
	}
	return []*unstructured.Unstructured{obj}, nil
}

// dependencies returns the objects whose absence would explain the reason of a pod.
func dependencies(pod *corev1.Pod, reason health.Reason) (refs []object.Ref) {
	add := func(kind, name string, optional *bool) {
		ref := object.Ref{Kind: core(kind), Namespace: pod.Namespace, Name: name}
		if name != "" && !ptr.Deref(optional, false) && len(refs) < maxDependencies && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	switch reason {
	case health.ImagePullBackOff:
		for _, secret := range pod.Spec.ImagePullSecrets {
			add("Secret", secret.Name, nil)
		}
	case health.Starting, health.Unschedulable, "CreateContainerConfigError":
		for _, volume := range pod.Spec.Volumes {
			volumeDependencies(volume, add)
		}
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			envDependencies(c, add)
		}
	}
	return refs
}

type addFunc func(kind, name string, optional *bool)

func volumeDependencies(v corev1.Volume, add addFunc) {
	switch {
	case v.ConfigMap != nil:
		add("ConfigMap", v.ConfigMap.Name, v.ConfigMap.Optional)
	case v.Secret != nil:
		add("Secret", v.Secret.SecretName, v.Secret.Optional)
	case v.PersistentVolumeClaim != nil:
		add(claimKind, v.PersistentVolumeClaim.ClaimName, nil)
	case v.Projected != nil && !strings.HasPrefix(v.Name, "kube-api-access-"): // The cluster looks after that one.
		for _, from := range v.Projected.Sources {
			if from.ConfigMap != nil {
				add("ConfigMap", from.ConfigMap.Name, from.ConfigMap.Optional)
			}
			if from.Secret != nil {
				add("Secret", from.Secret.Name, from.Secret.Optional)
			}
		}
	}
}

func envDependencies(c corev1.Container, add addFunc) {
	for _, from := range c.EnvFrom {
		if from.ConfigMapRef != nil {
			add("ConfigMap", from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		}
		if from.SecretRef != nil {
			add("Secret", from.SecretRef.Name, from.SecretRef.Optional)
		}
	}
	for _, env := range c.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if from.ConfigMapKeyRef != nil {
			add("ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional)
		}
		if from.SecretKeyRef != nil {
			add("Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Optional)
		}
	}
}
