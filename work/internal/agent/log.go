package agent

import (
	"context"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upyet/upyet/internal/kube"
)

// FailureLog logs a failure once, however often the request is tried again. It is for one goroutine.
type FailureLog struct {
	Log  logr.Logger
	last string
}

// Note logs the error, unless it is the last one again, or the end of ctx has caused it.
func (l *FailureLog) Note(ctx context.Context, err error, message string) {
	if ctx.Err() == nil && err.Error() != l.last {
		l.last = err.Error()
		l.Log.Error(err, message)
	}
}

// Reset is for a success, after which the same failure is news again.
func (l *FailureLog) Reset() { l.last = "" }

// warnIfPolling says once that the member's role forbids lists, as that of KubeFleet's chart does. Deployments stand for the rest.
func (a *Agent) warnIfPolling(ctx context.Context) {
	deployments := kube.Collection{Resource: appsv1.SchemeGroupVersion.WithResource("deployments"), Kind: "Deployment", MetadataOnly: true}
	if err := a.Member.ListOne(ctx, deployments); apierrors.IsForbidden(err) {
		a.Log.Info("Warning: objects that may not be listed and watched are polled with get, and judged from what can be read; "+
			"grant list and watch for faster and fuller verdicts", "refused", kube.Describe(err))
	}
}

// warnOfUnknownSkips names each type in --skip that the member does not serve. That is no error, as its CRD may still come.
func (a *Agent) warnOfUnknownSkips(ctx context.Context) {
	for _, pattern := range a.Judging.Skip {
		found, err := a.discovery.Find(ctx, pattern.Type)
		if err == nil && found[0].Err == nil && len(found[0].Resources) == 0 {
			a.Log.Info("Warning: the member serves no such type, so nothing is skipped for it yet", "skip", pattern.String())
		}
	}
}
