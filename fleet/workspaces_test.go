package fleet_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestWorkspacesAreFoundRecursivelyAndAForbiddenOneIsUnknown(t *testing.T) {
	t.Parallel()
	a := tc.NewMember(t, "kcp", first(t), tc.NewCRD("Cache"), "one")
	a.Proxy.Set(tc.KCP(map[string]tc.Workspace{
		"root": {}, "root:other": {}, "root:org": {}, "root:org:a": {}, "root:org:a:deep": {}, "root:org:a-b": {},
		"root:org:closed": {Refusal: http.StatusForbidden}, "root:org:new": {Phase: "Initializing"},
	}))
	cfg := a.Proxy.Config()
	cfg.Host += "/clusters/root:other/"
	members, err := fleet.Workspaces(t.Context(), cfg, "root:org")
	tc.Must(t, err)
	listing, err := fleet.List(t.Context(), members, queryOf(t, a.CRD), fleet.Options{Partial: true})
	tc.Must(t, err)
	want := []string{
		"root:org Present Served", "root:org:a Present Served", "root:org:a:deep Present Served", "root:org:a-b Present Served",
		"root:org:closed Unknown Forbidden", "root:org:new Unknown Unusable",
	}
	if diff := cmp.Diff(want, states(listing.Members)); diff != "" || len(listing.Objects) != 4 {
		t.Errorf("%d objects; %s", len(listing.Objects), diff)
	}
	if len(a.Proxy.Requests(tc.Under("/clusters/root:org:a:deep/apis/"+a.CRD.Group+"/v1/caches"))) != 1 {
		t.Error("a workspace was not asked at its own path")
	}
}

func TestWorkspacesRefusesWhatIsNoKCP(t *testing.T) {
	t.Parallel()
	deep, path := map[string]tc.Workspace{}, "root"
	for range 40 {
		deep[path], path = tc.Workspace{}, path+":a"
	}
	endless := first(t).Proxy(t)
	endless.Set(tc.KCP(deep))
	if _, err := fleet.Workspaces(t.Context(), endless.Config(), "root"); err == nil || !strings.Contains(err.Error(), "32 levels") {
		t.Errorf("got %v", err)
	}
	for path, want := range map[string]string{"root": "points at kcp", "root/../x": "not the path", "": "not the path", "*": "not the path"} {
		if _, err := fleet.Workspaces(t.Context(), first(t).Config(), path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}
