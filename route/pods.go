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

// A podSummary is a pod with what each Judge of its Service needs to know about it.
type podSummary struct {
	*corev1.Pod
	active, ready bool
	// cause has no Namespace. It is computed when it is first needed.
	cause health.Cause
}

func summarizePod(obj runtime.Object) any {
	p := obj.(*corev1.Pod)
	finished := p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
	return &podSummary{Pod: p, active: p.DeletionTimestamp == nil && !finished, ready: podReady(p)}
}

func (p *podSummary) ownCause() health.Cause {
	if p.cause.Kind == "" {
		v := ownVerdict(p.Pod)
		p.cause = health.Cause{Kind: podKind.Kind, Name: p.Name, Reason: v.Reason, Message: v.Message}
		if len(v.Causes) > 0 {
			p.cause.Container = v.Causes[0].Container
		}
	}
	return p.cause
}

// activePods returns the selected pods that have neither finished nor been deleted.
func (j *judge) activePods(svc *corev1.Service) ([]*podSummary, error) {
	pods, err := find[*corev1.Pod](j, Query{Kind: podKind, Namespace: svc.Namespace, Labels: svc.Spec.Selector})
	active := make([]*podSummary, 0, len(pods))
	for _, p := range pods {
		if summary := summaryOf[*podSummary](j.source, p, summarizePod); summary.active {
			active = append(active, summary)
		}
	}
	return active, err
}

// explainNoEndpoints says why a Service with a selector has no ready endpoint.
func (j *judge) explainNoEndpoints(svc *corev1.Service, port *corev1.ServicePort, f finding) finding {
	pods, err := j.activePods(svc)
	switch {
	case err != nil && !errors.Is(err, ErrLeftOut):
		return f.warnUnreadable("the pods of "+j.displayName(refTo(svc)), err)
	case len(pods) == 0:
		return j.explainNoPods(svc, f, err)
	case !slices.ContainsFunc(pods, func(p *podSummary) bool { return hasTarget(p.Pod, port) }):
		var names []string
		for _, p := range containerPorts(pods[0].Pod) {
			if p.Name != "" {
				names = append(names, p.Name+"/"+string(protocol(p.Protocol)))
			}
		}
		f = notYet(TargetPortNotFound, "no container has the target port %s/%s; the named ports of Pod %s are: %s",
			port.TargetPort.StrVal, protocol(port.Protocol), pods[0].Name, formatList(names))
	}
	f.Causes = j.podCauses(slices.DeleteFunc(pods, func(p *podSummary) bool { return p.ready }))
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
		case !hasTarget(p.Pod, port):
		case p.ready:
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

// podCauses merges pods with the same reason and message into one cause, and puts the routine ones last.
func (j *judge) podCauses(pods []*podSummary) (causes []health.Cause) {
	for _, p := range pods[:min(len(pods), maxPodsJudged)] {
		cause := p.ownCause()
		if i := slices.IndexFunc(causes, func(have health.Cause) bool { return have.Reason == cause.Reason && have.Message == cause.Message }); i >= 0 {
			causes[i].More++
		} else {
			if p.Namespace != j.namespace {
				cause.Namespace = p.Namespace
			}
			causes = append(causes, cause)
		}
	}
	routine := func(c health.Cause) int {
		return slices.Index([]health.Reason{health.NotReady, health.Starting}, c.Reason)
	}
	slices.SortStableFunc(causes, func(a, b health.Cause) int { return routine(a) - routine(b) })
	return causes[:min(len(causes), maxPodCauses)]
}
