package diagnose

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/sanitize"
)

const logLines = 10

// Container is one run of a pod's container.
type Container struct {
	Pod  object.Ref
	Name string
	Run  Run
}

// Run says which of a container's runs is meant, by the status that was last read.
type Run int

const (
	// Running is the current run, which has not ended.
	Running Run = iota
	// Ended is the current run, which has. The next one may have begun since.
	Ended
	// Previous is the run before the current one.
	Previous
)

// log returns the last lines of the cause's container. It falls back on the termination
// message, which is all that a dump has. pod is nil if it has gone.
func (d *diagnosis) log(ref object.Ref, pod *unstructured.Unstructured, cause health.Cause) []string {
	name := cause.Container
	var status corev1.ContainerStatus
	s := asPod(pod).Status
	for _, c := range slices.Concat(s.InitContainerStatuses, s.ContainerStatuses) {
		if c.Name == name {
			status = c
		}
	}
	if cause.Reason == health.NotReady {
		status.LastTerminationState.Terminated = nil // That run may be months old.
	}
	run := Running
	switch {
	case status.State.Terminated != nil:
		run = Ended
	case status.LastTerminationState.Terminated != nil:
		run = Previous // In a crash loop the current run has not begun, or has not got to the crash yet.
	}
	text, err := d.source.Log(d.ctx, Container{Pod: ref, Name: name, Run: run})
	if err != nil {
		d.warnUnreadable("the log of a pod", err)
	}
	if end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); end != nil && strings.TrimSpace(text) == "" &&
		!strings.Contains(cause.Message, sanitize.Credentials(health.OneLine(end.Message))) {
		text = end.Message
	}
	return lastLines(text)
}

func lastLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" {
			lines = append(lines, line)
		}
	}
	lines = lines[max(len(lines)-logLines, 0):]
	for i, line := range lines {
		lines[i] = redact(line)
	}
	return lines
}
