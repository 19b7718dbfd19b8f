package health_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/upyet/upyet/health"
)

const workKind = "placement.kubernetes-fleet.io/v1beta1 Work"

func reported(kind, status, reason string, generation int) string {
	return fmt.Sprintf(`{type: %s, status: %q, reason: %s, message: so it is, observedGeneration: %d, lastTransitionTime: "2026-01-01T00:00:00Z"}`, kind, status, reason, generation)
}

// These are statuses as KubeFleet's agent writes them. Those of upyet agent are read back in its own tests.
func TestWork(t *testing.T) {
	applied, available := reported("Applied", "True", "AllManifestsApplied", 2), reported("Available", "True", "AllManifestsAvailable", 2)
	status := func(conditions, manifest string) string {
		return "status: {conditions: [" + conditions + "], manifestConditions: [{identifier: {ordinal: 0, kind: Deployment, namespace: shop, name: web}, conditions: [" + manifest + "]}]}"
	}
	unavailable := applied + ", " + reported("Available", "False", "SomeManifestsAreNotAvailable", 2)
	refused := status(reported("Applied", "False", "SomeManifestsAreNotApplied", 2), reported("Applied", "False", "NotTakenOver", 0))
	for name, c := range map[string]struct {
		fields string
		age    time.Duration
		want   want
	}{
		"no report":                  {"", 0, want{NotYet, NoStatus, "Applied"}},
		"applied alone":              {status(applied, ""), 0, want{NotYet, NoStatus, "Available"}},
		"available":                  {status(applied+", "+available, ""), 0, want{Available, Ready, ""}},
		"an old generation":          {status(applied+", "+reported("Available", "True", "AllManifestsAvailable", 1), ""), 0, want{NotYet, StaleStatus, "generation 2"}},
		"not trackable":              {status(applied+", "+reported("Available", "True", "WorkNotTrackable", 2), reported("Available", "True", "NotTrackable", 1)), 0, want{Untrackable, NotTrackable, "Deployment shop/web"}},
		"a stuck manifest":           {status(unavailable, reported("Available", "False", "ManifestNotAvailableYet", 1)), time.Hour, want{NotYet, "ManifestNotAvailableYet", "Deployment shop/web"}},
		"a check that failed":        {status(unavailable, reported("Available", "False", "Failed", 1)), 0, want{Unknown, "Failed", "Deployment shop/web"}},
		"refused just now":           {refused, time.Second, want{NotYet, "NotTakenOver", "Deployment shop/web"}},
		"refused for long":           {refused, time.Hour, want{Failed, "NotTakenOver", "Deployment shop/web"}},
		"only compared":              {"spec: {applyStrategy: {type: ReportDiff}}, " + status(reported("DiffReported", "True", "AllManifestsDiffReported", 2), ""), 0, want{Untrackable, OnlyCompared, ""}},
		"unpruned objects only warn": {status(applied+", "+available+", "+reported("Pruned", "False", "ObjectsRemain", 2), ""), 0, want{Available, Ready, "not all gone"}},
	} {
		t.Run(name, func(t *testing.T) { c.want.check(t, Judge(object(workKind, c.fields), Env{Now: start.Add(c.age)})) })
	}

	lease := func(holder string) Related {
		return cluster{object("coordination.k8s.io/v1 Lease",
			`metadata: {name: upyet-agent}, spec: {holderIdentity: "`+holder+`", leaseDurationSeconds: 20, renewTime: "2026-01-01T00:00:00.000000Z"}`)}
	}
	for name, c := range map[string]struct {
		related Related
		age     time.Duration
		want    want
	}{
		"a live agent":        {lease("a"), 49 * time.Second, want{Available, Ready, ""}},
		"a dead agent":        {lease("a"), 50 * time.Second, want{Unknown, AgentSilent, ""}},
		"a stopped agent":     {lease(""), 0, want{Unknown, AgentSilent, ""}},
		"another agent":       {cluster{}, time.Hour, want{Available, Ready, ""}},
		"an unreadable Lease": {unreadable{errors.New("forbidden")}, 0, want{Available, Ready, "Lease cannot be read"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.check(t, Judge(object(workKind, status(applied+", "+available, "")), Env{Now: start.Add(c.age), Related: c.related}))
		})
	}
}
