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
func (s *scene) customObject() (tc.CRD, string) {
	d := s.customKind("Cache")
	s.put(d.Object("sessions", "size: 1"), d.Object("sessions", "size: 2"))
	return d, d.Object("sessions")
}

func (s *scene) report(document, status string) {
	s.t.Helper()
	s.Patch(s.t, s.ns, document, "status: {"+status+"}", "status")
}

func (s *scene) rules(rule health.Rule) *health.Rules {
	rules := new(health.Rules)
	tc.Must(s.t, rules.Add(rule))
	return rules
}

// kustomize-controller#387
func TestCustomObjectWithNoStatusIsNotYet(t *testing.T) {
	s := newScene(t)
	_, cache := s.customObject()
	r := s.wait(wait.Options{}, cache)
	r.Await(want{State: health.NotYet, Reason: health.NoStatus})
	s.report(cache, "phase: Running")
	if got := r.Ends(wait.ExitOK, want{State: health.Available}).Items[0].DecidedBy; got != health.Convention {
		t.Errorf("decided by %q", got)
	}
}

// argo-rollouts#4672
func TestGenerationThatIsAStringIsRead(t *testing.T) {
	s := newScene(t)
	_, cache := s.customObject()
	s.report(cache, `observedGeneration: "1", `+isReady)
	r := s.wait(wait.Options{}, cache)
	r.Await(want{State: health.NotYet, Reason: health.StaleStatus})
	s.report(cache, `observedGeneration: "2"`)
	r.Ends(wait.ExitOK, want{State: health.Available})
}

// argo-cd#28522
func TestReadyFalseForAMomentIsNoFailure(t *testing.T) {
	s := newScene(t)
	_, cache := s.customObject()
	s.report(cache, `conditions: [{type: Ready, status: "False", reason: ReconcileError, lastTransitionTime: "2020-01-01T00:00:00Z"}]`)
	r := s.wait(wait.Options{Grace: time.Hour}, cache)
	r.Await(want{State: health.NotYet, Reason: "ReconcileError"})
	s.report(cache, isReady)
	r.Ends(wait.ExitOK)
	r.Never(health.Failed)
}

func TestCustomFailureEndsTheWaitAfterTheGracePeriodOrIfTerminal(t *testing.T) {
	s := newScene(t)
	_, cache := s.customObject()
	s.report(cache, "phase: Failed")
	r := s.wait(wait.Options{Grace: time.Second}, cache)
	r.Await(want{State: health.NotYet})
	r.Ends(wait.ExitFailed)

	s.report(cache, `conditions: [{type: Stalled, status: "True", reason: NoDisk}]`)
	s.wait(wait.Options{Grace: time.Hour}, cache).Ends(wait.ExitFailed, want{State: health.Failed, Reason: "NoDisk"})
}

func TestUserRuleDecidesAWait(t *testing.T) {
	s := newScene(t)
	d, cache := s.customObject()
	opts := wait.Options{Grace: time.Hour, Rules: s.rules(health.Rule{APIVersion: d.Group + "/v7", Current: "int(status.warm) >= spec.size"})}
	r := s.wait(opts, cache)
	r.Await(want{State: health.NotYet, Reason: health.MissingField, Says: "status.warm"})
	s.report(cache, `warm: "n/a"`)
	r.Await(want{State: health.Unknown, Reason: health.RuleError})
	s.report(cache, `warm: "2"`)
	r.Ends(wait.ExitOK)

	s.report(cache, `warm: "n/a"`)
	opts.Grace = time.Second
	s.wait(opts, cache).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: health.RuleError})
}

func TestUserRuleSeesTheWholeOfADataKind(t *testing.T) {
	s := newScene(t)
	s.put(tc.ConfigMap("flags"))
	r := s.wait(wait.Options{Rules: s.rules(health.Rule{APIVersion: "v1", Kind: "ConfigMap", Current: "data.migrated == 'yes'"})}, tc.ConfigMap("flags"))
	r.Await(want{State: health.NotYet, Says: "data.migrated"})
	s.put(tc.ConfigMap("flags", `migrated: "yes"`))
	r.Ends(wait.ExitOK)
}
