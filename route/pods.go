package route

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/upyet/upyet/health"
)

const (
	// maxPodsJudged bounds the work for one Service, and maxPodCauses its causes.
	maxPodsJudged = 200
	maxPodCauses  = 3
)

// activePods returns the selected pods that have neither finished nor been deleted.
func (j *judge) activePods(svc *corev1.Service) ([]*corev1.Pod, error) {
	pods, err := find[*corev1.Pod](j, Query{Kind: podKind, Namespace: svc.Namespace, Labels: svc.Spec.Selector})
	return slices.DeleteFunc(pods, func(p *corev1.Pod) bool {
		return p.DeletionTimestamp != nil || p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
	}), err
}

// explainNoEndpoints says why a Service with a selector has no ready endpoint.
func (j *judge) explainNoEndpoints(svc *corev1.Service, port *corev1.ServicePort, f finding) finding {
	pods, err := j.activePods(svc)
	switch {
	case err != nil && !errors.Is(err, ErrLeftOut):
		return f.warnUnreadable("the pods of "+j.displayName(refTo(svc)), err)
	case len(pods) == 0:
		return j.explainNoPods(svc, f, err)
	case !slices.ContainsFunc(pods, func(p *corev1.Pod) bool { return hasTarget(p, port) }):
		var names []string
		for _, p := range containerPorts(pods[0]) {
			if p.Name != "" {
				names = append(names, p.Name+"/"+string(protocol(p.Protocol)))
			}
		}
		f = notYet(TargetPortNotFound, "no container has the target port %s/%s; the named ports of Pod %s are: %s",
			port.TargetPort.StrVal, protocol(port.Protocol), pods[0].Name, formatList(names))
	}
	f.Causes = j.podCauses(slices.DeleteFunc(pods, podReady))
	return f
}

// judgeByPods judges a port by the Service's pods, for when the slices were left out, as they are by
// "kubectl get all".
func (j *judge) judgeByPods(svc *corev1.Service, port *corev1.ServicePort, leftOut error) finding {
	unchecked := unreadable("endpoints", leftOut)
	if len(svc.Spec.Selector) == 0 {
		return unchecked
	}
	pods, err := j.activePods(svc)
	if err != nil {
		return unchecked
	}
	var serving, notServing int
	for _, p := range pods {
		switch {
		case !hasTarget(p, port):
		case podReady(p):
			serving++
		case svc.Spec.PublishNotReadyAddresses && p.Status.PodIP != "":
			notServing++
		}
	}
	if serving == 0 {
		return j.explainNoEndpoints(svc, port, notYet(NoReadyEndpoints, "no ready endpoints"))
	}
	return j.warnNotServing(svc, notServing, available(HasEndpoints, "selects %s", plural(serving, "ready pod")))
}

func podReady(p *corev1.Pod) bool {
	return slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// hasTarget reports whether a pod has the target port. That is true of any number, which a container
// need not declare.
func hasTarget(p *corev1.Pod, port *corev1.ServicePort) bool {
	return port == nil || port.TargetPort.Type != intstr.String || port.TargetPort.StrVal == "" ||
		slices.ContainsFunc(containerPorts(p), func(have corev1.ContainerPort) bool {
			return have.Name == port.TargetPort.StrVal && protocol(have.Protocol) == protocol(port.Protocol)
		})
}

func containerPorts(p *corev1.Pod) (ports []corev1.ContainerPort) {
	for _, c := range p.Spec.Containers {
		ports = append(ports, c.Ports...)
	}
	for _, c := range p.Spec.InitContainers {
		if ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			ports = append(ports, c.Ports...)
		}
	}
	return ports
}

// A verdictCache is a Source whose pods never change, so that it can keep the verdicts on them.
// A Service is judged again whenever one of its pods changes, and this makes the others cheap then.
type verdictCache interface {
	// CachedVerdict returns judge(pod), which it calls once for each pod that Find has returned.
	CachedVerdict(pod runtime.Object, judge func(runtime.Object) health.Verdict) health.Verdict
}

func (j *judge) podVerdict(p *corev1.Pod) health.Verdict {
	if cache, ok := j.source.(verdictCache); ok {
		return cache.CachedVerdict(p, ownVerdict)
	}
	return ownVerdict(p)
}

// podCauses merges pods with the same reason and message into one cause, and puts the routine ones last.
func (j *judge) podCauses(pods []*corev1.Pod) (causes []health.Cause) {
	for _, p := range pods[:min(len(pods), maxPodsJudged)] {
		v := j.podVerdict(p)
		cause := j.cause(objectRef{podKind, p.Namespace, p.Name}, v)
		if len(v.Causes) > 0 {
			cause.Container = v.Causes[0].Container
		}
		if i := slices.IndexFunc(causes, func(have health.Cause) bool { return have.Reason == cause.Reason && have.Message == cause.Message }); i >= 0 {
			causes[i].More++
		} else {
			causes = append(causes, cause)
		}
	}
	routine := func(c health.Cause) int {
		return slices.Index([]health.Reason{health.NotReady, health.Starting}, c.Reason)
	}
	slices.SortStableFunc(causes, func(a, b health.Cause) int { return routine(a) - routine(b) })
	return causes[:min(len(causes), maxPodCauses)]
}
