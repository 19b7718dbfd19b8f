package wait_test

import (
	"testing"
	"time"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

const isReady = `conditions: [{type: Ready, status: "True"}]`

// customObject is a Cache at generation 2.
func (f *fixture) customObject() (tc.CRD, string) {
	d := f.customKind("Cache")
	f.apply(d.Object("sessions", "size: 1"), d.Object("sessions", "size: 2"))
	return d, d.Object("sessions")
}

func (f *fixture) report(document, status string) {
	f.t.Helper()
	f.Patch(f.t, f.ns, document, "status: {"+status+"}", "status")
}

func (f *fixture) rules(rule health.Rule) *health.Rules {
	rules := new(health.Rules)
	tc.Must(f.t, rules.Add(rule))
	return rules
}

// kustomize-controller#387
func TestCustomObjectWithNoStatusIsNotYet(t *testing.T) {
	f := newFixture(t)
	_, cache := f.customObject()
	r := f.wait(wait.Options{}, cache)
	r.Await(want{State: health.NotYet, Reason: health.NoStatus})
	f.report(cache, "phase: Running")
	if got := r.Ends(wait.ExitOK, want{State: health.Available}).Items[0].DecidedBy; got != health.Convention {
		t.Errorf("decided by %q", got)
	}
}

// argo-rollouts#4672
func TestGenerationThatIsAStringIsRead(t *testing.T) {
	f := newFixture(t)
	_, cache := f.customObject()
	f.report(cache, `observedGeneration: "1", `+isReady)
	r := f.wait(wait.Options{}, cache)
	r.Await(want{State: health.NotYet, Reason: health.StaleStatus})
	f.report(cache, `observedGeneration: "2"`)
	r.Ends(wait.ExitOK, want{State: health.Available})
}

// argo-cd#28522
func TestReadyFalseForAMomentIsNoFailure(t *testing.T) {
	f := newFixture(t)
	_, cache := f.customObject()
	f.report(cache, `conditions: [{type: Ready, status: "False", reason: ReconcileError, lastTransitionTime: "2020-01-01T00:00:00Z"}]`)
	r := f.wait(wait.Options{Grace: time.Hour}, cache)
	r.Await(want{State: health.NotYet, Reason: "ReconcileError"})
	f.report(cache, isReady)
	r.Ends(wait.ExitOK)
	r.Never(health.Failed)
}

func TestCustomFailureEndsTheWaitAfterTheGracePeriodOrIfTerminal(t *testing.T) {
	f := newFixture(t)
	_, cache := f.customObject()
	f.report(cache, "phase: Failed")
	r := f.wait(wait.Options{Grace: time.Second}, cache)
	r.Await(want{State: health.NotYet})
	r.Ends(wait.ExitFailed)

	f.report(cache, `conditions: [{type: Stalled, status: "True", reason: NoDisk}]`)
	f.wait(wait.Options{Grace: time.Hour}, cache).Ends(wait.ExitFailed, want{State: health.Failed, Reason: "NoDisk"})
}

func TestUserRuleDecidesAWait(t *testing.T) {
	f := newFixture(t)
	d, cache := f.customObject()
	opts := wait.Options{Grace: time.Hour, Rules: f.rules(health.Rule{APIVersion: d.Group + "/v7", Current: "int(status.warm) >= spec.size"})}
	r := f.wait(opts, cache)
	r.Await(want{State: health.NotYet, Reason: health.MissingField, Says: "status.warm"})
	f.report(cache, `warm: "n/a"`)
	r.Await(want{State: health.Unknown, Reason: health.RuleError})
	f.report(cache, `warm: "2"`)
	r.Ends(wait.ExitOK)

	f.report(cache, `warm: "n/a"`)
	opts.Grace = time.Second
	f.wait(opts, cache).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: health.RuleError})
}

func TestUserRuleSeesTheWholeOfADataKind(t *testing.T) {
	f := newFixture(t)
	f.apply(tc.ConfigMap("flags"))
	r := f.wait(wait.Options{Rules: f.rules(health.Rule{APIVersion: "v1", Kind: "ConfigMap", Current: "data.migrated == 'yes'"})}, tc.ConfigMap("flags"))
	r.Await(want{State: health.NotYet, Says: "data.migrated"})
	f.apply(tc.ConfigMap("flags", `migrated: "yes"`))
	r.Ends(wait.ExitOK)
}
