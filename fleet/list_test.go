package fleet_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func states(statuses []fleet.Status) (words []string) {
	for _, s := range statuses {
		words = append(words, s.Cluster+" "+s.State.String()+" "+string(s.Reason))
	}
	return words
}

func TestListAsksEachMemberInAVersionThatItServes(t *testing.T) {
	t.Parallel()
	old := tc.NewCRD("Cache")
	next := old
	next.Versions = []string{"v2"}
	a, b := tc.NewMember(t, "a", first(t), old, "same"), tc.NewMember(t, "b", second(t), next, "same", "other")
	// Only one of the two serves the version that is named.
	for _, name := range []string{"caches." + old.Group, "Cache.v1." + old.Group} {
		listing, err := fleet.List(t.Context(), []fleet.Member{memberOf(a), memberOf(b)}, query(t, name), fleet.Options{})
		tc.Must(t, err)
		tc.Must(t, snapshotOf(listing).Diff(tc.Merge(a.Objects(t, ""), b.Objects(t, ""))))
	}
	for _, r := range a.Proxy.Requests(tc.Under("/apis/" + old.Group + "/v1/")) {
		if !strings.Contains(r.Accept, "as=PartialObjectMetadataList") {
			t.Errorf("%s asks for %s", r.Path, r.Accept)
		}
	}
}

func TestUnreachableMemberIsAnErrorUnlessPartialIsSet(t *testing.T) {
	t.Parallel()
	a := tc.NewMember(t, "a", first(t), tc.NewCRD("Cache"), "one")
	hung, failing := first(t).Proxy(t), first(t).Proxy(t)
	hung.Set(tc.Hang())
	failing.Set(tc.Status(http.StatusInternalServerError).When(tc.Under("/apis/" + a.CRD.Group + "/v1/")))
	members := []fleet.Member{
		{Name: "hung", Config: hung.Config()},
		memberOf(a),
		{Name: "without", Config: second(t).Config()},
		{Name: "failing", Config: failing.Config()},
		{Name: "forbidden", Config: first(t).User(t, "default")},
		{Name: "broken", Err: errors.New("no such user")},
	}
	unreachable := []string{"hung Unknown Unreachable", "failing Unknown ServerError", "forbidden Unknown Forbidden", "broken Unknown Unusable"}

	listing, err := fleet.List(t.Context(), members, queryOf(t, a.CRD), fleet.Options{})
	var failure *fleet.DarkError
	if !errors.As(err, &failure) || len(listing.Objects) > 0 || !strings.Contains(err.Error(), "broken: no such user") {
		t.Fatalf("got %v, %v", listing, err)
	}
	if diff := cmp.Diff(unreachable, states(failure.Members)); diff != "" {
		t.Error(diff)
	}

	listing, err = fleet.List(t.Context(), members, queryOf(t, a.CRD), fleet.Options{Partial: true})
	tc.Must(t, err)
	tc.Must(t, snapshotOf(listing).Diff(a.Objects(t, "")))
	if got := listing.Members; len(got) != len(members) || got[1].State != apis.Present || got[2].State != apis.Absent {
		t.Errorf("got %q", states(got))
	}
}

func TestListDoesNotWaitForAHungMemberOnceEnoughHaveAnswered(t *testing.T) {
	t.Parallel()
	a, hung := tc.NewMember(t, "a", first(t), tc.NewCRD("Cache"), "one"), first(t).Proxy(t)
	hung.Set(tc.Hang())
	longTimeout := hung.Config()
	longTimeout.Timeout = time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), tc.Limit)
	defer cancel()
	listing, err := fleet.List(ctx, []fleet.Member{memberOf(a), {Name: "hung", Config: longTimeout}}, queryOf(t, a.CRD), fleet.Options{Partial: true, Enough: 1})
	tc.Must(t, errors.Join(err, ctx.Err(), snapshotOf(listing).Diff(a.Objects(t, ""))))
	if diff := cmp.Diff([]string{"a Present Served", "hung Unknown Unreachable"}, states(listing.Members)); diff != "" {
		t.Error(diff)
	}
}

func TestTypeIsOnlyATypoIfEveryMemberSaysSo(t *testing.T) {
	t.Parallel()
	members := []fleet.Member{{Name: "a", Config: first(t).Config()}}
	if _, err := fleet.List(t.Context(), members, query(t, "cahces"), fleet.Options{Partial: true}); err == nil || !strings.Contains(err.Error(), "spelling") {
		t.Errorf("got %v", err)
	}
	hung := first(t).Proxy(t)
	hung.Set(tc.Hang())
	_, err := fleet.List(t.Context(), append(members, fleet.Member{Name: "hung", Config: hung.Config()}), query(t, "cahces"), fleet.Options{Timeout: 2 * time.Second})
	if !errors.As(err, new(*fleet.DarkError)) {
		t.Errorf("got %v", err)
	}
}

func TestQuerySelects(t *testing.T) {
	t.Parallel()
	c := first(t)
	eu, us := c.Namespace(t), c.Namespace(t)
	c.Apply(t, eu, tc.ConfigMap("a"), tc.ConfigMap("b"))
	c.Patch(t, eu, tc.ConfigMap("a"), "{metadata: {labels: {app: shop}}}")
	c.Apply(t, us, tc.ConfigMap("a"))
	members := []fleet.Member{{Name: "us", Config: c.Config(), Namespace: us}, {Name: "eu", Config: c.Config(), Namespace: eu}}
	for _, row := range []struct {
		types []string
		query fleet.Query
		want  string
	}{
		{[]string{"cm"}, fleet.Query{OwnNamespace: true}, "us/a eu/a eu/b"},
		{[]string{"cm"}, fleet.Query{Namespace: us}, "us/a eu/a"},
		{[]string{"cm"}, fleet.Query{OwnNamespace: true, Name: "b"}, "eu/b"},
		{[]string{"cm"}, fleet.Query{OwnNamespace: true, Selector: labels.Set{"app": "shop"}.AsSelector()}, "eu/a"},
		{[]string{"cm"}, fleet.Query{OwnNamespace: true, Selector: labels.Nothing()}, ""},
		{[]string{"sa", "cm", "configmaps"}, fleet.Query{Namespace: us}, "us/a us/default eu/a eu/default"},
		{[]string{"ns"}, fleet.Query{OwnNamespace: true, Name: "default"}, "us/default eu/default"},
	} {
		row.query.Types = query(t, row.types...).Types
		listing, err := fleet.List(t.Context(), members, row.query, fleet.Options{})
		tc.Must(t, err)
		var got []string
		for _, obj := range listing.Objects {
			got = append(got, obj.Cluster()+"/"+obj.Name)
		}
		if strings.Join(got, " ") != row.want {
			t.Errorf("%+v: got %q, want %s", row.query, got, row.want)
		}
	}
}

func TestUnusableQueryIsRefused(t *testing.T) {
	t.Parallel()
	a := fleet.Member{Name: "a", Config: first(t).Config()}
	types := query(t, "cm").Types
	for want, row := range map[string]struct {
		members []fleet.Member
		query   fleet.Query
	}{
		"needs a member":    {nil, fleet.Query{Types: types}},
		"and a type":        {[]fleet.Member{a}, fleet.Query{}},
		"a name of its own": {[]fleet.Member{a, a}, fleet.Query{Types: types}},
		"not a valid name":  {[]fleet.Member{a}, fleet.Query{Types: types, Namespace: "a/../b"}},
		"cannot be listed":  {[]fleet.Member{a}, query(t, "tokenreviews")},
	} {
		if _, err := fleet.List(t.Context(), row.members, row.query, fleet.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestObjectHoldsNoCopyOfASecretAndCannotClaimAnotherCluster(t *testing.T) {
	t.Parallel()
	c := first(t)
	namespace := c.Namespace(t)
	c.Apply(t, namespace, `{apiVersion: v1, kind: Secret, stringData: {password: hunter2}, metadata: {name: db, annotations: {
		kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"password":"hunter2"}}',
		kapp.k14s.io/original: '{"stringData":{"password":"hunter2"}}', objectset.rio.cattle.io/applied: hunter2,
		openshift.io/token-secret.value: hunter2, kcp.io/cluster: other, upyet.dev/cluster-id: other, owner: shop}}}`)
	q := query(t, "secrets")
	q.Namespace = namespace
	listing, err := fleet.List(t.Context(), []fleet.Member{{Name: "a", Config: c.Config()}}, q, fleet.Options{})
	tc.Must(t, err)
	data, err := json.Marshal(listing.Objects)
	tc.Must(t, err)
	if len(listing.Objects) != 1 || strings.Contains(string(data), "password") {
		t.Fatalf("got %s", data)
	}
	want := map[string]string{"owner": "shop", fleet.ClusterAnnotation: "a", fleet.APIVersionAnnotation: "v1"}
	if diff := cmp.Diff(want, listing.Objects[0].Annotations); diff != "" {
		t.Error(diff)
	}
}
