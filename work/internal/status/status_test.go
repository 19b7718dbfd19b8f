package status_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/status"
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func applied(state health.State, reason health.Reason) status.Manifest {
	return status.Manifest{Outcome: status.Outcome{Reason: api.IsApplied}, Verdict: health.Verdict{State: state, Reason: reason, Message: "so it is"}}
}

func unapplied(reason api.Reason, state health.State) status.Manifest {
	return status.Manifest{Outcome: status.Outcome{Reason: reason, Why: health.Verdict{State: state, Reason: "Because", Message: "so it is"}}}
}

func workOf(manifests ...status.Manifest) status.Work {
	for i := range manifests {
		manifests[i].ID = api.Identifier{Ordinal: i, Kind: "Thing", Name: fmt.Sprint("thing-", i)}
	}
	return status.Work{Generation: 3, Manifests: manifests}
}

// readBack judges the status as a wait on the hub does.
func readBack(t *testing.T, s api.Status) health.Verdict {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&s)
	if err != nil {
		t.Fatal(err)
	}
	obj := &unstructured.Unstructured{Object: map[string]any{"status": fields}}
	obj.SetGroupVersionKind(api.GroupVersion().WithKind(api.WorkKind))
	obj.SetGeneration(3)
	return health.Judge(obj, health.Env{Now: start.Add(time.Hour)})
}

var cases = []struct {
	manifest status.Manifest
	wire     string
	onHub    health.State
}{
	{applied(health.Available, "Ready"), "Applied=True/Applied Available=True/Available", health.Available},
	{applied(health.Untrackable, "NoSignal"), "Applied=True/Applied Available=True/NotTrackable", health.Untrackable},
	{applied(health.NotYet, "RollingOut"), "Applied=True/Applied Available=False/ManifestNotAvailableYet", health.NotYet},
	{applied(health.Missing, "NotFound"), "Applied=True/Applied Available=False/ManifestNotAvailableYet", health.NotYet},
	{applied(health.Terminating, "Deleting"), "Applied=True/Applied Available=False/ManifestNotAvailableYet", health.NotYet},
	{applied(health.Suspended, "Paused"), "Applied=True/Applied Available=False/ManifestNotAvailableYet", health.Suspended},
	{applied(health.Failed, "CrashLoopBackOff"), "Applied=True/Applied Available=False/ManifestNotAvailableYet", health.Failed},
	{applied(health.Unknown, "Unreachable"), "Applied=True/Applied Available=Unknown/Unreachable", health.Unknown},
	{applied(health.Unknown, health.RuleError), "Applied=True/Applied Available=False/Failed", health.Unknown},
	{unapplied(api.DecodingErred, health.Failed), "Applied=False/DecodingErred", health.Failed},
	{unapplied(api.ManifestApplyFailed, health.NotYet), "Applied=False/ManifestApplyFailed", health.NotYet},
	{unapplied(api.ManifestApplyFailed, health.Unknown), "Applied=Unknown/ManifestApplyFailed Available=Unknown/Because", health.Unknown},
	{status.Manifest{}, "Applied=Unknown/ManifestApplyFailed Available=Unknown/NotAsked", health.Unknown},
}

func TestEachOutcomeRoundTripsThroughTheStatus(t *testing.T) {
	for _, c := range cases {
		s := status.Build(workOf(c.manifest), api.Status{}, start)
		var wire []string
		for _, c := range s.Manifests[0].Conditions {
			wire = append(wire, fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason))
		}
		if got := readBack(t, s); strings.Join(wire, " ") != c.wire || got.State != c.onHub {
			t.Errorf("got %s and %+v, want %s and %s", wire, got, c.wire, c.onHub)
		}
	}
}

func TestAnyMixIsValidStableAndAvailableOnlyIfAllAre(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 2000 {
		var manifests []status.Manifest
		done := true
		for range random.IntN(4) {
			c := cases[random.IntN(1+random.IntN(len(cases)))]
			c.manifest.Verdict.Message = []string{"", "two\nlines", strings.Repeat("é", 40000)}[random.IntN(2+random.IntN(40)/39)]
			manifests, done = append(manifests, c.manifest), done && (c.onHub == health.Available || c.onHub == health.Untrackable)
		}
		w := workOf(manifests...)
		s := status.Build(w, api.Status{}, start)
		all := [][]metav1.Condition{s.Conditions}
		for _, m := range s.Manifests {
			all = append(all, m.Conditions)
		}
		for _, conditions := range all {
			if problems := validation.ValidateConditions(conditions, nil); len(problems) > 0 {
				t.Fatal(problems)
			}
		}
		state := readBack(t, s).State
		if meta.IsStatusConditionTrue(s.Conditions, "Available") != done || (state == health.Available || state == health.Untrackable) != done {
			t.Fatalf("%+v is %s", s, state)
		}
		if diff := cmp.Diff(s, status.Build(w, s, start.Add(time.Hour))); diff != "" {
			t.Fatalf("time alone changed it:\n%s", diff)
		}
	}
}

func TestTransitionTimesFollowAManifestThatMoves(t *testing.T) {
	w, later := workOf(applied(health.Available, "Ready"), applied(health.NotYet, "RollingOut")), start.Add(time.Hour)
	before := status.Build(w, api.Status{}, start)
	w.Manifests[1].Verdict.Message = "reworded"
	if !status.EqualIgnoringMessages(before, status.Build(w, before, later)) {
		t.Error("a new message counts as a new state")
	}
	w.Manifests[1].Verdict.State = health.Available
	if status.EqualIgnoringMessages(before, status.Build(w, before, later)) {
		t.Error("a new state counts as a new message")
	}
	slices.Reverse(w.Manifests)
	w.Manifests[0].ID.Ordinal, w.Manifests[1].ID.Ordinal = 0, 1
	var got []time.Time
	for _, m := range status.Build(w, before, later).Manifests {
		got = append(got, m.Conditions[0].LastTransitionTime.Time, m.Conditions[1].LastTransitionTime.Time)
	}
	if diff := cmp.Diff([]time.Time{start, later, start, start}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAHugeStatusKeepsTheFailedManifests(t *testing.T) {
	w := workOf(append(slices.Repeat([]status.Manifest{applied(health.Available, "Ready")}, 5000), applied(health.Failed, "OOMKilled"))...)
	w.Size = 1 << 20
	s := status.Build(w, api.Status{}, start)
	raw, _ := json.Marshal(s)
	if got := readBack(t, s); len(raw)+w.Size > 3<<19 || got.Reason != "OOMKilled" || got.Message != "5000 of 5001 manifests are available" {
		t.Errorf("%d bytes, read as %+v", len(raw), got)
	}
}
