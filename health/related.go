package health

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var errNoRelated = fmt.Errorf("no related objects were given: %w", ErrLeftOut)

func (env Env) find(q Query) ([]*unstructured.Unstructured, error) {
	if env.Related == nil {
		return nil, errNoRelated
	}
	return env.Related.Find(q)
}

// find returns the related objects as their Go type.
func find[T any](env Env, q Query) ([]*T, error) {
	objects, err := env.find(q)
	if err != nil {
		return nil, err
	}
	found := make([]*T, len(objects))
	for i, obj := range objects {
		found[i], err = decode[T](obj, env)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func ownedPodsQuery(owner *metav1.ObjectMeta, selector *metav1.LabelSelector) Query {
	q := Query{Kind: corev1.SchemeGroupVersion.WithKind("Pod"), Namespace: owner.Namespace, Owner: owner.UID}
	if s, err := metav1.LabelSelectorAsSelector(selector); err == nil && selector != nil {
		q.Selector = s
	}
	return q
}

// findPods returns the judged object's pods. The query must match all of them, as the History forgets any other.
func findPods(env Env, q Query) ([]*podInfo, error) {
	objects, err := env.find(q)
	if err != nil {
		return nil, err
	}
	pods, err := podInfos(objects, env)
	if err == nil {
		env.History.keepOnly(pods)
	}
	return pods, err
}

func eventsAbout(object *metav1.ObjectMeta, env Env) ([]*corev1.Event, error) {
	return find[corev1.Event](env, Query{Kind: corev1.SchemeGroupVersion.WithKind("Event"), Namespace: object.Namespace, Owner: object.UID})
}
