package health_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/upyet/upyet/health"
)

// replayStep judges an object, given as KIND/NAME, at each event from the start of a step to the next step.
// It has no settle time and a grace period of a second, so that little hides a verdict that is wrong for a moment.
func replayStep(events []recordedEvent, step, name string, rules *Rules) (verdicts []Verdict) {
	objects := map[string]*unstructured.Unstructured{}
	var current string
	var started bool
	history := &History{}
	judgeAt := func(now time.Time) {
		if current == step && started && objects[name] != nil {
			env := Env{Now: now, Grace: time.Second, History: history, Rules: rules, Related: cluster(slices.Collect(maps.Values(objects)))}
			verdicts = append(verdicts, Judge(objects[name], env))
		}
	}
	for _, e := range events {
		judgeAt(e.Time)
		switch {
		case e.Step != "":
			current, started = e.Step, false
		case e.Start:
			started = true
		default:
			objects[e.Object.GetKind()+"/"+e.Object.GetName()] = e.Object
		}
		judgeAt(e.Time)
	}
	judgeAt(events[len(events)-1].Time.Add(time.Minute)) // The last state is taken to stand.
	return verdicts
}

func TestRecordingsOfRealOperators(t *testing.T) {
	up := []State{NotYet, Available}
	for _, c := range []struct {
		operator, step, object string
		// states are all that the object goes through, in order.
		states []State
		says   string
	}{
		{"cert-manager", "created", "Certificate/web", up, ""},
		{"cert-manager", "another name", "Certificate/web", up, ""},
		{"cert-manager", "an issuer that does not exist", "Certificate/web", []State{NotYet}, "previously issued by"},
		{"cert-manager", "an issuer that does not exist", "CertificateRequest/web-3", []State{NotYet}, `"nope" not found`},
		{"cert-manager", "the issuer put right", "Certificate/web", up, ""},
		{"cert-manager", "a key size that is not supported", "Certificate/web", []State{NotYet}, "private key is not up to date"},
		{"cert-manager", "a CA without its Secret", "Issuer/ca", []State{NotYet}, `"root" not found`},
		{"cert-manager", "the Secret of the CA", "Issuer/ca", up, ""},
		{"cert-manager", "signed by the CA", "Certificate/api", up, ""},
		{"cert-manager", "no name at all", "Certificate/empty", []State{NotYet}, "Secret does not exist"},
		{"cert-manager", "a CA that is no CA", "Issuer/leaf", []State{NotYet, Failed}, "certificate is not a CA"},

		{"flagger", "created", "Canary/web", up, ""},
		{"flagger", "a good image", "Canary/web", up, "Succeeded"},
		{"flagger", "a broken image", "Canary/web", []State{NotYet, Failed}, "Canary analysis failed"},
		{"flagger", "the fix", "Canary/web", up, "Succeeded"},
		{"flagger", "another broken image", "Canary/web", []State{NotYet, Failed}, "Canary analysis failed"},
		{"flagger", "back to the promoted image", "Canary/web", up, ""},
		{"flagger", "another variable", "Canary/web", up, "Succeeded"},
		{"flagger", "a target that does not exist", "Canary/lost", []State{NotYet}, "Initializing"},
	} {
		t.Run(c.operator+"/"+c.step, func(t *testing.T) {
			events := readRecording(t, "../operators/"+c.operator, 0)
			verdicts := replayStep(events, c.step, c.object, nil)
			var states []State
			for _, v := range verdicts {
				states = append(states, v.State)
			}
			if states = slices.Compact(states); !slices.Equal(states, c.states) {
				t.Fatalf("%s went through %v, want %v", c.object, states, c.states)
			}
			last := verdicts[len(verdicts)-1]
			want{last.State, last.Reason, c.says}.check(t, last)

			// An operator that upyet has no rule for may write the same.
			verdicts = replayStep(events, c.step, c.object, &Rules{NoShipped: true})
			if got := verdicts[len(verdicts)-1]; (got.State == Available) != (last.State == Available) && c.step != "back to the promoted image" {
				t.Errorf("the conventions end with %+v", got)
			}
		})
	}
}
