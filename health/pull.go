package health

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// pullHistory records what has been seen of a container's failed pulls.
type pullHistory struct {
	// status is the last one seen. cause is the last that said what went wrong, as a back-off may not.
	status, cause string
	// failedLate means that a pull has failed since the grace period ended.
	failedLate bool
}

var (
	// references are the image names and URLs in a pull's error, which may hold any word.
	references = regexp.MustCompile(`"[^"]*"|\S*/\S*`)
	// Runtimes pass on a registry's answer only as text.
	pullMayPass = regexp.MustCompile(`(?i)\b(?:429|50[0234])\b|too ?many ?requests|rate (?:limit|exceeded)|qps exceeded|timeout|timed out|deadline exceeded`)
	pullRefused = regexp.MustCompile(`(?i)\b40[134] [a-z]|not ?found|(?:manifest|name) unknown|does not exist|denied|unauthorized|forbidden|` +
		`authentication required|authorization failed|no basic auth credentials|no match(?:ing manifest| for platform)|invalid (?:reference|username|argument)`)
	// backOffPrefix is what a later kubelet puts before the last error, between two pulls.
	backOffPrefix = regexp.MustCompile(`^Back-off pulling image "[^"]*": (?:ErrImagePull: )?`)
	// bareBackOff is all that a kubelet before 1.32 says between two pulls.
	bareBackOff = regexp.MustCompile(`^(?:Back-off pulling image(?: "[^"]*")?)?$`)
)

// pullProblem returns the problem of a failed pull. If the registry refuses the pull, it is fatal once
// the grace period has ended. Any other error stays in the status while the next pull runs, which may
// be succeeding, so that one has to fail too.
func (c container) pullProblem(env Env) problem {
	waiting, deadline := c.waiting(), c.graceEnd(ImagePullBackOff, env)
	h := &c.history.waiting.pull
	status := waiting.Reason + waiting.Message
	if h.status != "" && h.status != status && waiting.Reason != string(ImagePullBackOff) && !env.Now.Before(deadline) {
		h.failedLate = true
	}
	h.status = status
	if !bareBackOff.MatchString(waiting.Message) {
		h.cause = backOffPrefix.ReplaceAllString(waiting.Message, "")
	}

	// One reason and one message for all, because the kubelet alternates between them.
	prob := problem{reason: ImagePullBackOff, message: detail(fmt.Sprintf("%s cannot pull its image %s", c.displayName(), c.Image), cmp.Or(h.cause, waiting.Message))}
	switch {
	case h.failedLate, waiting.Reason == "ErrImageNeverPull", waiting.Reason == "SignatureValidationFailed", c.refused(h.cause):
		return prob.fatalAt(deadline, env)
	case env.History == nil && h.cause == "":
		// Without a History there is no waiting for the next error. By now the kubelet has tried again.
		return prob.fatalAt(deadline.Add(maxBackOff), env)
	}
	return prob
}

// refused reports whether an error says that the image is not found, denied or invalid.
func (c container) refused(message string) bool {
	message = references.ReplaceAllString(message, "")
	if c.Image != "" {
		message = strings.ReplaceAll(message, " "+c.Image, " ")
	}
	return pullRefused.MatchString(message) && !pullMayPass.MatchString(message)
}
