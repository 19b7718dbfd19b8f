package cluster

import (
	"os"
	"testing"
)

// The environment variables that hold the paths of external programs.
const (
	KubectlVariable = "UPYET_KUBECTL"
	HelmVariable    = "UPYET_HELM"
)

// Kubectl returns the path of kubectl, or skips the test.
func Kubectl(t testing.TB) string { t.Helper(); return program(t, "kubectl", KubectlVariable) }

// Helm returns the path of Helm 4, or skips the test.
func Helm(t testing.TB) string { t.Helper(); return program(t, "Helm 4", HelmVariable) }

func program(t testing.TB, name, variable string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Skipf("this needs %s; set %s to its path", name, variable)
	}
	return path
}
