package component

import (
	"errors"
	"runtime/debug"
	_ "unsafe" // for go:linkname

	"k8s.io/component-base/version"
)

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
