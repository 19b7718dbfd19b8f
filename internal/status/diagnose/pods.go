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
	// maxPods is how many of a verdict's pods are looked into. Each stands for all with its trouble.
	maxPods = 3
	// maxNeeds bounds the requests for one pod.
	maxNeeds = 32

	claimKind = "PersistentVolumeClaim"

	// notFound is the reason of a cause that does not exist, as it is of an item.
	notFound health.Reason = "NotFound"
)

// examinePods adds the logs of the pods that are to blame, and what they need and lack.
func (q *inquiry) examinePods() {
	if object.RefTo(q.obj).Kind == core("Pod") && len(q.verdict.Causes) == 0 {
		q.addLacking(q.obj, q.verdict.Reason)
		return
	}
	examined := 0
	for i := range len(q.verdict.Causes) {
		cause := q.verdict.Causes[i]
		if cause.Kind != "Pod" || examined == maxPods {
			continue
		}
		examined++
		ref := object.Ref{Kind: core("Pod"), Namespace: cmp.Or(cause.Namespace, q.obj.GetNamespace()), Name: cause.Name}
		pod := q.obj
		if ref != object.RefTo(q.obj) {
			var err error
			if pod, err = q.source.Get(q.ctx, ref); err != nil {
				q.unread("its pods", err)
			} else if pod != nil {
				q.witnesses = append(q.witnesses, pod)
			}
		}
		if cause.Container != "" && !q.NoLogs {
			q.verdict.Causes[i].Log = q.log(ref, pod, cause)
		}
		if pod != nil {
			q.addLacking(pod, cause.Reason)
		}
	}
}

func asPod(obj *unstructured.Unstructured) *corev1.Pod {
	pod := &corev1.Pod{}
	if obj == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, pod) != nil {
		return &corev1.Pod{}
	}
	return pod
}

// addLacking names the ConfigMaps, Secrets and claims that keep a pod from starting.
func (q *inquiry) addLacking(obj *unstructured.Unstructured, trouble health.Reason) {
	for _, ref := range needs(asPod(obj), trouble) {
		needed, err := q.source.Get(q.ctx, ref)
		cause := health.Cause{
			Kind: ref.Kind.Kind, Namespace: q.elsewhere(ref.Namespace), Name: ref.Name,
			Reason: notFound, Message: "does not exist, and the pod needs it",
		}
		switch {
		case err != nil:
			q.unread("the "+ref.Kind.Kind+"s that a pod needs", err)
			continue
		case needed != nil && ref.Kind.Kind != claimKind:
			continue
		case needed != nil:
			v := judgeIn(lookup{q}, needed, q.Env)
			if v.State == health.Available || v.State == health.Untrackable {
				continue
			}
			cause, q.witnesses = q.causeOf(needed, v), append(q.witnesses, needed)
		}
		// Each is named, as each has to be made.
		if !slices.ContainsFunc(q.verdict.Causes, func(have health.Cause) bool { return have.Kind == cause.Kind && have.Name == cause.Name }) {
			q.verdict.Causes = append(q.verdict.Causes, cause)
		}
	}
}

// lookup answers health's questions about one named object, such as a claim's StorageClass.
type lookup struct{ *inquiry }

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

// needs lists the objects whose absence would give a pod its trouble.
func needs(pod *corev1.Pod, trouble health.Reason) (refs []object.Ref) {
	need := func(kind, name string, optional *bool) {
		ref := object.Ref{Kind: core(kind), Namespace: pod.Namespace, Name: name}
		if name != "" && !ptr.Deref(optional, false) && len(refs) < maxNeeds && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	switch trouble {
	case health.ImagePullBackOff:
		for _, secret := range pod.Spec.ImagePullSecrets {
			need("Secret", secret.Name, nil)
		}
	case health.Starting, health.Unschedulable, "CreateContainerConfigError":
		for _, volume := range pod.Spec.Volumes {
			volumeNeeds(volume, need)
		}
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			environmentNeeds(c, need)
		}
	}
	return refs
}

type needFunc func(kind, name string, optional *bool)

func volumeNeeds(v corev1.Volume, need needFunc) {
	switch {
	case v.ConfigMap != nil:
		need("ConfigMap", v.ConfigMap.Name, v.ConfigMap.Optional)
	case v.Secret != nil:
		need("Secret", v.Secret.SecretName, v.Secret.Optional)
	case v.PersistentVolumeClaim != nil:
		need(claimKind, v.PersistentVolumeClaim.ClaimName, nil)
	case v.Projected != nil && !strings.HasPrefix(v.Name, "kube-api-access-"): // The cluster looks after that one.
		for _, from := range v.Projected.Sources {
			if from.ConfigMap != nil {
				need("ConfigMap", from.ConfigMap.Name, from.ConfigMap.Optional)
			}
			if from.Secret != nil {
				need("Secret", from.Secret.Name, from.Secret.Optional)
			}
		}
	}
}

func environmentNeeds(c corev1.Container, need needFunc) {
	for _, from := range c.EnvFrom {
		if from.ConfigMapRef != nil {
			need("ConfigMap", from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		}
		if from.SecretRef != nil {
			need("Secret", from.SecretRef.Name, from.SecretRef.Optional)
		}
	}
	for _, env := range c.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if from.ConfigMapKeyRef != nil {
			need("ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional)
		}
		if from.SecretKeyRef != nil {
			need("Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Optional)
		}
	}
}
