package fleet_test

import (
	"errors"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestWatchLeavesNoGoroutine(t *testing.T) {
	c := first(t)
	namespace := c.Namespace(t)
	c.Apply(t, namespace, tc.ConfigMap("a"))
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	q := query(t, "cm")
	q.Namespace = namespace
	members := []fleet.Member{{Name: "a", Config: c.Config()}, {Name: "b", Config: c.Config()}}
	w := startWatch(t, q, members...)
	w.awaitState(t, "a", apis.Present)
	w.stop()
	_, err := fleet.List(t.Context(), members, q, fleet.Options{})
	tc.Must(t, err)
	fleet.Twins(t.Context(), members)
}

func TestWatchFollowsAResourceThatArrivesChangesVersionAndGoes(t *testing.T) {
	t.Parallel()
	a := tc.NewMember(t, "a", first(t), tc.NewCRD("Cache"), "same")
	w := startWatch(t, queryOf(t, a.CRD), memberOf(a), fleet.Member{Name: "b", Config: second(t).Config()})
	w.awaitState(t, "b", apis.Absent)
	w.Await(t, a.Objects(t, ""))

	b := tc.NewMember(t, "b", second(t), a.CRD, "same")
	w.Await(t, a.Objects(t, ""), b.Objects(t, ""))
	w.awaitState(t, "b", apis.Present)

	a.CRD.Versions = []string{"v2", "-v1"}
	a.Install(t, a.CRD)
	a.Apply(t, "default", a.CRD.Object("later"))
	w.Await(t, a.Objects(t, ""), b.Objects(t, ""))
	if deleted := w.Deleted(); len(deleted) > 0 {
		t.Errorf("a new version deleted %q", deleted)
	}

	b.Uninstall(t, b.CRD)
	w.awaitState(t, "b", apis.Absent)
	w.Await(t, a.Objects(t, ""))
}

func TestOutageDeletesNothingAndEndsWithTheDifference(t *testing.T) {
	t.Parallel()
	for name, disrupt := range map[string]func(*tc.Proxy){
		"refused":   (*tc.Proxy).Refuse,
		"hung":      func(p *tc.Proxy) { p.Set(tc.Hang()); p.Freeze() },
		"500":       func(p *tc.Proxy) { p.Set(tc.Status(500)); p.CutStreams() },
		"forbidden": func(p *tc.Proxy) { p.Set(tc.Status(403)); p.CutStreams() },
		// A load balancer that has lost its backend answers like this.
		"404 for everything": func(p *tc.Proxy) { p.Set(tc.Status(404)); p.CutStreams() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := tc.NewMember(t, "a", first(t), tc.NewCRD("Cache"), "stays", "goes", "replaced", "changes")
			b := tc.NewMember(t, "b", first(t), a.CRD)
			w := startWatch(t, queryOf(t, a.CRD), memberOf(a), memberOf(b))
			before := a.Objects(t, "")
			w.Await(t, before, b.Objects(t, ""))

			disrupt(a.Proxy)
			w.awaitState(t, "a", apis.Unknown)
			a.Delete(t, "default", a.CRD.Object("goes"))
			a.Delete(t, "default", a.CRD.Object("replaced"))
			a.Apply(t, "default", a.CRD.Object("replaced"), a.CRD.Object("changes", "size: 2"), a.CRD.Object("new"))
			w.Await(t, before, b.Objects(t, ""))

			a.Proxy.Heal()
			w.awaitState(t, "a", apis.Present)
			w.Await(t, a.Objects(t, ""), b.Objects(t, ""))
			if want := []string{"a|default/goes", "a|default/replaced", "b|default/goes", "b|default/replaced"}; !slices.Equal(w.Deleted(), want) {
				t.Errorf("deleted %q", w.Deleted())
			}
		})
	}
}

func TestMemberThatIsUnreachableAtTheStartJoinsLater(t *testing.T) {
	t.Parallel()
	a := tc.NewMember(t, "a", first(t), tc.NewCRD("Cache"), "one")
	a.Proxy.Refuse()
	w := startWatch(t, queryOf(t, a.CRD), memberOf(a), fleet.Member{Name: "b", Config: second(t).Config()})
	w.awaitState(t, "a", apis.Unknown)
	a.Proxy.Heal()
	w.Await(t, a.Objects(t, ""))
	// b learns from a which resource the type names.
	w.awaitState(t, "b", apis.Absent)
	w.Await(t, a.Objects(t, ""), tc.NewMember(t, "b", second(t), a.CRD, "two").Objects(t, ""))
}

func TestWatchResolvesResourcesThatAreInstalledLater(t *testing.T) {
	t.Parallel()
	old, late := tc.NewCRD("Cache"), tc.NewCRD("Queue")
	old.Category = tc.Unique()
	late.Category = old.Category
	a := tc.NewMember(t, "a", first(t), old, "one")
	category := startWatch(t, query(t, old.Category), memberOf(a))
	// With a broken member, a type that no other serves is no typo.
	unresolved := startWatch(t, queryOf(t, late), memberOf(a), fleet.Member{Name: "broken", Err: errors.New("no such user")})
	category.Await(t, a.Objects(t, ""))
	unresolved.awaitState(t, "broken", apis.Unknown)

	arrived := tc.NewMember(t, "a", first(t), late, "two").Objects(t, "")
	category.Await(t, a.Objects(t, ""), arrived)
	unresolved.Await(t, arrived)
}

func TestWatchPollsWhereOnlyListingIsAllowed(t *testing.T) {
	t.Parallel()
	a := tc.NewMember(t, "a", first(t), tc.NewCRD("Cache"), "one")
	q := queryOf(t, a.CRD)
	q.Namespace = "default"
	w := startWatch(t, q, fleet.Member{Name: "a", Config: a.User(t, "default", tc.Rule("list", "caches."+a.CRD.Group))})
	w.Await(t, a.Objects(t, ""))
	a.Delete(t, "default", a.CRD.Object("one"))
	w.Await(t)
}
