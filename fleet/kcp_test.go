package fleet_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestOnKCP(t *testing.T) {
	t.Parallel()
	tc.OnKCP(t, func(t *testing.T, w *tc.KCPWorkspace) {
		t.Run("objects have the path and the ID", func(t *testing.T) { objectsHaveThePathAndTheID(t, w) })
		t.Run("a watch follows a binding", func(t *testing.T) { aWatchFollowsABinding(t, w) })
	})
}

func objectsHaveThePathAndTheID(t *testing.T, w *tc.KCPWorkspace) {
	q := query(t, "configmaps")
	q.Namespace, q.Name = w.Namespace(t), "app"
	app := tc.Annotate(tc.ConfigMap("app"), fleet.ClusterIDAnnotation, "other")
	w.Apply(t, q.Namespace, app)
	members, err := fleet.Workspaces(t.Context(), w.Config(), w.Path)
	tc.Must(t, err)
	byID := w.Config()
	byID.Host = strings.TrimSuffix(byID.Host, w.Path) + w.ID
	members = append(members, fleet.Member{Name: "context", Config: byID})

	var got []string
	ctx, cancel := context.WithTimeout(t.Context(), tc.Limit)
	defer cancel()
	_, err = fleet.Watch(ctx, members, q, fleet.Options{}, fleet.Handler{OnChange: func(e fleet.Event) {
		got = append(got, string(e.Type)+" "+e.Cluster()+" "+e.ClusterID())
		switch len(got) {
		case 2:
			w.Delete(t, q.Namespace, app)
		case 4:
			cancel()
		}
	}})
	tc.Must(t, err)
	slices.Sort(got)
	want := []string{"ADDED context " + w.ID, "ADDED root:team " + w.ID, "DELETED context " + w.ID, "DELETED root:team " + w.ID}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func aWatchFollowsABinding(t *testing.T, w *tc.KCPWorkspace) {
	d, p := tc.NewCRD("Cache"), w.Proxy(t)
	other := tc.NewMember(t, "other", first(t), d)
	watcher := startWatch(t, queryOf(t, d), fleet.Member{Name: w.Path, Config: p.Config()}, memberOf(other))
	for _, name := range []string{"one", "two"} {
		watcher.awaitState(t, w.Path, apis.Absent)
		p.Quiet(t, 3*time.Second, tc.Discovery(d.Group))
		w.Bind(t, d)
		w.Apply(t, "default", d.Object(name))
		watcher.Await(t, w.Snapshot(t, w.Path, d, "", ""))
		w.Unbind(t, d)
		watcher.Await(t)
	}
}
