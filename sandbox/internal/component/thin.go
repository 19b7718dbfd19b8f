//go:build thin

package component

import (
	"fmt"

	"github.com/upyet/upyet/sandbox/internal/plane"
)

// runLinked fails: the build tag thin leaves Kubernetes out, which saves compiling it.
func runLinked(component plane.Component, _ []string) int {
	return fail(fmt.Errorf("this sandbox was built with -tags=thin, and has no %s; pass --binaries DIR", component))
}
