//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// These tests run against KubeFleet's own hub agent, and start upyet as its member chart would.

var webService = tc.Service("web", "selector: {app: web}, ports: [{port: 80}]")

func expectSame(t *testing.T, before, after []string) {
	t.Helper()
	if !slices.Equal(before, after) {
		t.Fatalf("the member had\n%s\nand now has\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}

func TestRealKubeFleetRolloutStopsAtABadImage(t *testing.T) {
	hub := startRealHub(t, "--resource-changes-collection-duration=10s")
	members := []realMember{hub.newMember(t, tc.Start(t, tc.Options{})), hub.newMember(t, tc.Start(t, tc.Options{}))}
	for _, m := range members {
		m.startUpyet(t)
		m.join(t)
	}
	ns := hub.Namespace(t)
	hub.Apply(t, ns, tc.Deployment("web", "ready"), webService, "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {a: b}}")
	hub.Apply(t, "", placement(ns, `strategy: {rollingUpdate: {maxUnavailable: 1}}, policy: {placementType: PickN, numberOfClusters: 2, affinity: {clusterAffinity:
		{requiredDuringSchedulingIgnoredDuringExecution: {clusterSelectorTerms: [{propertySelector: {matchExpressions: [
		{name: kubernetes-fleet.io/node-count, operator: Ge, values: ["1"]}]}}]}}}}`))
	tc.Must(t, mentions(hub.wait(t, ns, wait.ExitOK), "2 of 2 members"))
	tc.Must(t, mentions(hub.wait(t, ns, wait.ExitOK, "--timeout=0"), "before the hub had had time"))

	// The placement stays Available for as long as the hub collects changes.
	hub.Apply(t, ns, tc.Unprobed(tc.Deployment("web", "crash:3s")))
	tc.Must(t, mentions(hub.wait(t, ns, wait.ExitFailed), "CrashLoopBackOff", members[0].Name, members[1].Name, "Pod web-", "RolloutNotStartedYet"))
	hub.awaitStatus(t, ns, "failedPlacements", "reason:CrashLoopBackOff")
	var images []string
	for _, m := range members {
		web, err := m.cluster.Client.AppsV1().Deployments(ns).Get(t.Context(), "web", metav1.GetOptions{})
		tc.Must(t, err)
		images = append(images, web.Spec.Template.Spec.Containers[0].Image)
	}
	if slices.Sort(images); !slices.Equal(images, []string{"crash:3s", "ready"}) {
		t.Errorf("the members run %q", images)
	}

	// Nor does the old failure fail the fix.
	hub.Apply(t, ns, tc.Deployment("web", "slow:1s"))
	hub.wait(t, ns, wait.ExitOK)

	hub.Apply(t, ns, tc.Deployment("added", "unpullable"))
	tc.Must(t, mentions(hub.wait(t, ns, wait.ExitFailed), "ImagePullBackOff"))
	hub.Delete(t, ns, tc.Deployment("added", ""))
	hub.wait(t, ns, wait.ExitOK)

	hub.Apply(t, "", placement("typo"))
	tc.Eventually(t, func() error { return mentions(hub.wait(t, "typo", wait.ExitNotYet, "--timeout=0"), "NothingSelected") })

	tc.Must(t, hub.agent.Signal(syscall.SIGSTOP))
	hub.Apply(t, ns, tc.Deployment("web", "crash"))
	tc.Must(t, mentions(hub.wait(t, ns, wait.ExitNotYet, "--timeout=0"), "Deployment "+ns+"/web has changed on the hub"))
}

func TestRealKubeFleetDrift(t *testing.T) {
	hub := startRealHub(t)
	m, ns := hub.newMember(t, shared(t)), hub.Namespace(t)
	m.startUpyet(t)
	m.join(t)
	settings := tc.ConfigMap("settings", "k: hub")
	hub.Apply(t, ns, tc.Deployment("web", "ready"), webService, settings, tc.Job("migrate", "complete"))
	hub.Apply(t, "", placement(ns, "strategy: {applyStrategy: {whenToApply: IfNotDrifted, comparisonOption: FullComparison}}"))
	hub.wait(t, ns, wait.ExitOK)
	if status := hub.statusOf(t, ns); strings.Contains(status, "driftedPlacements") {
		t.Fatalf("nothing has drifted: %s", status)
	}

	m.cluster.Patch(t, ns, settings, "{data: {k: member, extra: theirs}}")
	hub.awaitStatus(t, ns, "FoundDrifts", "path:/data/k valueInHub:hub valueInMember:member", "path:/data/extra valueInMember:theirs")
	tc.Must(t, mentions(hub.wait(t, ns, wait.ExitFailed), "Drifted"))

	hub.Apply(t, ns, tc.ConfigMap("settings", "k: new"))
	hub.wait(t, ns, wait.ExitOK)
	hub.awaitStatus(t, ns, "observedDrifts:[map[path:/data/extra valueInMember:theirs]]")
}

func TestRealKubeFleetAgentIsReplaced(t *testing.T) {
	theirs, hub := tc.KubeFleetMemberAgent(t), startRealHub(t)
	m := hub.newMember(t, shared(t))
	original := startDaemon(t, m.pod.env, theirs, m.pod.args...)
	m.join(t)
	manifests := []string{
		tc.Deployment("web", "ready"), webService, tc.StatefulSet("db", "ready"), tc.DaemonSet("logs", "ready"),
		tc.ConfigMap("settings", "k: hub", "goes: soon"), "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {a: b}}",
	}
	before := map[string][]string{}
	var keepsDrift string
	for _, strategy := range []string{"type: ClientSideApply, comparisonOption: FullComparison", "type: ServerSideApply, whenToTakeOver: Never", "whenToApply: IfNotDrifted"} {
		ns := hub.Namespace(t)
		hub.Apply(t, ns, manifests...)
		if strings.Contains(strategy, "ClientSideApply") { // With the others, KubeFleet's agent fails on the selector of a Job that it has made.
			hub.Apply(t, ns, tc.Job("migrate", "complete"))
		}
		hub.Apply(t, "", placement(ns, "strategy: {applyStrategy: {"+strategy+"}}"))
		hub.wait(t, ns, wait.ExitOK)
		before[ns], keepsDrift = m.uids(t, ns, manifests...), ns
	}
	original.kill()
	m.cluster.Patch(t, keepsDrift, manifests[4], "{data: {k: member}}")
	m.cluster.Patch(t, keepsDrift, manifests[0], "{spec: {revisionHistoryLimit: 3}}")

	m.startUpyet(t)
	hub.awaitStatus(t, keepsDrift, "path:/data/k valueInHub:hub valueInMember:member", "path:/spec/revisionHistoryLimit")
	for ns := range before {
		if ns != keepsDrift {
			hub.Apply(t, ns, tc.ConfigMap("settings", "k: new"))
			hub.wait(t, ns, wait.ExitOK)
			if status := hub.statusOf(t, ns); strings.Contains(status, "driftedPlacements") {
				t.Errorf("nothing has drifted: %s", status)
			}
			settings, err := m.cluster.Client.CoreV1().ConfigMaps(ns).Get(t.Context(), "settings", metav1.GetOptions{})
			tc.Must(t, err)
			if got := fmt.Sprint(settings.Data); got != "map[k:new]" {
				t.Errorf("got %s", got)
			}
		}
		expectSame(t, before[ns], m.uids(t, ns, manifests...))
	}
}

func TestRealKubeFleetTwentyLeaves(t *testing.T) {
	hub := startRealHub(t)
	awaitLeave := func(t *testing.T, m realMember) {
		tc.Await(t, "the hub to say Leave", func() bool {
			obj, err := hub.Get(t, m.Namespace, m.Object())
			return err == nil && obj.GetGeneration() > 1
		})
	}
	awaitForce := func(t *testing.T, m realMember) {
		tc.Await(t, "the hub to delete the namespace", func() bool {
			obj, err := hub.Get(t, "", tc.Namespace(m.Namespace))
			return err != nil || obj.GetDeletionTimestamp() != nil
		})
	}
	// Each deletes the MemberCluster, and returns the agent that runs afterwards.
	for name, leave := range map[string]func(*testing.T, realMember, daemon) daemon{
		"by the member": func(t *testing.T, m realMember, agent daemon) daemon {
			hub.Delete(t, "", m.memberCluster())
			return agent
		},
		"with a restart": func(t *testing.T, m realMember, agent daemon) daemon {
			tc.Must(t, agent.Signal(syscall.SIGSTOP))
			hub.Delete(t, "", m.memberCluster())
			awaitLeave(t, m)
			agent.kill()
			return m.startUpyet(t)
		},
		"forced, and the agent wakes up": func(t *testing.T, m realMember, agent daemon) daemon {
			tc.Must(t, agent.Signal(syscall.SIGSTOP))
			hub.Delete(t, "", m.memberCluster())
			awaitForce(t, m)
			tc.Must(t, agent.Signal(syscall.SIGCONT))
			return agent
		},
		"forced, and an agent starts": func(t *testing.T, m realMember, agent daemon) daemon {
			agent.kill()
			hub.Delete(t, "", m.memberCluster())
			awaitForce(t, m)
			return m.startUpyet(t)
		},
	} {
		m, ns := hub.newMember(t, shared(t)), hub.Namespace(t)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent, manifests := m.startUpyet(t), []string{tc.Deployment("web", "ready"), webService, tc.ConfigMap("settings")}
			hub.Apply(t, ns, manifests...)
			hub.Apply(t, "", placement(ns, onMembers(m)))
			m.join(t)
			hub.wait(t, ns, wait.ExitOK)
			before := m.uids(t, ns, manifests...)
			for range 5 {
				agent = leave(t, m, agent)
				hub.AwaitGone(t, "", m.memberCluster())
				expectSame(t, before, m.uids(t, ns, manifests...))
				m.join(t)
				tc.Await(t, "the Work", func() bool {
					_, err := hub.Get(t, m.Namespace, tc.Work(ns+"-work", ""))
					return err == nil
				})
				hub.wait(t, ns, wait.ExitOK)
				expectSame(t, before, m.uids(t, ns, manifests...))
			}
		})
	}
}
