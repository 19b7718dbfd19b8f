package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// A testPod drives one pod as the node would, by a clock of its own.
type testPod struct {
	*corev1.Pod
	state       podState
	start, next time.Time
	timing      timing
	// late is added to every wait, to simulate a slow node.
	late time.Duration
	// configAt and volumeAt are the pod's ages at which those come to exist.
	configAt, volumeAt time.Duration
	// writes and events have a line each, which starts with the pod's age in seconds.
	writes, events []string
}

// newTestPod returns a pod with the given fields of a spec, in YAML's flow style.
func newTestPod(t *testing.T, spec string) *testPod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "1"}}
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &pod.Spec); err != nil {
		t.Fatal(err)
	}
	pod.Spec.RestartPolicy = cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	return &testPod{Pod: pod, state: newPodState(pod, firstIP, start), start: start, next: start, timing: timing(DefaultBackOff)}
}

func app(image string, fields ...string) string {
	return fmt.Sprintf("containers: [{name: app, image: %q, %s}]", image, strings.Join(fields, ", "))
}

func (p *testPod) ownByJob() {
	p.OwnerReferences = []metav1.OwnerReference{{Kind: "Job", Controller: new(true)}}
}

func (p *testPod) newSync(age time.Duration) *podSync {
	missing := func(until time.Duration, message string) string {
		if age < until {
			return message
		}
		return ""
	}
	return newPodSync(p.Pod, p.state, syncInputs{
		now: p.start.Add(age), timing: p.timing,
		missingConfig: func(*corev1.Container) string { return missing(p.configAt, "no secret") },
		missingVolume: func() string { return missing(p.volumeAt, "no volume") },
	})
}

func (p *testPod) commit(s *podSync) {
	for _, e := range s.events {
		o := s.newEvent(e)
		p.events = append(p.events, fmt.Sprintf("%s %s %s x%d %s: %s", p.age(o.LastTimestamp.Time), o.Type, o.Reason, o.Count, o.InvolvedObject.FieldPath, o.Message))
	}
	if status := s.status(); !equality.Semantic.DeepEqual(status, &p.Status) {
		p.Status = *status
		p.writes = append(p.writes, p.age(s.now)+" "+p.summary())
	}
	p.state = s.podState
}

func (p *testPod) syncAt(age time.Duration) {
	s := p.newSync(age)
	p.next = s.advance()
	if !p.next.IsZero() {
		p.next = slices.MaxFunc([]time.Time{p.next, s.now}, time.Time.Compare).Add(p.late)
	}
	p.commit(s)
}

func (p *testPod) runUntil(age time.Duration) *testPod {
	for !p.next.IsZero() && p.next.Sub(p.start) <= age {
		p.syncAt(p.next.Sub(p.start))
	}
	return p
}

func (p *testPod) age(t time.Time) string { return fmt.Sprint(t.Sub(p.start).Seconds()) }

// summary returns the phase, whether the pod is Ready, and each container's
// restart count, state and last state.
func (p *testPod) summary() string {
	text := string(p.Status.Phase)
	if findCondition(&p.Status, corev1.PodReady).Status == corev1.ConditionTrue {
		text += " Ready"
	}
	for _, c := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		state := "running"
		switch {
		case c.State.Waiting != nil:
			state = c.State.Waiting.Reason
		case c.State.Terminated != nil:
			state = fmt.Sprint(c.State.Terminated.Reason, ":", c.State.Terminated.ExitCode)
		case !*c.Started:
			state = "unstarted"
		}
		if last := c.LastTerminationState.Terminated; last != nil {
			state += fmt.Sprint(" after ", last.Reason, ":", last.ExitCode)
		}
		text += fmt.Sprintf(" [%d %s]", c.RestartCount, state)
	}
	return text
}

func wantLines(t *testing.T, got []string, want string) {
	t.Helper()
	want = strings.TrimSpace(strings.ReplaceAll(want, "\t", ""))
	if text := strings.Join(got, "\n"); text != want {
		t.Errorf("got:\n%s\nwant:\n%s", text, want)
	}
}
