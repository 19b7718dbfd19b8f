package node

import (
	"crypto/sha256"
	"fmt"
	"time"
)

// pull simulates an image pull, and reports whether the image is present. If
// not, it has set the container's next step.
func (c *container) pull(s *podSync) bool {
	name := c.spec.Image
	img := parseImage(name)
	if !img.validName() {
		c.setWaiting("InvalidImageName", fmt.Sprintf("Failed to apply default image tag %q: couldn't parse image name %[1]q: "+
			"invalid reference format: repository name must be lowercase", name))
		c.setStep(creating, time.Time{})
		return false
	}
	failure := pullError(name)
	if failure == "" || c.pulled {
		return true
	}

	c.recordNormal(s, "Pulling", fmt.Sprintf("Pulling image %q", name))
	if img.behaviour == imageThrottled && img.duration > 0 && c.pullBackOff > 0 {
		// The kubelet writes no status during a pull, so the old error stays.
		c.setStep(pulling, s.now.Add(img.duration))
		return false
	}
	c.recordWarning(s, "Failed", fmt.Sprintf("Failed to pull image %q: %s", name, failure))
	c.recordWarning(s, "Failed", "Error: ErrImagePull")
	c.setWaiting("ErrImagePull", failure)
	c.pullBackOff = s.timing.nextBackOff(c.pullBackOff)
	c.setStep(pullFailed, s.now.Add(s.timing.pullBackOffDelay()))
	return false
}

func (c *container) enterPullBackOff(s *podSync) {
	message := fmt.Sprintf("Back-off pulling image %q", c.spec.Image)
	c.recordNormal(s, "BackOff", message)
	c.recordWarning(s, "Failed", "Error: ImagePullBackOff")
	c.setWaiting("ImagePullBackOff", message+": ErrImagePull: "+pullError(c.spec.Image))
	c.setStep(creating, s.now.Add(c.pullBackOff-s.timing.pullBackOffDelay()))
}

func (c *container) finishPull(s *podSync) {
	c.recordNormal(s, "Pulled", fmt.Sprintf("Successfully pulled image %q in %v", c.spec.Image, parseImage(c.spec.Image).duration))
	c.pulled = true
	c.create(s)
}

// pullError returns containerd's message for an image whose first pull fails, or "".
func pullError(name string) string {
	switch b := parseImage(name).behaviour; b {
	case imageUnpullable:
		return fmt.Sprintf("rpc error: code = NotFound desc = failed to pull and unpack image %q: failed to resolve reference %[1]q: %[1]s: not found", name)
	case imageThrottled:
		return fmt.Sprintf("failed to pull and unpack image %q: failed to copy: httpReadSeeker: failed open: "+
			"unexpected status code https://registry.example.com/v2/%s/manifests/sha256:%x: 429 Too Many Requests - "+
			"Server message: toomanyrequests: You have reached your pull rate limit.", name, b, sha256.Sum256([]byte(name)))
	}
	return ""
}
