// Package scripts_test shows that the checks in this directory can fail.
package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestAPIDiff runs testdata/apidiff.txtar, in which $CHECKOUT is the top of this checkout.
func TestAPIDiff(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the script needs a Unix shell")
	}
	for _, program := range []string{"bash", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the script needs %s", program)
		}
	}
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "apidiff.txtar")},
		Setup: func(env *testscript.Env) error {
			// The go command needs its caches and its proxy, and git must read no configuration.
			env.Vars = append(os.Environ(), "WORK="+env.WorkDir, "CHECKOUT="+checkout, "GOFLAGS=", "GOWORK=off",
				"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
			return nil
		},
	})
}
