package node

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestConditions(t *testing.T) {
	const initialized, containersReady, ready = corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady
	const gated = "readinessGates: [{conditionType: lb}], "
	for _, c := range []struct {
		spec    string
		seconds time.Duration
		kind    corev1.PodConditionType
		want    string
	}{
		{app("crash"), 13, ready, "True since 13"},
		{app("crash"), 30, ready, "False since 13 ContainersNotReady containers with unready status: [app]"},
		{app("unhealthy", liveProbe), 40, ready, "True since 0"},
		{withInit("slow") + app("nginx"), 0, initialized, "False since 0 ContainersNotInitialized containers with incomplete status: [migrate]"},
		{withInit("slow") + app("nginx"), 0, containersReady, "False since 0 ContainersNotReady containers with unready status: [app]"},
		{"initContainers: [{name: proxy, image: crash, restartPolicy: Always}], " + app("nginx"), 5, initialized, "True since 0"},
		{"initContainers: [{name: proxy, image: crash, restartPolicy: Always}], " + app("nginx"), 5, ready, "False since 2 ContainersNotReady containers with unready status: [proxy]"},
		{noRestart + app("fail:2s"), 5, ready, "False since 2 PodFailed"},
		{noRestart + app("complete:2s"), 5, containersReady, "False since 2 PodCompleted"},
		{noRestart + app("complete:2s"), 5, initialized, "True since 0 PodCompleted"},
		{gated + app("nginx"), 0, containersReady, "True since 0"},
		{gated + app("nginx"), 0, ready, `False since 0 ReadinessGatesNotReady corresponding condition of pod readiness gate "lb" does not exist.`},
	} {
		p := newTestPod(t, c.spec).runUntil(c.seconds * time.Second)
		have := findCondition(&p.Status, c.kind)
		got := strings.TrimSpace(fmt.Sprintf("%s since %s %s %s", have.Status, p.age(have.LastTransitionTime.Time), have.Reason, have.Message))
		if got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.spec, c.kind, got, c.want)
		}
	}
}

func TestEachRunKeepsItsIDAndTimes(t *testing.T) {
	p := newTestPod(t, app("crash:2s"))
	numbers := map[string]int{}
	number := func(id string) int {
		if numbers[id] == 0 {
			numbers[id] = len(numbers) + 1
		}
		return numbers[id]
	}
	var got []string
	for _, seconds := range []time.Duration{0, 2, 3, 5, 6, 16} {
		c := p.runUntil(seconds * time.Second).Status.ContainerStatuses[0]
		line := fmt.Sprint("#", number(c.ContainerID))
		for _, state := range []corev1.ContainerState{c.State, c.LastTerminationState} {
			switch ended := state.Terminated; {
			case ended != nil:
				line += fmt.Sprintf(", #%d from %s to %s", number(ended.ContainerID), p.age(ended.StartedAt.Time), p.age(ended.FinishedAt.Time))
			case state.Running != nil:
				line += ", from " + p.age(state.Running.StartedAt.Time)
			case state.Waiting != nil:
				line += ", waiting"
			}
		}
		got = append(got, line)
	}
	wantLines(t, got, `
		#1, from 0
		#1, #1 from 0 to 2
		#2, from 3, #1 from 0 to 2
		#2, #2 from 3 to 5, #1 from 0 to 2
		#2, waiting, #2 from 3 to 5
		#3, from 16, #2 from 3 to 5`)
}

func TestWaitingMessages(t *testing.T) {
	const notFound = `rpc error: code = NotFound desc = failed to pull and unpack image "unpullable": failed to resolve reference "unpullable": unpullable: not found`
	for _, c := range []struct {
		spec    string
		seconds time.Duration
		want    string
	}{
		{app("crash"), 20, "back-off 20s restarting failed container=app pod=web_shop(1)"},
		{app("unpullable"), 0, notFound},
		{app("unpullable"), 5, `Back-off pulling image "unpullable": ErrImagePull: ` + notFound},
		{app("throttled:1m"), 30, "429 Too Many Requests"},
		{app("bad-command", "command: [serve]"), 0, `exec: "serve": stat serve: no such file or directory`},
		{app("bad-hook", "lifecycle: {postStart: {exec: {command: [warm, up]}}}"), 0,
			`Exec lifecycle hook ([warm up]) for Container "app" in Pod "web_shop(1)" failed - error: command 'warm up' exited with 1: , message: "hook broke\n"`},
	} {
		p := newTestPod(t, c.spec).runUntil(c.seconds * time.Second)
		if got := p.Status.ContainerStatuses[0].State.Waiting.Message; !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q in it", c.spec, got, c.want)
		}
	}
}
