package health_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/upyet/upyet/health"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line overrides.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

// anyKind has every kind with a rule, and two that are left to the conventions.
func anyKind() *rapid.Generator[string] {
	var withRule []string
	for _, m := range new(health.Rules).Methods() {
		if !m.Data {
			withRule = append(withRule, strings.TrimPrefix(m.Group+"/v1 ", "/")+cmp.Or(m.Kind, "Any"))
		}
	}
	builtIn := slices.DeleteFunc(slices.Clone(withRule), func(kind string) bool {
		return health.Judge(object(kind, ""), health.Env{}).DecidedBy != health.BuiltIn
	})
	return rapid.OneOf(rapid.SampledFrom(withRule), rapid.SampledFrom(builtIn), kindWithoutRule)
}

var kindWithoutRule = rapid.SampledFrom([]string{"example.com/v1 Cache", "example.com/v1 Backup"})

// anyJSON generates JSON with the keys and values that rules look for, in any shape.
func anyJSON(depth int) *rapid.Generator[any] {
	leaf := rapid.SampledFrom([]any{nil, true, int64(0), int64(1), int64(2), -1.5, "", "True", "False", "Ready", "Failed", "Not", "1/2", "ünï", "two\nlines"})
	if depth == 0 {
		return leaf
	}
	key := rapid.SampledFrom(append(strings.Fields(`replicas readyReplicas observedGeneration conditions type status reason message phase state health
		ready error paused selector containerStatuses waiting updateStrategy annotations generation ownerReferences lastTransitionTime`), ""))
	return rapid.OneOf(leaf, rapid.SliceOfN(anyJSON(depth-1), 0, 2).AsAny(), rapid.MapOfN(key, anyJSON(depth-1), 0, 3).AsAny())
}

func TestAnyObjectGetsAWellFormedVerdictAndStaysUnchanged(t *testing.T) {
	camelCase, part, kinds := regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`), anyJSON(3), anyKind()
	rapid.Check(t, func(t *rapid.T) {
		draw := func(obj *unstructured.Unstructured) *unstructured.Unstructured {
			obj.Object["spec"], obj.Object["status"] = part.Draw(t, "spec"), part.Draw(t, "status")
			if rapid.Bool().Draw(t, "odd metadata") {
				obj.Object["metadata"] = part.Draw(t, "metadata")
			}
			return obj
		}
		obj := draw(object(kinds.Draw(t, "kind"), ""))
		before := obj.DeepCopy()
		got := health.Judge(obj, health.Env{Related: cluster{draw(pod("a", ""))}, History: new(health.History)})
		if !camelCase.MatchString(string(got.Reason)) || got.Message == "" || strings.Contains(got.Message, "\n") || got.DecidedBy == "" || !reflect.DeepEqual(obj, before) {
			t.Fatalf("got %+v", got)
		}
	})
}

// plausibleStatus is mostly healthy, so that many of its values are Available.
var plausibleStatus = rapid.Custom(func(t *rapid.T) map[string]any {
	condition := rapid.Custom(func(t *rapid.T) any {
		c := map[string]any{
			"type":   rapid.SampledFrom(strings.Fields("Ready Available Synced Complete Established NamesAccepted Progressing Degraded Stalled Paused Creating")).Draw(t, "type"),
			"status": rapid.SampledFrom([]string{"True", "True", "False", "Unknown"}).Draw(t, "status"),
			"reason": rapid.SampledFrom([]string{"", "Succeeded", "Failed", "Waiting"}).Draw(t, "reason"),
		}
		for key, values := range [][]any{{nil, int64(1), int64(2)}, {nil, "2026-01-01T00:00:00Z", "2026-01-01T00:00:50Z"}} {
			if value := rapid.SampledFrom(values).Draw(t, "detail"); value != nil {
				c[[]string{"observedGeneration", "lastTransitionTime"}[key]] = value
			}
		}
		return c
	})
	status := map[string]any{"conditions": rapid.SliceOfN(condition, 0, 4).Draw(t, "conditions")}
	if phase := rapid.SampledFrom([]string{"", "Running", "Bound", "Healthy", "Failed"}).Draw(t, "phase"); phase != "" {
		status["phase"] = phase
	}
	return status
})

func TestStaleGenerationIsNeverAvailable(t *testing.T) {
	kinds, caught := anyKind(), 0
	always := rulesOf(t, health.Rule{APIVersion: "example.com/v1", Kind: "Backup", Current: "true"})
	rapid.Check(t, func(t *rapid.T) {
		obj, status := object(kinds.Draw(t, "kind"), ""), plausibleStatus.Draw(t, "status")
		obj.Object["status"], status["observedGeneration"] = status, int64(2)
		if health.Judge(obj, health.Env{Rules: always}).State == health.Available {
			caught++
		}
		status["observedGeneration"] = rapid.SampledFrom([]any{int64(1), int64(-1), "1", 1.0}).Draw(t, "observed")
		rule := cmp.Or(always.Method(obj.GroupVersionKind().GroupKind()).Rule, &health.Rule{})
		if got := health.Judge(obj, health.Env{Rules: always}); rule.Stale == "" && (got.State == health.Available || got.State == health.Failed && rule.FailedWhileStale == "") {
			t.Fatalf("got %+v", got)
		}
	})
	if caught < 100 {
		t.Errorf("only %d objects were available at their generation, which shows little", caught)
	}
}

func TestStaleReadyConditionIsNeverAvailable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		obj, status := object(kindWithoutRule.Draw(t, "kind"), ""), plausibleStatus.Draw(t, "status")
		conditions := slices.DeleteFunc(status["conditions"].([]any), func(c any) bool { return c.(map[string]any)["type"] == "Ready" })
		obj.Object["status"], status["conditions"] = status, append(conditions, map[string]any{"type": "Ready", "status": "True", "observedGeneration": int64(1)})
		if got := health.Judge(obj, health.Env{}); got.State == health.Available {
			t.Fatalf("got %+v", got)
		}
	})
}

func TestOrderOfConditionsDoesNotMatter(t *testing.T) {
	kinds := anyKind()
	rapid.Check(t, func(t *rapid.T) {
		obj, status := object(kinds.Draw(t, "kind"), ""), plausibleStatus.Draw(t, "status")
		obj.Object["status"], status["observedGeneration"] = status, int64(2)
		seen := map[string]bool{}
		status["conditions"] = slices.DeleteFunc(status["conditions"].([]any), func(c any) bool { // Those of one type are a log.
			conditionType := fmt.Sprint(c.(map[string]any)["type"])
			defer func() { seen[conditionType] = true }()
			return seen[conditionType]
		})
		env := health.Env{Now: start.Add(time.Minute)}
		first := health.Judge(obj, env)
		status["conditions"] = rapid.Permutation(status["conditions"].([]any)).Draw(t, "order")
		second := health.Judge(obj, env)
		if first.DecidedBy == health.ShippedRule {
			second.Message = first.Message // A rule's own message may quote the first that it finds.
		}
		if !reflect.DeepEqual(first, second) {
			t.Fatalf("got %+v\nthen %+v", first, second)
		}
	})
}

func TestDeploymentIsAvailableExactlyWhenEveryCountIsCurrent(t *testing.T) {
	count := rapid.IntRange(0, 2)
	rapid.Check(t, func(t *rapid.T) {
		spec, total, observed := count.Draw(t, "spec"), count.Draw(t, "total"), count.Draw(t, "observed")
		updated, up := rapid.IntRange(0, total).Draw(t, "updated"), rapid.IntRange(0, total).Draw(t, "available")
		got := health.Judge(object("apps/v1 Deployment", fmt.Sprintf(
			"spec: {replicas: %d}, status: {observedGeneration: %d, replicas: %d, updatedReplicas: %d, availableReplicas: %d}", spec, observed, total, updated, up)), health.Env{})
		if want := observed == 2 && total == spec && updated == spec && up == spec; want != (got.State == health.Available) {
			t.Fatalf("got %+v", got)
		}
	})
}

func TestStatesSurviveJSONAndTheZeroValueIsUnknown(t *testing.T) {
	if got := (health.Verdict{}).State.String(); got != "Unknown" {
		t.Errorf("the zero state is %s", got)
	}
	for state := health.Unknown; state <= health.Failed; state++ {
		var back health.State
		text, _ := state.MarshalText()
		if err := back.UnmarshalText(text); err != nil || back != state {
			t.Errorf("%s came back as %s, %v", state, back, err)
		}
	}
}
