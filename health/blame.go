package health

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxCauses keeps a verdict short when many pods fail, each in its own words.
const maxCauses = 5

var errNoRelated = errors.New("no related objects were given")

func find[T any](env Env, q Query) ([]*T, error) {
	if env.Related == nil {
		return nil, errNoRelated
	}
	objects, err := env.Related.Find(q)
	if err != nil {
		return nil, err
	}
	found := make([]*T, len(objects))
	for i, obj := range objects {
		if found[i], err = as[T](obj); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func podsOf(owner *metav1.ObjectMeta, selector *metav1.LabelSelector) Query {
	q := Query{Kind: corev1.SchemeGroupVersion.WithKind("Pod"), Namespace: owner.Namespace, Owner: owner.UID}
	if s, err := metav1.LabelSelectorAsSelector(selector); err == nil && selector != nil {
		q.Selector = s
	}
	return q
}

func (v Verdict) withoutCauses(what string, err error) Verdict {
	if errors.Is(err, ErrPending) || errors.Is(err, errNoRelated) {
		return v
	}
	return v.warn("its %s cannot be read, so causes are not shown and a broken pod goes unnoticed: %v", what, err)
}

func anyPod(*corev1.Pod) bool { return true }

func blamePods(v Verdict, env Env, q Query, current func(*corev1.Pod) bool) Verdict {
	pods, err := find[corev1.Pod](env, q)
	if err != nil {
		return v.withoutCauses("pods", err)
	}
	return blame(v, env, slices.DeleteFunc(pods, func(p *corev1.Pod) bool { return !current(p) }), countCrashes)
}

type crashPolicy bool

const (
	countCrashes crashPolicy = true
	// leaveCrashesToJob shows crashes and failed pods, and lets backoffLimit decide.
	leaveCrashesToJob crashPolicy = false
)

// blame appends the pods' troubles to an owner's verdict, and fails it if one is fatal.
func blame(v Verdict, env Env, pods []*corev1.Pod, policy crashPolicy) Verdict {
	type culprit struct {
		name string
		trouble
	}
	var culprits []culprit
	for _, p := range pods {
		var t trouble
		switch {
		case p.Status.Phase == corev1.PodFailed && policy == leaveCrashesToJob:
			t = failure(p)
		case leaving(p):
			continue
		case podReady(p):
			for _, c := range containersOf(p) {
				env.History.up(keyOf(p, c), env)
			}
			continue
		default:
			t = diagnose(p, env)
		}
		if policy == leaveCrashesToJob && (t.reason == CrashLoopBackOff || p.Status.Phase == corev1.PodFailed) {
			t.fatal = false
		}
		culprits = append(culprits, culprit{p.Name, t})
		v.Recheck = earliest(v.Recheck, t.recheck)
	}
	slices.SortFunc(culprits, func(a, b culprit) int { return cmp.Or(b.rank()-a.rank(), strings.Compare(a.name, b.name)) })
	if len(culprits) > 0 && culprits[0].fatal && v.State != Failed {
		v.State, v.Reason = Failed, culprits[0].reason
	}

	var causes []Cause
	for _, c := range culprits {
		causes = folded(causes, c.cause(c.name))
	}
	v.Causes = slices.Concat(v.Causes, causes)
	return v
}

// folded appends a cause, or counts it with an equal one. A new one is dropped at maxCauses.
func folded(causes []Cause, cause Cause) []Cause {
	i := slices.IndexFunc(causes, func(have Cause) bool { return have.Reason == cause.Reason && have.Message == cause.Message })
	switch {
	case i >= 0:
		causes[i].More++
	case len(causes) < maxCauses:
		causes = append(causes, cause)
	}
	return causes
}

// leaving reports a pod that its controller replaces, such as an evicted one.
func leaving(p *corev1.Pod) bool {
	return p.DeletionTimestamp != nil || p.Status.Phase == corev1.PodFailed || p.Status.Phase == corev1.PodSucceeded ||
		podCondition(p, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}
