// Package tour has the commands that the demo runs and the README's picture shows.
package tour

import "github.com/upyet/upyet/wait"

// Step is upyet's arguments, for the top of the checkout, and the exit code that they lead to.
type Step struct {
	Args     string
	ExitCode wait.ExitCode
}

// Steps returns an install, a diff, and an upgrade that fails and is rolled back.
func Steps() []Step {
	const shop = " --release shop --chart examples/chart"
	const broken = shop + " --set image.repository=crash"
	return []Step{{"apply" + shop, wait.ExitOK}, {"diff" + broken, wait.ExitNotYet}, {"apply" + broken + " --rollback-on-failure --grace 5s", wait.ExitFailed}}
}
