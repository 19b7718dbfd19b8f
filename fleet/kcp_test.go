package fleet_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"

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

// mount has the proxy serve below the prefix, and returns the configuration for that.
func mount(p *tc.Proxy, prefix string) *rest.Config {
	p.Set(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		http.StripPrefix(prefix, server).ServeHTTP(w, r)
	})
	cfg := p.Config()
	cfg.Host += prefix
	return cfg
}

func aWatchFollowsABinding(t *testing.T, w *tc.KCPWorkspace) {
	d, p, prefix := tc.NewCRD("Cache"), w.Proxy(t), "/clusters/"+w.Path
	other := tc.NewMember(t, "other", first(t), d) // It tells the watch what the type is.
	watcher := startWatch(t, queryOf(t, d), fleet.Member{Name: w.Path, Config: mount(p, prefix)}, memberOf(other))
	under := prefix + "/apis/" + d.Group
	watcher.awaitState(t, w.Path, apis.Absent)
	p.Quiet(t, 3*time.Second, tc.Under(under))
	w.Bind(t, d)
	w.Apply(t, "default", d.Object("one"))
	watcher.Await(t, w.Snapshot(t, w.Path, d, "", ""))

	watches := func(r tc.Request) bool { return r.Watch() && tc.Under(under)(r) }
	tc.Await(t, "the watch", func() bool { return len(p.Requests(watches)) > 0 })
	before := len(p.Requests(watches))
	w.Unbind(t, d)
	watcher.awaitState(t, w.Path, apis.Absent)
	watcher.Await(t)
	if renewed := p.Requests(watches)[before:]; len(renewed) > 0 {
		t.Errorf("it took %+v to notice that the kind has gone", renewed)
	}

	d.Versions = []string{"v2"}
	w.Bind(t, d)
	w.Apply(t, "default", d.Object("two"))
	watcher.Await(t, w.Snapshot(t, w.Path, d, "", ""))
}

func TestClusterBehindRancherIsNoWorkspace(t *testing.T) {
	t.Parallel()
	m := tc.NewMember(t, "a", first(t), tc.NewCRD("Cache"))
	m.Apply(t, "default", tc.Annotate(m.CRD.Object("copy"), fleet.ClusterAnnotation, "other"))
	member := fleet.Member{Name: m.Name, Config: mount(m.Proxy, "/k8s/clusters/c-abc12")}
	listing, err := fleet.List(t.Context(), []fleet.Member{member}, queryOf(t, m.CRD), fleet.Options{})
	tc.Must(t, err)
	if len(listing.Objects) != 1 || listing.Objects[0].ClusterID() != "" {
		t.Errorf("got %v", listing.Objects)
	}
}
