package wait

import (
	"testing"

	"github.com/upyet/upyet/health"
)

func TestStateAndExitCodeOfAReport(t *testing.T) {
	type states = []health.State
	for name, c := range map[string]struct {
		states states
		opts   Options
		state  health.State
		code   ExitCode
	}{
		"nothing to judge":        {nil, Options{}, health.Available, ExitOK},
		"3 wins over 4":           {states{health.Unknown, health.Failed}, Options{}, health.Failed, ExitFailed},
		"4 wins over 1":           {states{health.Missing, health.Unknown}, Options{}, health.Unknown, ExitUnknown},
		"missing comes first":     {states{health.NotYet, health.Terminating, health.Missing}, Options{}, health.Missing, ExitNotYet},
		"then terminating":        {states{health.NotYet, health.Terminating}, Options{}, health.Terminating, ExitNotYet},
		"suspended":               {states{health.Untrackable, health.Suspended}, Options{}, health.Suspended, ExitNotYet},
		"suspended and allowed":   {states{health.Available, health.Suspended}, Options{AllowSuspended: true}, health.Suspended, ExitOK},
		"untrackable":             {states{health.Available, health.Untrackable}, Options{}, health.Untrackable, ExitOK},
		"strict wins over 1":      {states{health.NotYet, health.Untrackable}, Options{Strict: true}, health.NotYet, ExitUnknown},
		"deleted":                 {states{health.Missing}, Options{Deleted: true}, health.Missing, ExitOK},
		"partly deleted":          {states{health.Missing, health.NotYet}, Options{Deleted: true}, health.Missing, ExitNotYet},
		"unknown is not deletion": {states{health.Unknown}, Options{Deleted: true}, health.Unknown, ExitUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			var items []Item
			for _, state := range c.states {
				items = append(items, Item{Verdict: health.Verdict{State: state}})
			}
			if got := c.opts.Summarize(items); got.State != c.state || got.ExitCode != c.code {
				t.Errorf("got %s and %d, want %s and %d", got.State, got.ExitCode, c.state, c.code)
			}
		})
	}
}
