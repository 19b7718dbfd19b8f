package main

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// TestAgentScripts runs testdata/agent/*.txtar, with the kubeconfigs $HUB and $MEMBER.
func TestAgentScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot send another an interrupt on Windows")
	}
	t.Parallel()
	hub, member := tc.Start(t, tc.Options{NoControllers: true, NoNode: true}), shared(t)
	root, err := tc.Root()
	tc.Must(t, err)
	runScripts(t, filepath.Join("testdata", "agent"), func(env *testscript.Env) {
		env.Setenv("HUB", hub.Kubeconfig)
		env.Setenv("MEMBER", member.Kubeconfig)
		env.Setenv("EXAMPLES", filepath.Join(root, "examples"))
	})
}
