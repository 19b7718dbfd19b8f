// Package recorder reports each change of an API or a feature as a log line, a
// Kubernetes Event and a metric. It never blocks its caller on the API server.
package recorder

import (
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// FeatureState is what a feature is doing.
type FeatureState string

// The states of a feature.
const (
	Waiting FeatureState = "Waiting"
	Running FeatureState = "Running"
	Failed  FeatureState = "Failed"
	Off     FeatureState = "Off"
)

// Recorder records changes. It is safe for concurrent use.
type Recorder struct {
	*sender
	metrics metrics
}

// New returns a Recorder, and registers its metrics with controller-runtime.
// Events are queued until Send runs.
func New(conn *kube.Conn, log logr.Logger) (*Recorder, error) {
	m, err := register()
	if err != nil {
		return nil, fmt.Errorf("register metrics: %w", err)
	}
	return &Recorder{sender: newSender(conn, log), metrics: m}, nil
}

// APIChanged records a kind's new state. A change that is not notable goes only
// to the metrics and the debug log.
func (r *Recorder) APIChanged(kind apis.Kind, result apis.Result, notable bool) {
	r.metrics.apis.transition(kind.String(), result.State.String())
	if !notable {
		r.logAbout(kind, result).V(1).Info("API changed", "message", result.Message)
		return
	}
	r.logAbout(kind, result).Info("API changed", "message", result.Message)
	r.enqueue(corev1.EventTypeNormal, "API"+result.State.String(), fmt.Sprintf("%s is %s: %s", kind, result.State, result.Message))
}

// StillUnknown warns that a kind has been Unknown for longer than a restart of the API server explains.
func (r *Recorder) StillUnknown(kind apis.Kind, result apis.Result) {
	r.logAbout(kind, result).Error(errors.New(result.Message), "Cannot tell whether an API is served")
	r.enqueue(corev1.EventTypeWarning, "APIUnknown", fmt.Sprintf("%s is still Unknown: %s", kind, result.Message))
}

func (r *Recorder) logAbout(kind apis.Kind, result apis.Result) logr.Logger {
	return r.log.WithValues("api", kind.String(), "state", result.State.String(), "reason", string(result.Reason))
}

// RequiredAbsent records that a controller, or the whole operator, waits for an API that is not served.
func (r *Recorder) RequiredAbsent(requiredBy string, need apis.Need, message string) {
	text := fmt.Sprintf("%s cannot work without %s: %s; install it, or declare it as optional", requiredBy, need, message)
	r.log.Error(errors.New(text), "A required API is not served", "api", need.String())
	r.enqueue(corev1.EventTypeWarning, "RequiredAPIAbsent", text)
}

// Unreadable records that a served kind cannot be listed or watched, or with a
// nil err that it can again.
func (r *Recorder) Unreadable(kind apis.Kind, err error) {
	unreadable := r.metrics.unreadable.WithLabelValues(kind.String())
	if err == nil {
		unreadable.Dec()
		r.log.Info("API is no longer unreadable", "api", kind.String())
		r.enqueue(corev1.EventTypeNormal, "APIReadable", fmt.Sprintf("%s is no longer unreadable", kind))
		return
	}
	cause := kube.DescribeAny(err)
	if kube.Classify(err) == kube.Forbidden {
		cause += "; RBAC has to grant list and watch"
	}
	unreadable.Inc()
	r.log.Error(errors.New(cause), "Cannot list or watch a served API", "api", kind.String())
	r.enqueue(corev1.EventTypeWarning, "APIUnreadable", fmt.Sprintf("%s is served, but cannot be read: %s", kind, cause))
}

// NotRunning records the initial state of a feature that does not start. That
// is not a change, and gets no Event.
func (r *Recorder) NotRunning(feature string, state FeatureState, need apis.Need) {
	r.metrics.features.setState(feature, string(state))
	r.log.Info("Feature is not running", "feature", feature, "state", string(state), "needs", need.String())
}

// Started records that a feature's setup has run.
func (r *Recorder) Started(feature string, need apis.Need) {
	r.metrics.features.transition(feature, string(Running))
	r.log.Info("Feature started", "feature", feature)
	r.enqueue(corev1.EventTypeNormal, "FeatureStarted", fmt.Sprintf("%s started: the cluster serves %s", feature, need))
}

// Stopped records that a feature has fully stopped.
func (r *Recorder) Stopped(feature, reason string) {
	r.metrics.features.transition(feature, string(Waiting))
	r.log.Info("Feature stopped", "feature", feature, "message", reason)
	r.enqueue(corev1.EventTypeNormal, "FeatureStopped", fmt.Sprintf("%s stopped: %s", feature, reason))
}

// Failed records a failure that will be retried. One that repeats the last gets no Event.
func (r *Recorder) Failed(feature string, err error, repeated bool) {
	r.metrics.features.transition(feature, string(Failed))
	r.log.Error(err, "Feature failed, and will be retried", "feature", feature)
	if !repeated {
		r.enqueue(corev1.EventTypeWarning, "FeatureFailed", fmt.Sprintf("%s failed, and will be retried: %v", feature, err))
	}
}

// Restarting records that the manager is stopping, so that a new process can start the feature.
func (r *Recorder) Restarting(feature string, need apis.Need) {
	r.metrics.features.changes.WithLabelValues(feature, "Restarting").Inc()
	r.log.Info("Restarting to start a feature", "feature", feature)
	r.enqueue(corev1.EventTypeNormal, "Restarting", fmt.Sprintf("restarting to start %s: the cluster now serves %s", feature, need))
}
