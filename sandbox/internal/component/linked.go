//go:build !thin

package component

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	_ "unsafe" // for go:linkname

	"go.etcd.io/etcd/server/v3/etcdmain"
	"k8s.io/component-base/cli"
	"k8s.io/component-base/version"
	apiserver "k8s.io/kubernetes/cmd/kube-apiserver/app"
	controllers "k8s.io/kubernetes/cmd/kube-controller-manager/app"

	"github.com/upyet/upyet/sandbox/internal/plane"
)

// runLinked runs a component that is linked into this binary, and returns an exit code.
func runLinked(component plane.Component, flags []string) int {
	if err := stampVersion(); err != nil {
		return fail(err)
	}
	os.Args = append([]string{string(component)}, flags...)
	switch component {
	case plane.Etcd:
		// As kubeadm sets it. Without it, the watch of a quiet resource goes minutes without a bookmark.
		etcdmain.Main(append(os.Args, "--watch-progress-notify-interval=5s"))
		return 0
	case plane.APIServer:
		return cli.Run(apiserver.NewAPIServerCommand())
	case plane.Controllers:
		return cli.Run(controllers.NewControllerManagerCommand())
	}
	return fail(fmt.Errorf("unknown component %q", component))
}

//go:linkname gitVersion k8s.io/component-base/version.gitVersion
var gitVersion string

// stampVersion makes /version name the linked release. Kubernetes expects
// linker flags for this, and without them reports a placeholder that kubectl
// and Helm cannot parse; the sandbox has to work from a plain go build.
func stampVersion() error {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "k8s.io/kubernetes" {
				gitVersion = dep.Version
				return version.SetDynamicVersion(dep.Version)
			}
		}
	}
	return errors.New("the binary does not record its Kubernetes version")
}
