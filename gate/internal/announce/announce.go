// Package announce gives each change a log line, a Kubernetes Event and a
// metric. It never makes its caller wait for the server.
package announce

import (
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/known"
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

// Announcer is safe for concurrent use.
type Announcer struct {
	*sender
	metrics metrics
}

// New registers the metrics with controller-runtime. Events are queued until Send runs.
func New(conn *kube.Conn, log logr.Logger) (*Announcer, error) {
	m, err := register()
	if err != nil {
		return nil, fmt.Errorf("register metrics: %w", err)
	}
	return &Announcer{sender: newSender(conn, log), metrics: m}, nil
}

// API announces a kind's state. One that is not worth telling only counts in the metrics and the debug log.
func (a *Announcer) API(kind apis.Kind, r apis.Result, worthTelling bool) {
	a.metrics.apis.set(kind.String(), r.State.String())
	log := a.log.WithValues("api", kind.String(), "state", r.State.String(), "reason", string(r.Reason))
	if !worthTelling {
		log.V(1).Info("API changed", "message", r.Message)
		return
	}
	text := fmt.Sprintf("%s is %s: %s", kind, r.State, r.Message)
	if r.State == apis.Unknown {
		log.Error(errors.New(r.Message), "Cannot tell whether an API is served")
		a.queue(corev1.EventTypeWarning, "APIUnknown", text)
		return
	}
	log.Info("API changed", "message", r.Message)
	a.queue(corev1.EventTypeNormal, "API"+r.State.String(), text)
}

// Trouble announces that a served kind's objects cannot be read, or with nil that this has ended.
func (a *Announcer) Trouble(kind apis.Kind, err error) {
	unreadable := a.metrics.unreadable.WithLabelValues(kind.String())
	if err == nil {
		unreadable.Dec()
		a.log.Info("API is no longer unreadable", "api", kind.String())
		a.queue(corev1.EventTypeNormal, "APIReadable", fmt.Sprintf("%s is no longer unreadable", kind))
		return
	}
	why := known.Describe(err)
	if kube.Classify(err) == kube.Forbidden {
		why += "; RBAC has to grant list and watch"
	}
	unreadable.Inc()
	a.log.Error(errors.New(why), "Cannot list or watch a served API", "api", kind.String())
	a.queue(corev1.EventTypeWarning, "APIUnreadable", fmt.Sprintf("%s is served, but cannot be read: %s", kind, why))
}

// Dormant notes the state in which a feature begins, which is no change.
func (a *Announcer) Dormant(feature string, state FeatureState, need apis.Need) {
	a.metrics.features.show(feature, string(state))
	a.log.Info("Feature is not running", "feature", feature, "state", string(state), "needs", need.String())
}

// Started announces that a feature's setup has run.
func (a *Announcer) Started(feature string, need apis.Need) {
	a.metrics.features.set(feature, string(Running))
	a.log.Info("Feature started", "feature", feature)
	a.queue(corev1.EventTypeNormal, "FeatureStarted", fmt.Sprintf("%s started: the cluster serves %s", feature, need))
}

// Stopped announces that all of a feature has stopped.
func (a *Announcer) Stopped(feature, why string) {
	a.metrics.features.set(feature, string(Waiting))
	a.log.Info("Feature stopped", "feature", feature, "message", why)
	a.queue(corev1.EventTypeNormal, "FeatureStopped", fmt.Sprintf("%s stopped: %s", feature, why))
}

// Failed announces a failure that will be retried. One that repeats the last gets no Event.
func (a *Announcer) Failed(feature string, err error, repeated bool) {
	a.metrics.features.set(feature, string(Failed))
	a.log.Error(err, "Feature failed, and will be retried", "feature", feature)
	if !repeated {
		a.queue(corev1.EventTypeWarning, "FeatureFailed", fmt.Sprintf("%s failed, and will be retried: %v", feature, err))
	}
}

// Restarting announces the end of the process.
func (a *Announcer) Restarting(feature string, need apis.Need) {
	a.metrics.features.changes.WithLabelValues(feature, "Restarting").Inc()
	a.log.Info("Restarting to start a feature", "feature", feature)
	a.queue(corev1.EventTypeNormal, "Restarting", fmt.Sprintf("restarting to start %s: the cluster now serves %s", feature, need))
}
