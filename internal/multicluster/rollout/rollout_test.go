package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"pgregory.net/rapid"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

func TestWavesAreCumulativeAndReachEveryMember(t *testing.T) {
	for _, row := range []struct {
		waves string
		total int
		want  string
	}{
		{"1,25%,100%", 100, "[1 25 100]"},
		{"1,25%,100%", 10, "[1 3 10]"},
		{"1,25%,100%", 3, "[1 3]"},
		{"1,25%,100%", 1, "[1]"},
		{"2, 5", 7, "[2 5 7]"},
		{"50", 7, "[7]"},
		{"1,1,1", 3, "have to grow"},
		{"100%,5", 9, "have to grow"},
		{"0,2", 3, "not a count"},
		{"101%", 3, "not a count"},
		{"2.5%", 3, "not a count"},
		{"1,", 3, "not a count"},
	} {
		waves, err := ParseWaves(row.waves)
		got := fmt.Sprint(waves.ends(row.total))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, row.want) {
			t.Errorf("%s of %d gives %s, want %s", row.waves, row.total, got, row.want)
		}
	}
}

// A script is how one member's part goes.
type script struct {
	state health.State
	after time.Duration
	// reason may be empty.
	reason health.Reason
}

var (
	up        = script{state: health.Available, after: time.Second}
	late      = script{state: health.Available, after: time.Minute}
	failed    = script{state: health.Failed, after: time.Second}
	unknown   = script{state: health.Unknown, after: time.Second}
	stuck     = script{state: health.NotYet, after: 5 * time.Minute}
	unsettled = script{state: health.Available, after: 5 * time.Minute, reason: health.Settling}
)

func scripted(plan *Plan, scripts []script) Question {
	byName := map[string]script{}
	for i, s := range scripts {
		name := fmt.Sprint("m", i)
		byName[name], plan.Members = s, append(plan.Members, fleet.Member{Name: name, Config: &rest.Config{Host: "https://127.0.0.1:0"}})
	}
	return Question{Options: wait.Options{Timeout: 5 * time.Minute}, Ask: func(ctx context.Context, m fleet.Member, opts wait.Options) (wait.Report, error) {
		item := wait.Item{Cluster: opts.Cluster, Kind: "Deployment", Name: "web", Verdict: health.Verdict{State: health.NotYet}}
		if !kube.Sleep(ctx, byName[m.Name].after, nil) {
			return wait.Report{Items: []wait.Item{item}, State: item.State, ExitCode: wait.ExitInterrupted}, ctx.Err()
		}
		item.State, item.Reason = byName[m.Name].state, byName[m.Name].reason
		return opts.Summarize([]wait.Item{item}), nil
	}}
}

func outcomes(v Verdicts) string {
	words := make([]string, len(v.Clusters))
	for i, c := range v.Clusters {
		switch words[i] = c.State.String(); {
		case c.Untouched:
			words[i] = "untouched"
		case c.Unfinished:
			words[i] = "unfinished"
		}
	}
	return strings.Join(words, " ")
}

func TestRunEndsOnceItsResultIsCertain(t *testing.T) {
	canary := Waves{{n: 1}, {n: 50, percent: true}}
	for name, row := range map[string]struct {
		plan    Plan
		scripts []script
		code    wait.ExitCode
		took    time.Duration
		want    string
	}{
		"all are needed by default":  {Plan{}, []script{up, late}, 0, time.Minute, "Available Available"},
		"one that is stuck fails it": {Plan{}, []script{up, stuck, stuck}, 1, 5 * time.Minute, "Available NotYet NotYet"},
		"a failure settles it":       {Plan{}, []script{unknown, failed, stuck}, 3, time.Second + lingerForAll, "Unknown Failed unfinished"},
		"so does a dark member":      {Plan{}, []script{up, unknown}, 4, time.Second, "Available Unknown"},
		"enough are up":              {Plan{AtLeast: Count{n: 2}}, []script{up, failed, stuck, up}, 0, time.Second + lingerForSome, "Available Failed unfinished Available"},
		"enough may yet be":          {Plan{AtLeast: Count{n: 50, percent: true}}, []script{up, unknown, late}, 0, time.Minute, "Available Unknown Available"},
		"too few are left":           {Plan{AtLeast: Count{n: 2}}, []script{unknown, unknown, late}, 4, time.Second + lingerForSome, "Unknown Unknown unfinished"},
		"waves follow each other":    {Plan{Waves: canary}, []script{late, up, up, up}, 0, time.Minute + 2*time.Second, "Available Available Available Available"},
		"Failed stops them":          {Plan{Waves: canary}, []script{up, failed, up, up}, 3, 2 * time.Second, "Available Failed untouched untouched"},
		"Unknown stops them":         {Plan{Waves: canary}, []script{unknown, up, up}, 4, time.Second, "Unknown untouched untouched"},
		"a timeout stops them":       {Plan{Waves: canary}, []script{stuck, up, up}, 1, 5 * time.Minute, "NotYet untouched untouched"},
		"so do unsettled pods":       {Plan{Waves: canary}, []script{unsettled, up, up}, 1, 5 * time.Minute, "NotYet untouched untouched"},
		"but not in the last wave":   {Plan{Waves: canary}, []script{up, unsettled}, 0, 5*time.Minute + time.Second, "Available Available"},
		"a canary must always be up": {Plan{Waves: canary, AtLeast: Count{n: 1}}, []script{failed, up, up}, 3, time.Second, "Failed untouched untouched"},
		"the last wave may fall short": {
			Plan{Waves: canary, AtLeast: Count{n: 3}}, []script{up, up, failed, up}, 0, 3 * time.Second, "Available Available Failed Available",
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			q := scripted(&row.plan, row.scripts)
			v, err := row.plan.Judge(t.Context(), q)
			if err != nil || v.ExitCode != row.code || time.Since(began) != row.took || outcomes(v) != row.want {
				t.Errorf("%s: exit code %d after %s with %s, %v", name, v.ExitCode, time.Since(began), outcomes(v), err)
			}
		})
	}
}

func TestSuccessAlwaysHasEnoughMembersAndNoneIsLeftOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scripts := rapid.SliceOfN(rapid.SampledFrom([]script{up, up, up, late, failed, unknown, stuck}), 1, 12).Draw(t, "scripts")
		plan := Plan{AtLeast: Count{n: rapid.IntRange(0, 100).Draw(t, "percent"), percent: true}}
		if n := rapid.IntRange(0, 4).Draw(t, "canaries"); n > 0 {
			plan.Waves = Waves{{n: n}}
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			q := scripted(&plan, scripts)
			v, err := plan.Judge(t.Context(), q)
			if err != nil || len(v.Clusters) != len(scripts) || len(v.Items) != len(scripts) {
				t.Fatalf("got %+v, %v", v, err)
			}
			ups := func(scripts []script) int {
				return len(slices.DeleteFunc(slices.Clone(scripts), func(s script) bool { return s.state != health.Available }))
			}
			canaries := plan.Waves.ends(len(scripts))[0] % len(scripts)
			halted := ups(scripts[:canaries]) < canaries
			if want := !halted && ups(scripts) >= plan.Needed(); want != (v.ExitCode == wait.ExitOK) {
				t.Fatalf("exit code %d with %s", v.ExitCode, outcomes(v))
			}
			for i, c := range v.Clusters {
				if c.Untouched != (halted && i >= canaries) || c.ExitCode == wait.ExitOK && scripts[i].state != health.Available {
					t.Fatalf("%+v, with %s", c, outcomes(v))
				}
			}
		})
	})
}

func TestMemberIsNotStoppedInTheMiddleOfWriting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := Plan{AtLeast: Count{n: 1}}
		q := scripted(&plan, []script{up, stuck})
		q.Applies = []manifest.Object{{Unstructured: &unstructured.Unstructured{}}}
		waiting, wrote := q.Ask, false
		q.Ask = func(ctx context.Context, m fleet.Member, opts wait.Options) (wait.Report, error) {
			if item := (wait.Item{Action: wait.NotApplied, Verdict: health.Verdict{State: health.NotYet, Reason: apply.NotApplied}}); m.Name == "m1" {
				opts.OnChange(wait.Event{Item: item})
				wrote, item.Action = kube.Sleep(ctx, time.Minute, nil), wait.Created
				opts.OnChange(wait.Event{Item: item})
			}
			return waiting(ctx, m, opts)
		}
		began := time.Now()
		if v, err := plan.Judge(t.Context(), q); err != nil || !wrote || time.Since(began) != time.Minute || outcomes(v) != "Available unfinished" {
			t.Errorf("wrote: %t, after %s: %s, %v", wrote, time.Since(began), outcomes(v), err)
		}
	})
}

func TestApplyThatIsHeldUpIsNotWriting(t *testing.T) {
	for reasons, want := range map[string]bool{
		"NotApplied":                      true,
		"NotApplied WaitingForDependency": true,
		"WaitingForDependency":            false,
		"WebhookNotReady":                 false,
		"NotApplied AdmissionNotReady":    false,
	} {
		var unsent backlog
		got := false
		for reason := range strings.FieldsSeq(reasons) {
			item := wait.Item{Name: reason, Action: wait.NotApplied, Verdict: health.Verdict{State: health.NotYet, Reason: apply.NotApplied}}
			unsent.advances(item)
			item.Reason = health.Reason(reason)
			got = unsent.advances(item)
		}
		if got != want {
			t.Errorf("%s: got %t", reasons, got)
		}
	}
}

func TestInterruptStartsNoFurtherWave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := Plan{Waves: Waves{{n: 1}, {n: 2}}}
		q := scripted(&plan, []script{up, late, up})
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		if v, err := plan.Judge(ctx, q); err != nil || v.ExitCode != wait.ExitInterrupted || outcomes(v) != "Available unfinished untouched" {
			t.Errorf("exit code %d with %s, %v", v.ExitCode, outcomes(v), err)
		}
	})
}

func TestWaveThatIsOnlyUntrackableIsPointedOut(t *testing.T) {
	for strict, want := range map[bool]string{false: "Untrackable Available", true: "Untrackable untouched"} {
		synctest.Test(t, func(t *testing.T) {
			plan := Plan{Waves: Waves{{n: 1}}}
			q := scripted(&plan, []script{{state: health.Untrackable}, up})
			q.Options.Strict = strict
			if v, err := plan.Judge(t.Context(), q); err != nil || outcomes(v) != want || strings.Contains(fmt.Sprint(v.Warnings), "--strict") == strict {
				t.Errorf("got %s, %q, %v", outcomes(v), v.Warnings, err)
			}
		})
	}
}

func TestMemberThatCannotBeAskedIsAnnounced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var plan Plan
		var heard []string
		q := scripted(&plan, []script{up, up})
		plan.Members[1].Err = errors.New("its context is broken")
		q.Options.OnChange = func(e wait.Event) { heard = append(heard, fmt.Sprint(e.Item.Cluster, " ", e.Item.Reason)) }
		if _, err := plan.Judge(t.Context(), q); err != nil || !slices.Equal(heard, []string{"m1 Unusable"}) {
			t.Errorf("heard %q, %v", heard, err)
		}
	})
}
