package health_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/upyet/upyet/health"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line overrides.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

var anyKind = rapid.SampledFrom([]string{
	"apps/v1 Deployment", "apps/v1 StatefulSet", "apps/v1 DaemonSet", "apps/v1 ReplicaSet", "v1 ReplicationController", "batch/v1 Job",
	"batch/v1 CronJob", "v1 Pod", "v1 Service", "v1 PersistentVolumeClaim", "v1 PersistentVolume", "v1 Node", "v1 Namespace",
	"policy/v1 PodDisruptionBudget", "autoscaling/v2 HorizontalPodAutoscaler", "apiextensions.k8s.io/v1 CustomResourceDefinition", "example.com/v1 Cache",
})

// junk is JSON with the keys and values that rules look for, in any shape.
func junk(depth int) *rapid.Generator[any] {
	leaf := rapid.SampledFrom([]any{nil, true, int64(0), int64(1), int64(2), -1.5, "True", "False", "Ready", "Failed", "two\nlines"})
	if depth == 0 {
		return leaf
	}
	key := rapid.SampledFrom(strings.Fields("replicas observedGeneration conditions type status reason message phase selector containerStatuses state waiting updateStrategy"))
	return rapid.OneOf(leaf, rapid.SliceOfN(junk(depth-1), 0, 2).AsAny(), rapid.MapOfN(key, junk(depth-1), 0, 3).AsAny())
}

func TestAnyObjectGetsAWellFormedVerdictAndStaysUnchanged(t *testing.T) {
	camelCase, part := regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`), junk(3)
	rapid.Check(t, func(t *rapid.T) {
		draw := func(obj *unstructured.Unstructured) *unstructured.Unstructured {
			obj.Object["spec"], obj.Object["status"] = part.Draw(t, "spec"), part.Draw(t, "status")
			return obj
		}
		obj := draw(object(anyKind.Draw(t, "kind"), ""))
		before := obj.DeepCopy()
		got := health.Judge(obj, health.Env{Related: cluster{draw(pod("a", ""))}, History: new(health.History)})
		if !camelCase.MatchString(string(got.Reason)) || got.Message == "" || strings.Contains(got.Message, "\n") || !reflect.DeepEqual(obj, before) {
			t.Fatalf("got %+v", got)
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
