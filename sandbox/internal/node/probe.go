package node

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

type probeKind string

const (
	readiness probeKind = "Readiness"
	liveness  probeKind = "Liveness"
	startup   probeKind = "Startup"
)

// A probe is one that always fails. Its times are the spec's, and do not scale with the back-off.
type probe struct {
	kind          probeKind
	handler       corev1.ProbeHandler
	delay, period time.Duration
	threshold     int
}

// newProbe returns a probe with the API's defaults for what spec leaves out. spec may be nil.
func newProbe(kind probeKind, spec *corev1.Probe) probe {
	s := ptr.Deref(spec, corev1.Probe{})
	return probe{
		kind: kind, handler: s.ProbeHandler,
		delay:     time.Duration(s.InitialDelaySeconds) * time.Second,
		period:    time.Duration(cmp.Or(s.PeriodSeconds, 10)) * time.Second,
		threshold: int(cmp.Or(s.FailureThreshold, 3)),
	}
}

// activeProbes returns the probes that the kubelet runs on a container that
// passes none. A startup probe blocks the others.
func activeProbes(c *corev1.Container) (probes []probe) {
	if c.StartupProbe != nil {
		return []probe{newProbe(startup, c.StartupProbe)}
	}
	if c.ReadinessProbe != nil {
		probes = append(probes, newProbe(readiness, c.ReadinessProbe))
	}
	if c.LivenessProbe != nil {
		probes = append(probes, newProbe(liveness, c.LivenessProbe))
	}
	return probes
}

func (p probe) kills() bool { return p.kind != readiness }

// exitAfter returns the run's age at its exit: one period after the failure that kills it.
func (p probe) exitAfter() time.Duration { return p.delay + time.Duration(p.threshold)*p.period }

// failures returns how often the probe has failed in a run of the given age.
func (p probe) failures(age time.Duration) int {
	if age < p.delay {
		return 0
	}
	n := int((age-p.delay)/p.period) + 1
	if p.kills() {
		return min(n, p.threshold)
	}
	return n
}

// failureAge returns the run's age at the nth failure, counting from 1.
func (p probe) failureAge(n int) time.Duration {
	if p.kills() && n > p.threshold {
		return never
	}
	return p.delay + time.Duration(n-1)*p.period
}

func (p probe) output(podIP string) string {
	switch h := p.handler; {
	case h.TCPSocket != nil:
		return fmt.Sprintf("dial tcp %s:%s: connect: connection refused", podIP, h.TCPSocket.Port.String())
	case h.GRPC != nil:
		return `service unhealthy (responded with "NOT_SERVING")`
	case h.Exec != nil:
		return "not healthy"
	}
	return "HTTP probe failed with statuscode: 503"
}

// reportProbes records Events for the failures since the last sync. They carry
// the time at which they were due, so that a slow node still dates them inside
// the run.
func (c *container) reportProbes(s *podSync, age time.Duration) {
	for _, p := range c.run.failing {
		n := p.failures(age)
		if n == p.failures(c.probedUntil) {
			continue
		}
		at := c.run.startedAt.Add(p.failureAge(n))
		s.record(at, event{corev1.EventTypeWarning, "Unhealthy", c.fieldPath(), fmt.Sprintf("%s probe failed: %s", p.kind, p.output(s.ip))})
		if !p.kills() || n < p.threshold {
			continue
		}
		message := fmt.Sprintf("Container %s failed %s probe", c.spec.Name, strings.ToLower(string(p.kind)))
		if c.restarts(codeSIGKILL) {
			message += ", will be restarted"
		}
		s.record(at, event{corev1.EventTypeNormal, "Killing", c.fieldPath(), message})
	}
	c.probedUntil = age
}
