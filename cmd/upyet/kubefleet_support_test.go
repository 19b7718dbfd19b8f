//go:build unix

package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// A realHub is a sandbox with KubeFleet's own hub agent.
type realHub struct {
	*tc.Cluster
	agent daemon
}

// startRealHub makes the test parallel. The hub takes a snapshot as soon as something changes, unless the flags say otherwise.
func startRealHub(t *testing.T, flags ...string) realHub {
	program, source := tc.KubeFleetHubAgent(t), tc.KubeFleetSource(t)
	tc.Helm(t)
	t.Parallel()
	hub := tc.Start(t, tc.Options{NoNode: true})
	hub.Apply(t, "", tc.Namespace("fleet-system"))
	crds, err := filepath.Glob(filepath.Join(source, "config", "crd", "bases", "*.io_*.yaml"))
	tc.Must(t, err)
	for _, path := range crds {
		if !strings.HasSuffix(path, "_appliedworks.yaml") {
			crd, err := os.ReadFile(path)
			tc.Must(t, err)
			hub.ApplyStream(t, crd)
		}
	}
	return realHub{hub, startDaemon(t, nil, program, append([]string{
		"--kubeconfig=" + hub.Kubeconfig, "--enable-webhook=false", "--leader-elect=false", "--metrics-bind-address=0", "--health-probe-bind-address=0",
		"--resource-snapshot-creation-minimum-interval=0s", "--resource-changes-collection-duration=0s", "--force-delete-wait-time=30s",
	}, flags...)...)}
}

// A realMember has KubeFleet's member chart installed, but for the Deployment, whose container the test runs.
type realMember struct {
	tc.Membership
	cluster *tc.Cluster
	pod     memberPod
}

// newMember gives each member a namespace of its own for its Lease, so that several can share a cluster.
func (h realHub) newMember(t *testing.T, cluster *tc.Cluster) realMember {
	m, account := realMember{Membership: h.NewMembership(t), cluster: cluster}, cluster.Namespace(t)
	helm := exec.CommandContext(t.Context(), tc.Helm(t), "template", account, filepath.Join(tc.KubeFleetSource(t), "charts", "member-agent"),
		"--set=namespace="+account, "--set=fullnameOverride="+account, "--set=enablePprof=false", "--set=config.memberClusterName="+m.Name,
		"--set=config.hubURL="+h.Config().Host, "--set-literal=config.hubCA="+base64.StdEncoding.EncodeToString(h.Config().CAData))
	helm.Stderr = t.Output()
	rendered, err := helm.Output()
	tc.Must(t, err)
	var deployment appsv1.Deployment
	for document := range bytes.SplitSeq(bytes.ReplaceAll(rendered, []byte(account+"-sa"), []byte(account)), []byte("\n---\n")) {
		switch {
		case bytes.Contains(document, []byte("\nkind: Deployment\n")):
			tc.Must(t, yaml.Unmarshal(document, &deployment))
		case bytes.Contains(document, []byte("\nkind: ")):
			cluster.ApplyStream(t, document)
		}
	}
	container := deployment.Spec.Template.Spec.Containers[0]
	var env []string
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	m.pod = newMemberPod(t, cluster.AccountKubeconfig(t, account), append(container.Args, "--leader-election-namespace="+account), env)
	m.pod.writeToken(t, m.Membership)
	return m
}

func (m realMember) startUpyet(t *testing.T) daemon {
	return startDaemon(t, m.pod.env, "upyet", append([]string{"--grace=2s", "--leader-lease-duration=8s"}, m.pod.args...)...)
}

func (m realMember) memberCluster() string {
	return fmt.Sprintf(`{apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: MemberCluster, metadata: {name: %s},
		spec: {heartbeatPeriodSeconds: 5, identity: {kind: ServiceAccount, name: %[1]s, namespace: %[1]s}}}`, m.Name)
}

func (m realMember) join(t *testing.T) {
	t.Helper()
	startApply(t, m.Hub.Kubeconfig, m.memberCluster()).ends(wait.ExitOK)
}

// uids returns the UID of each object in the namespace, of the namespace, and of its pods.
func (m realMember) uids(t *testing.T, namespace string, manifests ...string) (found []string) {
	t.Helper()
	add := func(obj metav1.Object, err error) {
		t.Helper()
		tc.Must(t, err)
		found = append(found, fmt.Sprint(obj.GetName(), " ", obj.GetUID(), " ", obj.GetDeletionTimestamp()))
	}
	add(m.cluster.Get(t, "", tc.Namespace(namespace)))
	for _, manifest := range manifests {
		add(m.cluster.Get(t, namespace, manifest))
	}
	pods, err := m.cluster.Client.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{})
	tc.Must(t, err)
	for _, pod := range pods.Items {
		add(&pod, nil)
	}
	return found
}

// placement returns one that selects the namespace of its name. spec has further fields.
func placement(name string, spec ...string) string {
	return fmt.Sprintf(`{apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ClusterResourcePlacement, metadata: {name: %s},
		spec: {resourceSelectors: [{group: "", version: v1, kind: Namespace, name: %[1]s}], %s}}`, name, strings.Join(spec, ", "))
}

func onMembers(members ...realMember) string {
	var names []string
	for _, m := range members {
		names = append(names, m.Name)
	}
	return "policy: {placementType: PickFixed, clusterNames: [" + strings.Join(names, ", ") + "]}"
}

// wait runs upyet wait on a placement, and returns its item as JSON.
func (h realHub) wait(t *testing.T, name string, code wait.ExitCode, flags ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "upyet", append([]string{"wait", "--kubeconfig", h.Kubeconfig, "crp/" + name, "-o=json", "--timeout=2m", "--grace=2s"}, flags...)...)
	cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=")
	out, err := cmd.Output()
	var report struct{ Items []json.RawMessage }
	if got := exitCode(err); got != int(code) || json.Unmarshal(out, &report) != nil || len(report.Items) != 1 {
		t.Fatalf("exit code %d, want %d:\n%s", got, code, out)
	}
	return string(report.Items[0])
}

// statusOf returns the placement's status for each member, as text.
func (h realHub) statusOf(t *testing.T, name string) string {
	obj, err := h.Get(t, "", placement(name))
	tc.Must(t, err)
	members, _, _ := unstructured.NestedSlice(obj.Object, "status", "placementStatuses")
	return fmt.Sprint(members)
}

func (h realHub) awaitStatus(t *testing.T, name string, texts ...string) {
	t.Helper()
	tc.Eventually(t, func() error { return mentions(h.statusOf(t, name), texts...) })
}

func mentions(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("no mention of %q in %s", part, text)
		}
	}
	return nil
}
