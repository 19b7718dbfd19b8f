package discovery_test

import (
	"context"
	"testing"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestAwait(t *testing.T) {
	c := tc.Start(t, tc.Options{NoControllers: true, NoNode: true})
	p := c.Proxy(t)
	client, err := apis.NewClient(p.Config(), apis.Options{})
	tc.Must(t, err)
	defer client.Close()
	tracker := discovery.Start(t.Context(), client)
	defer tracker.Stop()
	pods := apis.Kind{Kind: "Pod"}

	first, ok := discovery.Await(t.Context(), tracker.Tracker, pods, time.Time{}, nil)
	if !ok || first.State != apis.Present {
		t.Fatalf("a kind that was not tracked: got %+v", first)
	}
	if again, _ := discovery.Await(t.Context(), tracker.Tracker, pods, first.Asked, nil); !again.Asked.Equal(first.Asked) {
		t.Error("it asked again, though the answer was new enough")
	}
	since := time.Now()
	if fresh, _ := discovery.Await(t.Context(), tracker.Tracker, pods, since, nil); fresh.Asked.Before(since) {
		t.Error("it returned an answer that was too old")
	}

	crd, installed := tc.NewCRD("Cache"), false
	answers, ok := discovery.AwaitAll(t.Context(), tracker.Tracker, []apis.Kind{pods, {Group: crd.Group, Kind: crd.Kind}}, time.Time{}, func(answers []discovery.Answer) bool {
		if !installed {
			if answers[1].State != apis.Absent {
				t.Errorf("before its CRD: got %+v", answers[1])
			}
			c.Install(t, crd)
			installed = true
		}
		return answers[1].State == apis.Present
	})
	if !ok || answers[1].State != apis.Present {
		t.Errorf("after its CRD: got %+v", answers[1])
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p.Set(tc.Hang())
	if got, ok := discovery.Await(ctx, tracker.Tracker, pods, time.Now(), nil); ok || got.State != apis.Unknown || got.Reason != apis.Unreachable {
		t.Errorf("with only an old answer: got %+v", got)
	}
}
