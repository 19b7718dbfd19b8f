// Package events runs a wait or an apply in the background and records its events, so that a test
// can act on the cluster in step with them and never has to sleep.
package events

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// Run is a wait or an apply in the background.
type Run struct {
	t *testing.T
	// Interrupt cancels the run's context.
	Interrupt context.CancelFunc
	ended     chan struct{}
	report    wait.Report
	err       error

	mu      sync.Mutex
	items   []wait.Item
	next    int
	arrived chan struct{}
}

// Start calls work in a goroutine, with OnChange set to record events. A wait with no timeout gets cluster.Limit.
func Start(t *testing.T, opts wait.Options, work func(context.Context, wait.Options) (wait.Report, error)) *Run {
	ctx, cancel := context.WithCancel(t.Context())
	r := &Run{t: t, Interrupt: cancel, ended: make(chan struct{}), arrived: make(chan struct{}, 1)}
	if opts.Timeout == 0 && !opts.Once {
		opts.Timeout = cluster.Limit
	}
	opts.OnChange = func(e wait.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.items = append(r.items, e.Item)
		select {
		case r.arrived <- struct{}{}:
		default:
		}
	}
	go func() {
		defer close(r.ended)
		r.report, r.err = work(ctx, opts)
	}()
	t.Cleanup(func() {
		cancel()
		<-r.ended
	})
	return r
}

// Want matches an item. State must always match, and other fields match anything if they are empty.
type Want struct {
	Name   string
	State  health.State
	Reason health.Reason
	Action wait.Action
	// Says is a substring of the message, of a cause or of a warning.
	Says string
}

func (w Want) matches(item wait.Item) bool {
	return item.State == w.State && (w.Name == "" || item.Name == w.Name) && (w.Reason == "" || item.Reason == w.Reason) &&
		(w.Action == "" || item.Action == w.Action) && strings.Contains(describe(item), w.Says)
}

// Await returns the next event that matches. The run must not end first.
func (r *Run) Await(want Want) wait.Item {
	r.t.Helper()
	for ended := false; ; {
		r.mu.Lock()
		unread := r.items[r.next:]
		i := slices.IndexFunc(unread, want.matches)
		r.next += i + 1
		r.mu.Unlock()
		if i >= 0 {
			return unread[i]
		}
		if ended {
			r.t.Fatalf("the run ended (error %v) without %+v; it said:\n%s", r.err, want, describe(r.Events()...))
		}
		select {
		case <-r.arrived:
		case <-r.ended:
			ended = true
		}
	}
}

// Events returns all events so far.
func (r *Run) Events() []wait.Item {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.items)
}

// Never checks that no event so far had one of the states.
func (r *Run) Never(states ...health.State) {
	r.t.Helper()
	for _, item := range r.Events() {
		if slices.Contains(states, item.State) {
			r.t.Errorf("it said: %s", describe(item))
		}
	}
}

// Result waits for the run to end.
func (r *Run) Result() (wait.Report, error) {
	<-r.ended
	return r.report, r.err
}

// Ends waits for the run, and checks its exit code and that its report has each of the items. It
// fails after half of cluster.Limit, so a run that only ends by timing out cannot pass.
func (r *Run) Ends(code wait.ExitCode, items ...Want) wait.Report {
	r.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(cluster.Limit / 2):
		r.t.Fatalf("the run goes on; it said:\n%s", describe(r.Events()...))
	}
	if r.report.ExitCode != code || r.err != nil && code != wait.ExitInterrupted {
		r.t.Fatalf("exit code %d and error %v, want %d; the report is:\n%s", r.report.ExitCode, r.err, code, describe(r.report.Items...))
	}
	for _, want := range items {
		if !slices.ContainsFunc(r.report.Items, want.matches) {
			r.t.Errorf("no %+v in:\n%s", want, describe(r.report.Items...))
		}
	}
	return r.report
}

func describe(items ...wait.Item) string {
	var out strings.Builder
	for _, item := range items {
		fmt.Fprintf(&out, "%s: %s %s %s: %s %v %v\n", item, item.Action, item.State, item.Reason, item.Message, item.Causes, item.Warnings)
	}
	return out.String()
}
