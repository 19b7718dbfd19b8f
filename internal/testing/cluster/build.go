package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/rogpeppe/go-internal/lockedfile"
)

const (
	// BinaryVariable names a sandbox binary that is already built.
	BinaryVariable = "UPYET_SANDBOX"
	// ControlPlaneVariable names a directory with etcd, kube-apiserver and
	// kube-controller-manager, to test against in place of the linked ones.
	ControlPlaneVariable = "UPYET_CONTROL_PLANE"
)

// Root returns the top of the checkout, from whichever of its modules this is called.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "sandbox", "go.mod")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", errors.New("not inside an upyet checkout")
		}
		dir = filepath.Dir(dir)
	}
}

// Build builds a main package of the checkout into bin/, if it is out of date, and returns the binary's path.
func Build(ctx context.Context, pkg string, log io.Writer) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, "bin", filepath.Base(pkg))
	if pkg == "sandbox" && os.Getenv(ControlPlaneVariable) != "" {
		binary += "-thin"
	}
	if err := os.MkdirAll(filepath.Dir(binary), 0o750); err != nil {
		return "", err
	}
	// Packages are tested in parallel, and linking the sandbox takes 3 GiB.
	unlock, err := lockedfile.MutexAt(binary + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()

	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	args := []string{"build", "-o", binary}
	if pkg == "sandbox" {
		args = append(append(args, SandboxFlags()...), "-buildvcs=false", "-ldflags=-s -w")
	}
	cmd := exec.CommandContext(ctx, "go", append(args, ".")...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Join(root, pkg), log, log
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("build %s: %w", pkg, err)
	}
	return binary, nil
}

// SandboxFlags returns the go command's flags for the sandbox's module.
func SandboxFlags() []string {
	if os.Getenv(ControlPlaneVariable) != "" {
		return []string{"-tags=thin"} // Nothing would run the linked control plane.
	}
	// Either would compile Kubernetes again, so GOFLAGS gets no say in them.
	return []string{"-race=false", "-cover=false"}
}

// Sandbox returns the path of the sandbox's binary, building it if need be.
func Sandbox(ctx context.Context) (string, error) {
	if binary := os.Getenv(BinaryVariable); binary != "" {
		return binary, nil
	}
	return Build(ctx, "sandbox", os.Stderr)
}
