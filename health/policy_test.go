package health_test

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/upyet/upyet/health"
)

const (
	budgetKind = "policy/v1 PodDisruptionBudget"
	syncFailed = `conditions: [{type: DisruptionAllowed, status: "False", reason: SyncFailed, message: jobs.batch does not implement the scale subresource}]`
)

func TestDisruptionBudget(t *testing.T) {
	const (
		one          = "spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}, "
		allBut       = "spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}, "
		empty        = one + "status: {observedGeneration: 2, desiredHealthy: 1}"
		twoUnhealthy = one + "status: {observedGeneration: 2, desiredHealthy: 1, expectedPods: 2}"
	)
	pods := func(phases ...string) (all cluster) {
		for i, phase := range phases {
			all = append(all, object("v1 Pod", fmt.Sprintf("metadata: {name: web-%d}, status: {phase: %s}", i, phase)))
		}
		return all
	}
	forbidden := unreadable{errors.New("forbidden")}
	for name, c := range map[string]struct {
		fields  string
		related Related
		want    want
	}{
		"no pods":                           {empty, pods(), want{Available, "NoPods", "no pods to protect"}},
		"no pods, by its status alone":      {empty, nil, want{Available, "NoPods", "no pods to protect"}},
		"no pods, and none may be read":     {empty, forbidden, want{Available, "NoPods", "no pods to protect"}},
		"no pods, and none is required":     {allBut + "status: {observedGeneration: 2}", pods(), want{Available, BudgetMet, "no pods to protect"}},
		"no selector selects nothing":       {"spec: {minAvailable: 1}, status: {observedGeneration: 2, desiredHealthy: 1}", pods("Running"), want{Available, "NoPods", ""}},
		"its pods are still being listed":   {empty, unreadable{ErrPending}, want{NotYet, InsufficientPods, ""}},
		"its Deployment's pods are new":     {empty, pods("Pending"), want{NotYet, InsufficientPods, "0 of 1"}},
		"no pods for an earlier generation": {one + "status: {observedGeneration: 1, desiredHealthy: 1}", pods(), want{NotYet, StaleStatus, ""}},

		"its pods have finished":         {twoUnhealthy, pods("Succeeded", "Failed"), want{Available, "NoPods", "no pods to protect"}},
		"one has not":                    {twoUnhealthy, pods("Succeeded", "Running"), want{NotYet, InsufficientPods, "0 of 1"}},
		"one was not seen":               {twoUnhealthy, pods("Succeeded"), want{NotYet, InsufficientPods, ""}},
		"they may have, for all we know": {twoUnhealthy, forbidden, want{NotYet, InsufficientPods, "forbidden"}},
		"its workload wants more pods":   {allBut + "status: {observedGeneration: 2, desiredHealthy: 2, expectedPods: 3}", pods("Failed", "Failed", "Failed"), want{NotYet, InsufficientPods, ""}},

		"bare pods and a number":    {one + "status: {observedGeneration: 2, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2, disruptionsAllowed: 1}", nil, want{Available, BudgetMet, ""}},
		"bare pods and a share":     {allBut + "status: {observedGeneration: 2, currentHealthy: 2}", nil, want{Untrackable, "UnmanagedPods", "drain will block"}},
		"no limit at all":           {"spec: {selector: {}}, status: {observedGeneration: 2, currentHealthy: 2}", nil, want{Available, BudgetMet, "drain will block"}},
		"never counted":             {allBut + "status: {" + syncFailed + "}", nil, want{Untrackable, "SyncFailed", "scale subresource"}},
		"no longer counted":         {allBut + "status: {observedGeneration: 2, currentHealthy: 2, expectedPods: 2, " + syncFailed + "}", nil, want{Untrackable, "SyncFailed", "drain will block"}},
		"not counted since an edit": {allBut + "status: {observedGeneration: 1, " + syncFailed + "}", nil, want{Untrackable, "SyncFailed", "scale subresource"}},
		"fixed with a number":       {one + "status: {" + syncFailed + "}", nil, want{NotYet, StaleStatus, ""}},
	} {
		t.Run(name, func(t *testing.T) { c.want.check(t, Judge(object(budgetKind, c.fields), Env{Related: c.related})) })
	}
}
