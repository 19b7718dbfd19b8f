package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// TestWithKCP runs testdata/kcp/*.txtar against a real kcp. It has root:org with a and b below it, and exports Gadgets from root.
func TestWithKCP(t *testing.T) {
	t.Parallel()
	kcp := tc.StartKCP(t)
	org := kcp.Workspace(t, kcp.Root, "org")
	a, b := kcp.Workspace(t, org, "a"), kcp.Workspace(t, org, "b")
	kcp.Export(t, tc.CRD{Group: "example.com", Kind: "Gadget"})
	kubeconfig := tc.Kubeconfig(t,
		tc.Context{Name: "root", Config: kcp.Root.Config()}, tc.Context{Name: "a", Config: a.Config()}, tc.Context{Name: "b", Config: b.Config()},
		tc.Context{Name: "tenant", Config: org.Tenant(t, tc.Rule("list", "workspaces.tenancy.kcp.io"))},
	)
	runScripts(t, filepath.Join("testdata", "kcp"), func(env *testscript.Env) {
		env.Setenv("KUBECONFIG", kubeconfig)
		env.Setenv("ID_OF_A", a.ID)
	})
}
