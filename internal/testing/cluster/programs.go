package cluster

import (
	"os"
	"testing"
)

// The environment variables that hold the paths of external programs.
const (
	KubectlVariable = "UPYET_KUBECTL"
	HelmVariable    = "UPYET_HELM"
	KCPVariable     = "UPYET_KCP"
)

// Kubectl returns the path of kubectl, or skips the test.
func Kubectl(t testing.TB) string { t.Helper(); return program(t, "kubectl", KubectlVariable) }

// Helm returns the path of Helm 4, or skips the test.
func Helm(t testing.TB) string { t.Helper(); return program(t, "Helm 4", HelmVariable) }

// The environment variables for KubeFleet, which is not part of this project.
const (
	KubeFleetHubVariable    = "UPYET_KUBEFLEET_HUB_AGENT"
	KubeFleetMemberVariable = "UPYET_KUBEFLEET_MEMBER_AGENT"
	KubeFleetSourceVariable = "UPYET_KUBEFLEET_SOURCE"
)

// KubeFleetHubAgent returns the path of KubeFleet's hubagent, or skips the test.
func KubeFleetHubAgent(t testing.TB) string {
	t.Helper()
	return program(t, "KubeFleet's hubagent", KubeFleetHubVariable)
}

// KubeFleetMemberAgent returns the path of KubeFleet's memberagent, or skips the test.
func KubeFleetMemberAgent(t testing.TB) string {
	t.Helper()
	return program(t, "KubeFleet's memberagent", KubeFleetMemberVariable)
}

// KubeFleetSource returns the path of the checkout that has their CRDs and charts, or skips the test.
func KubeFleetSource(t testing.TB) string {
	t.Helper()
	return program(t, "a checkout of KubeFleet", KubeFleetSourceVariable)
}

func program(t testing.TB, name, variable string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Skipf("this needs %s; set %s to its path", name, variable)
	}
	return path
}
