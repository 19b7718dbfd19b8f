package fleet_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var (
	bare          = tc.Options{NoControllers: true, NoNode: true}
	first, second = tc.Shared(bare), tc.Shared(bare)
)

// memberOf reaches m through its proxy.
func memberOf(m *tc.Member) fleet.Member {
	return fleet.Member{Name: m.Name, Config: m.Proxy.Config(), Namespace: "default"}
}

func query(t *testing.T, types ...string) (q fleet.Query) {
	for _, name := range types {
		parsed, err := apis.ParseType(name)
		tc.Must(t, err)
		q.Types = append(q.Types, parsed)
	}
	return q
}

func queryOf(t *testing.T, kind tc.CRD) fleet.Query { return query(t, kind.Plural()+"."+kind.Group) }

func snapshotOf(listing fleet.Listing) tc.Snapshot {
	objects := tc.Snapshot{}
	for _, obj := range listing.Objects {
		objects.Add(obj)
	}
	return objects
}

// A watcher is a Watch in the background.
type watcher struct {
	tc.Recorder
	statuses sync.Map
	stop     func()
}

func startWatch(t *testing.T, q fleet.Query, members ...fleet.Member) *watcher {
	w := &watcher{}
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() {
		if _, err := fleet.Watch(ctx, members, q, fleet.Options{}, fleet.Handler{
			OnChange: func(e fleet.Event) { w.Record(e.Type, e) },
			OnStatus: func(s fleet.Status) { w.statuses.Store(s.Cluster, s.State) },
		}); err != nil {
			t.Error(err)
		}
	})
	w.stop = func() { cancel(); wg.Wait() }
	t.Cleanup(w.stop)
	return w
}

func (w *watcher) awaitState(t *testing.T, cluster string, want apis.State) {
	t.Helper()
	tc.Eventually(t, func() error {
		if got, _ := w.statuses.Load(cluster); got != want {
			return fmt.Errorf("%s is %v, want %s", cluster, got, want)
		}
		return nil
	})
}
