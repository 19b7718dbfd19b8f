package compat

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/golden"
	"github.com/upyet/upyet/wait"
)

var recordFlag = flag.String("record", "", "keep what the agent of -upyet writes as the records of this released `commit`")

const (
	// hubNS holds the Works and the Lease, and memberNS what they deploy. One API server is both hub and member.
	hubNS    = "fleet-member-edge"
	memberNS = "shop"
)

// longName is too long to be part of a field manager's name.
var longName = strings.Repeat("long-", 25) + "name"

func configMap(name string, data ...string) string {
	return tc.In(memberNS, tc.ConfigMap(name, data...))
}

// shopWork does not force, so any other manager of its fields is a conflict.
func shopWork(manifests ...string) string {
	role := "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: shopper}, rules: [{verbs: [get], apiGroups: [''], resources: [pods]}]}"
	return tc.Work("shop", "type: ServerSideApply, allowCoOwnership: true", append([]string{role, configMap("shared", "of-shop: a")}, manifests...)...)
}

// works lead to each state that the agent reports, and to each kind of record.
func works() []string {
	cache := func(name string, spec ...string) string { return tc.In(memberNS, cacheCRD.Object(name, spec...)) }
	return []string{
		shopWork(configMap("settings", "colour: blue", "size: small"), configMap("retired")),
		tc.Work("tenant", "allowCoOwnership: true", configMap("shared", "of-tenant: b")),
		// It has no label, as the name is too long for one.
		strings.Replace(tc.Work(longName, "", configMap("of-long-name")), "app: "+longName, "", 1),
		tc.Work("caches", "", cache("warming", "state: warming"), cache("paused", "state: paused"),
			cache("corrupt", "state: corrupt"), cache("mistyped", "state: warm", "shards: many")),
		tc.Work("hashed", "whenToApply: IfNotDrifted", configMap("hashed", "of: hub")),
		tc.Work("hashed-to-share", "whenToApply: IfNotDrifted, allowCoOwnership: true", configMap("hashed-to-share")),
		tc.Work("refused", "whenToTakeOver: Never", configMap("bystander")),
		tc.Work("compared", "type: ReportDiff", configMap("bystander", "of: hub")),
	}
}

var cacheCRD = tc.CRD{Group: "example.com", Kind: "Cache"}

// newAgentEnv installs the CRDs, and an object that no Work owns.
func newAgentEnv(t *testing.T) *env {
	e := newEnv(t)
	e.ApplyStream(t, []byte(e.mustRun("agent manifests hub --member edge")))
	e.ApplyStream(t, []byte(e.mustRun("agent manifests member")))
	e.Install(t, cacheCRD)
	e.Apply(t, "", tc.Namespace(memberNS))
	e.Apply(t, memberNS, configMap("bystander", "of: member"))
	return e
}

// startAgent runs the agent until the test ends. Its identity is fixed, so it takes a recorded Lease at once.
func (e *env) startAgent() {
	var log bytes.Buffer
	cmd := e.command("agent --member edge --identity replica-1 --rules rules --grace 0")
	cmd.Args, cmd.Stderr = append(cmd.Args, "--hub-kubeconfig", e.kubeconfig), &log
	tc.Must(e.t, cmd.Start())
	e.t.Cleanup(func() {
		_ = cmd.Wait() // The test's context has killed it.
		if e.t.Failed() {
			e.t.Logf("the agent's log:\n%s", &log)
		}
	})
}

// awaitReported returns once every Work has the status of its generation, and the Lease says that none is out of date.
func (e *env) awaitReported() {
	e.t.Helper()
	tc.Eventually(e.t, func() error {
		for _, work := range e.list(workKind) {
			conditions, _, _ := unstructured.NestedSlice(work.Object, "status", "conditions")
			if len(conditions) == 0 || work.GetDeletionTimestamp() != nil || slices.ContainsFunc(conditions, func(c any) bool {
				fields, _ := c.(map[string]any)
				return fields["observedGeneration"] != work.GetGeneration() || fields["status"] == "Unknown"
			}) {
				return fmt.Errorf("the Work %s has the conditions %v", work.GetName(), conditions)
			}
		}
		leases := e.list(leaseKind)
		if len(leases) != 1 || len(leases[0].GetAnnotations()) > 0 {
			return fmt.Errorf("the Leases are %v", leases)
		}
		// A restored Lease has no annotation either, until the agent renews it.
		if renewed, _, _ := unstructured.NestedString(leases[0].Object, "spec", "renewTime"); renewed == fixTimes(renewed) {
			return fmt.Errorf("the Lease was last renewed at %s", renewed)
		}
		return nil
	})
}

// status returns what upyet status reads back from the Works.
func (e *env) status() []wait.Item {
	e.t.Helper()
	stdout, _ := e.run("status -o json --grace 0 works.placement.kubernetes-fleet.io -n " + hubNS)
	var report wait.Report
	tc.Must(e.t, json.Unmarshal([]byte(stdout), &report))
	return report.Items
}

// describe returns a line for each item and for each of its causes.
func describe(items []wait.Item) string {
	var lines strings.Builder
	for _, item := range items {
		fmt.Fprintf(&lines, "%.20s: %s (%s)\n", item.Name, item.State, item.Reason)
		for _, cause := range item.Causes {
			fmt.Fprintf(&lines, "  %s (%s): %s\n", cause.Name, cause.Reason, cause.Message)
		}
	}
	return lines.String()
}

func states(items []wait.Item) map[string]health.State {
	byName := map[string]health.State{}
	for _, item := range items {
		byName[item.Name] = item.State
	}
	return byName
}

// TestGoldenAgentRecords holds all that the agent stores on the hub and on the member, and what is read back from it.
// It is not parallel, so that a new recording is written before the next test reads it.
func TestGoldenAgentRecords(t *testing.T) {
	e := newAgentEnv(t)
	leases, err := e.Resource(leaseKind, hubNS).Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	tc.Must(t, err)
	defer leases.Stop()
	e.startAgent()
	// One at a time, as the order of a shared object's owners is the order of their writes.
	for _, work := range works() {
		e.Apply(t, hubNS, work)
		e.awaitReported()
	}
	records := encodeRecords(t, e.records())
	if *recordFlag != "" {
		golden.Write(t, recordingPath(*recordFlag), records)
		return
	}
	golden.Check(t, "testdata/agent/records.golden", records)
	golden.Check(t, "testdata/agent/verdicts.golden", describe(e.status()))

	created, ok := (<-leases.ResultChan()).Object.(*unstructured.Unstructured)
	if !ok {
		t.Fatal("the watch on Leases failed")
	}
	golden.Check(t, "testdata/agent/new-lease.golden", encodeRecords(t, []*unstructured.Unstructured{created}))
}

func recordingPath(commit string) string {
	return filepath.Join("testdata", "released", commit+".yaml")
}

// TestAgentContinuesFromReleasedRecords replaces each released agent with this one, while the Works change.
func TestAgentContinuesFromReleasedRecords(t *testing.T) {
	t.Parallel()
	list, err := os.ReadFile("../../.ci/released-commits")
	tc.Must(t, err)
	commits := regexp.MustCompile(`(?m)^[0-9a-f]{40}$`).FindAllString(string(list), -1)
	if len(commits) == 0 {
		t.Fatal("no commit has been released")
	}
	for _, commit := range commits {
		t.Run(commit[:7], func(t *testing.T) {
			t.Parallel()
			recording, err := os.ReadFile(recordingPath(commit))
			if err != nil {
				t.Fatalf("%v; the package comment says how to record it", err)
			}
			continueFrom(newAgentEnv(t), commit, string(recording))
		})
	}
}

func continueFrom(e *env, commit, recording string) {
	t := e.t
	documents := strings.Split(recording, separator)
	lease := slices.IndexFunc(documents, func(d string) bool { return tc.Parse(t, d).GroupVersionKind() == leaseKind })

	// With no Lease, the released agent's last status counts. With an expired one, it does not.
	e.restore(slices.Concat(documents[:lease], documents[lease+1:])...)
	released := e.status()
	golden.Check(t, "testdata/released/"+commit+".verdicts.golden", describe(released))
	e.restore(documents[lease])
	if got := describe(e.status()); strings.Count(got, ": Unknown (AgentSilent)\n") != len(released) {
		t.Errorf("the released agent's Lease has expired, and yet:\n%s", got)
	}

	// These happen while no agent runs, so only the released agent's records say what to delete.
	want := identities(e.records())
	e.Apply(t, hubNS, shopWork(configMap("settings", "colour: green")))
	e.Delete(t, hubNS, tc.Work(longName, ""))
	e.startAgent()
	e.awaitReported()

	for _, gone := range []string{"ConfigMap retired", "ConfigMap of-long-name", "Work " + longName, "AppliedWork " + longName} {
		if _, ok := want[gone]; !ok {
			t.Fatalf("the recording lacks %s", gone)
		}
		delete(want, gone)
	}
	tc.Eventually(t, func() error {
		if diff := cmp.Diff(want, identities(e.records())); diff != "" {
			return fmt.Errorf("objects were deleted, created again or given other owners (-want +got):\n%s", diff)
		}
		return nil
	})
	wantStates := states(released)
	delete(wantStates, longName)
	if diff := cmp.Diff(wantStates, states(e.status())); diff != "" {
		t.Errorf("the Works' states have changed (-before +after):\n%s", diff)
	}
	// Under another field manager, the colour would be a conflict and the size would stay.
	settings, err := e.Client.CoreV1().ConfigMaps(memberNS).Get(t.Context(), "settings", metav1.GetOptions{})
	tc.Must(t, err)
	if !maps.Equal(settings.Data, map[string]string{"colour": "green"}) {
		t.Errorf("the settings are %v", settings.Data)
	}

	for _, work := range e.list(workKind) {
		e.Delete(t, hubNS, tc.Work(work.GetName(), ""))
	}
	tc.Eventually(t, func() error {
		if left := slices.Sorted(maps.Keys(identities(e.records()))); !slices.Equal(left, []string{"ConfigMap bystander", "Lease upyet-agent"}) {
			return fmt.Errorf("these are left: %q", left)
		}
		return nil
	})
}
