package node

import (
	"path"
	"strings"
	"time"
)

// A behaviour is the last path element of an image's name, and decides what its
// container does. Any other name is a container that works: it becomes ready,
// and completes if it is meant to finish.
type behaviour string

const (
	imageReady       behaviour = "ready"        // is ready, and never finishes
	imageSlow        behaviour = "slow"         // is ready after the duration
	imageNeverReady  behaviour = "never-ready"  // fails a readiness probe, declared or not
	imageUnhealthy   behaviour = "unhealthy"    // fails the probes that its container declares
	imageCrash       behaviour = "crash"        // exits with code 1 after the duration
	imageFail        behaviour = "fail"         // exits with code 2 after the duration
	imageOOM         behaviour = "oom"          // is OOMKilled after the duration
	imageComplete    behaviour = "complete"     // exits with code 0 after the duration
	imageFlaky       behaviour = "flaky"        // crashes at once until the pod is as old as the duration
	imageUnpullable  behaviour = "unpullable"   // is not found
	imageThrottled   behaviour = "throttled"    // gets a 429; with a duration, the second pull takes that long and succeeds
	imageBadHook     behaviour = "bad-hook"     // fails a postStart hook, declared or not
	imageBadCommand  behaviour = "bad-command"  // names a program that does not exist
	imageNeedsConfig behaviour = "needs-config" // starts once the ConfigMaps and Secrets in its environment and the pod's volumes exist
)

// defaultDelay is the duration of slow and flaky, which mean nothing without one.
const defaultDelay = 3 * time.Second

type image struct {
	behaviour behaviour
	// duration is the tag, if that is a duration.
	duration time.Duration
}

func parseImage(reference string) image {
	name, tag, _ := strings.Cut(path.Base(reference), ":")
	b := behaviour(name)
	duration, err := time.ParseDuration(tag)
	if err != nil && (b == imageSlow || b == imageFlaky) {
		duration = defaultDelay
	}
	return image{b, max(duration, 0)}
}

func (i image) validName() bool {
	return string(i.behaviour) == strings.ToLower(string(i.behaviour))
}
