package printer_test

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

func viewOf(items ...wait.Item) *printer.LiveView {
	view := &printer.LiveView{Text: text}
	for _, item := range items {
		view.Update(wait.Event{Item: item})
	}
	return view
}

func withCause(item wait.Item, reason health.Reason, message string) wait.Item {
	item.Causes = []health.Cause{{Kind: "Pod", Name: item.Name + "-x", Reason: reason, Message: message}}
	return item
}

func TestTreeOf5000PutsTheStuckFirst(t *testing.T) {
	var items []wait.Item
	for i := range 4000 {
		items = append(items, item("ConfigMap", fmt.Sprint("c", i), health.Available, "exists"))
	}
	for i := range 998 {
		items = append(items, item("Deployment", fmt.Sprint("d", i), health.NotYet, "0 of 1 replicas are updated"))
	}
	view := viewOf(append(items,
		withCause(item("Deployment", "web", health.NotYet, "0 of 3 new replicas are available"), health.CrashLoopBackOff, "exited with code 1"),
		item("Job", "a-migration-with-a-very-long-name-7", health.Failed, "failed"))...)

	for _, c := range []struct {
		width, height int
		want          string
	}{
		{100, 24, `⠋ 1m5s  4000 of 5000 available, 1 failed, 999 not yet
✗ Job shop/a-migration-with-a-very-long-name-7  failed
… Deployment shop/web                           0 of 3 new replicas are available
  └ Pod web-x                                   CrashLoopBackOff: exited with code 1
… Deployment shop/d0 (and 997 more)             0 of 1 replicas are updated
✓ ConfigMap shop/c0 (and 3999 more)`},
		{36, 10, `⠋ 1m5s  4000 of 5000 available, 1
failed, 999 not yet
✗ Job shop/…with-a-very-long-name-7
    failed
… Deployment shop/web
    0 of 3 new replicas are availa…
  └ Pod web-x
    CrashLoopBackOff: exited with …
  and 4998 more`},
	} {
		if diff := cmp.Diff(c.want, view.Tree(c.width, c.height, 65*time.Second)); diff != "" {
			t.Errorf("%d by %d: %s", c.width, c.height, diff)
		}
	}
}

func TestTreeFitsAnyWindowAndHoldsOnlyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.StringOfN(rapid.RuneFrom([]rune("ab 漢🙂\x1b[\n\r\u009b\u202e")), 0, 150, -1)
		states := rapid.SampledFrom([]health.State{health.Available, health.NotYet, health.Failed, health.Unknown})
		view := viewOf()
		for range rapid.IntRange(0, 40).Draw(t, "items") {
			it := item("Pod", words.Draw(t, "name"), states.Draw(t, "state"), words.Draw(t, "message"))
			view.Update(wait.Event{Item: withCause(it, health.CrashLoopBackOff, words.Draw(t, "cause"))})
		}
		width, height := rapid.IntRange(3, 200).Draw(t, "width"), rapid.IntRange(2, 60).Draw(t, "height")
		lines := strings.Split(view.Tree(width, height, time.Second), "\n")
		if len(lines) >= height {
			t.Fatalf("%d lines", len(lines))
		}
		for _, line := range lines {
			if ansi.StringWidth(line) >= width || line != sanitize.Line(line) {
				t.Fatalf("the line %q", line)
			}
		}
	})
}

func TestLiveViewCountsEachObjectOnce(t *testing.T) {
	none := item("Pod", "", health.Missing, "there are none")
	view := viewOf(none, item("Pod", "a", health.NotYet, "starting"), item("Pod", "b", health.NotYet, "starting"), item("Pod", "a", health.Available, "ready"))
	view.Remove(none)
	if got, want := view.Heartbeat(), "still waiting: 1 of 2 available, 1 not yet; Pod shop/b: starting"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

type lockedText struct {
	sync.Mutex
	text string
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.text += string(p)
	return len(p), nil
}

func TestHeartbeatNamesTheCause(t *testing.T) {
	web := item("Deployment", "web", health.NotYet, "0 of 1")
	web.Causes = []health.Cause{{Kind: "Pod", Name: "web-x", Reason: health.Starting}, {Kind: "ConfigMap", Name: "settings", Reason: "NotFound", Message: "does not exist"}}
	if got := viewOf(web).Heartbeat(); !strings.HasSuffix(got, "Deployment shop/web: 0 of 1 (ConfigMap settings: does not exist)") {
		t.Error(got)
	}
}

func TestHeartbeatFillsOnlySilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out lockedText
		heartbeats := printer.NewHeartbeatWriter(&out, time.Now(), viewOf().Heartbeat)
		<-time.After(9 * time.Second)
		_, _ = io.WriteString(heartbeats, "line\n")
		<-time.After(25 * time.Second)
		heartbeats.Stop()
		<-time.After(time.Minute)
		if diff := cmp.Diff("line\n   19s still waiting for the API server\n   29s still waiting for the API server\n", out.text); diff != "" {
			t.Error(diff)
		}
	})
}
