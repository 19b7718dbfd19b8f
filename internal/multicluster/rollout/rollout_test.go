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
			t.Errorf("%s of %d: got %s, want %s", row.waves, row.total, got, row.want)
		}
	}
}

// A script describes how one member behaves.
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

func scripted(runner *Runner, scripts []script) Operation {
	byName := map[string]script{}
	for i, s := range scripts {
		name := fmt.Sprint("m", i)
		byName[name], runner.Members = s, append(runner.Members, fleet.Member{Name: name, Config: &rest.Config{Host: "https://127.0.0.1:0"}})
	}
	return Operation{Options: wait.Options{Timeout: 5 * time.Minute}, Do: func(ctx context.Context, m fleet.Member, opts wait.Options) (wait.Report, error) {
		item := wait.Item{Cluster: opts.Cluster, Kind: "Deployment", Name: "web", Verdict: health.Verdict{State: health.NotYet}}
		if !kube.Sleep(ctx, byName[m.Name].after, nil) {
			return wait.Report{Items: []wait.Item{item}, State: item.State, ExitCode: wait.ExitInterrupted}, ctx.Err()
		}
		item.State, item.Reason = byName[m.Name].state, byName[m.Name].reason
		return opts.Summarize([]wait.Item{item}), nil
	}}
}

func outcomes(report FleetReport) string {
	words := make([]string, len(report.Clusters))
	for i, c := range report.Clusters {
		switch {
		case c.Untouched:
			words[i] = "untouched"
		case c.Unfinished:
			words[i] = "unfinished"
		default:
			words[i] = c.State.String()
		}
	}
	return strings.Join(words, " ")
}

func TestRunEndsOnceItsResultIsDecided(t *testing.T) {
	canary := Waves{{n: 1}, {n: 50, percent: true}}
	for name, row := range map[string]struct {
		runner  Runner
		scripts []script
		code    wait.ExitCode
		took    time.Duration
		want    string
	}{
		"all are needed by default":  {Runner{}, []script{up, late}, 0, time.Minute, "Available Available"},
		"one that is stuck fails it": {Runner{}, []script{up, stuck, stuck}, 1, 5 * time.Minute, "Available NotYet NotYet"},
		"a failure decides it":       {Runner{}, []script{unknown, failed, stuck}, 3, time.Second + graceForAll, "Unknown Failed unfinished"},
		"so does an unknown member":  {Runner{}, []script{up, unknown}, 4, time.Second, "Available Unknown"},
		"enough are up":              {Runner{AtLeast: Count{n: 2}}, []script{up, failed, stuck, up}, 0, time.Second + graceForSome, "Available Failed unfinished Available"},
		"enough may yet be":          {Runner{AtLeast: Count{n: 50, percent: true}}, []script{up, unknown, late}, 0, time.Minute, "Available Unknown Available"},
		"too few are left":           {Runner{AtLeast: Count{n: 2}}, []script{unknown, unknown, late}, 4, time.Second + graceForSome, "Unknown Unknown unfinished"},
		"waves follow each other":    {Runner{Waves: canary}, []script{late, up, up, up}, 0, time.Minute + 2*time.Second, "Available Available Available Available"},
		"Failed stops them":          {Runner{Waves: canary}, []script{up, failed, up, up}, 3, 2 * time.Second, "Available Failed untouched untouched"},
		"Unknown stops them":         {Runner{Waves: canary}, []script{unknown, up, up}, 4, time.Second, "Unknown untouched untouched"},
		"a timeout stops them":       {Runner{Waves: canary}, []script{stuck, up, up}, 1, 5 * time.Minute, "NotYet untouched untouched"},
		"so do unsettled pods":       {Runner{Waves: canary}, []script{unsettled, up, up}, 1, 5 * time.Minute, "NotYet untouched untouched"},
		"but not in the last wave":   {Runner{Waves: canary}, []script{up, unsettled}, 0, 5*time.Minute + time.Second, "Available Available"},
		"a canary must always be up": {Runner{Waves: canary, AtLeast: Count{n: 1}}, []script{failed, up, up}, 3, time.Second, "Failed untouched untouched"},
		"the last wave may fall short": {
			Runner{Waves: canary, AtLeast: Count{n: 3}}, []script{up, up, failed, up}, 0, 3 * time.Second, "Available Available Failed Available",
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			op := scripted(&row.runner, row.scripts)
			report, err := row.runner.Run(t.Context(), op)
			if err != nil || report.ExitCode != row.code || time.Since(started) != row.took || outcomes(report) != row.want {
				t.Errorf("%s: exit code %d after %s with %s, %v", name, report.ExitCode, time.Since(started), outcomes(report), err)
			}
		})
	}
}

func TestSuccessAlwaysHasEnoughMembersAndNoneIsLeftOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scripts := rapid.SliceOfN(rapid.SampledFrom([]script{up, up, up, late, failed, unknown, stuck}), 1, 12).Draw(t, "scripts")
		runner := Runner{AtLeast: Count{n: rapid.IntRange(0, 100).Draw(t, "percent"), percent: true}}
		if n := rapid.IntRange(0, 4).Draw(t, "canaries"); n > 0 {
			runner.Waves = Waves{{n: n}}
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			op := scripted(&runner, scripts)
			report, err := runner.Run(t.Context(), op)
			if err != nil || len(report.Clusters) != len(scripts) || len(report.Items) != len(scripts) {
				t.Fatalf("got %+v, %v", report, err)
			}
			countUp := func(scripts []script) int {
				return len(slices.DeleteFunc(slices.Clone(scripts), func(s script) bool { return s.state != health.Available }))
			}
			canaries := runner.Waves.ends(len(scripts))[0] % len(scripts)
			halted := countUp(scripts[:canaries]) < canaries
			if want := !halted && countUp(scripts) >= runner.Needed(); want != (report.ExitCode == wait.ExitOK) {
				t.Fatalf("exit code %d with %s", report.ExitCode, outcomes(report))
			}
			for i, c := range report.Clusters {
				if c.Untouched != (halted && i >= canaries) || c.ExitCode == wait.ExitOK && scripts[i].state != health.Available {
					t.Fatalf("%+v, with %s", c, outcomes(report))
				}
			}
		})
	})
}

func TestMemberIsNotStoppedInTheMiddleOfWriting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runner := Runner{AtLeast: Count{n: 1}}
		op := scripted(&runner, []script{up, stuck})
		op.Objects = []manifest.Object{{Unstructured: &unstructured.Unstructured{}}}
		waiting, wrote := op.Do, false
		op.Do = func(ctx context.Context, m fleet.Member, opts wait.Options) (wait.Report, error) {
			if m.Name == "m1" {
				item := wait.Item{Action: wait.NotApplied, Verdict: health.Verdict{State: health.NotYet, Reason: apply.NotApplied}}
				opts.OnChange(wait.Event{Item: item})
				wrote, item.Action = kube.Sleep(ctx, time.Minute, nil), wait.Created
				opts.OnChange(wait.Event{Item: item})
			}
			return waiting(ctx, m, opts)
		}
		started := time.Now()
		if report, err := runner.Run(t.Context(), op); err != nil || !wrote || time.Since(started) != time.Minute || outcomes(report) != "Available unfinished" {
			t.Errorf("wrote: %t, after %s: %s, %v", wrote, time.Since(started), outcomes(report), err)
		}
	})
}

func TestBlockedApplyIsNotWriting(t *testing.T) {
	for reasons, want := range map[string]bool{
		"NotApplied":                      true,
		"NotApplied WaitingForDependency": true,
		"WaitingForDependency":            false,
		"WebhookNotReady":                 false,
		"NotApplied AdmissionNotReady":    false,
	} {
		var pending pendingWrites
		got := false
		for reason := range strings.FieldsSeq(reasons) {
			item := wait.Item{Name: reason, Action: wait.NotApplied, Verdict: health.Verdict{State: health.NotYet, Reason: apply.NotApplied}}
			pending.update(item)
			item.Reason = health.Reason(reason)
			got = pending.update(item)
		}
		if got != want {
			t.Errorf("%s: got %t", reasons, got)
		}
	}
}

func TestInterruptStartsNoFurtherWave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runner := Runner{Waves: Waves{{n: 1}, {n: 2}}}
		op := scripted(&runner, []script{up, late, up})
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		if report, err := runner.Run(ctx, op); err != nil || report.ExitCode != wait.ExitInterrupted || outcomes(report) != "Available unfinished untouched" {
			t.Errorf("exit code %d with %s, %v", report.ExitCode, outcomes(report), err)
		}
	})
}

func TestUntrackableWaveIsWarnedAbout(t *testing.T) {
	for strict, want := range map[bool]string{false: "Untrackable Available", true: "Untrackable untouched"} {
		synctest.Test(t, func(t *testing.T) {
			runner := Runner{Waves: Waves{{n: 1}}}
			op := scripted(&runner, []script{{state: health.Untrackable}, up})
			op.Options.Strict = strict
			if report, err := runner.Run(t.Context(), op); err != nil || outcomes(report) != want || strings.Contains(fmt.Sprint(report.Warnings), "--strict") == strict {
				t.Errorf("got %s, %q, %v", outcomes(report), report.Warnings, err)
			}
		})
	}
}

func TestUnusableMemberIsReportedAsAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runner Runner
		var reported []string
		op := scripted(&runner, []script{up, up})
		runner.Members[1].Err = errors.New("its context is broken")
		op.Options.OnChange = func(e wait.Event) { reported = append(reported, fmt.Sprint(e.Item.Cluster, " ", e.Item.Reason)) }
		if _, err := runner.Run(t.Context(), op); err != nil || !slices.Equal(reported, []string{"m1 Unusable"}) {
			t.Errorf("got %q, %v", reported, err)
		}
	})
}
