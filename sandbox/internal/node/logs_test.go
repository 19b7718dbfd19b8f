package node

import (
	"regexp"
	"testing"
	"time"
)

func TestLogsComeFromTheRunThatTheKubeletPicks(t *testing.T) {
	const (
		live    = "simulating crash:2s\n"
		dead    = live + "exiting with code 1\n"
		noneYet = `error: previous terminated container "app" in pod "web" not found`
	)
	id := regexp.MustCompile("[0-9a-f]{64}")
	for _, c := range []struct {
		spec              string
		seconds           time.Duration
		current, previous string
	}{
		{app("crash:2s"), 0, live, noneYet},
		{app("crash:2s"), 2, dead, noneYet},
		{app("crash:2s"), 3, live, dead},
		{app("crash:2s"), 5, dead, "unable to retrieve container logs for containerd://ID"},
		{app("crash:2s"), 6, dead, dead},
		{app("crash", `env: [{name: SANDBOX_LOG, value: "a\nb"}]`), 6, "a\nb\n", "a\nb\n"},
		{app("bad-command"), 0, "", ""},
		{app("unpullable"), 0, `error: container "app" in pod "web" is waiting to start: image can't be pulled`, noneYet},
		{withInit("slow") + app("nginx"), 0, `error: container "app" in pod "web" is waiting to start: PodInitializing`, noneYet},
	} {
		p := newTestPod(t, c.spec).runUntil(c.seconds * time.Second)
		for previous, want := range map[bool]string{false: c.current, true: c.previous} {
			got, err := logOf(p.Pod, "app", previous)
			if err != nil {
				got = "error: " + err.Error()
			}
			got = id.ReplaceAllString(got, "ID")
			if got != want {
				t.Errorf("%s, previous %t: got %q, want %q", p.summary(), previous, got, want)
			}
		}
	}
}
