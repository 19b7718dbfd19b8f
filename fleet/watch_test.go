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
	w := watching(t, q, members...)
	w.says(t, "a", apis.Present)
	w.stop()
	_, err := fleet.List(t.Context(), members, q, fleet.Options{})
	tc.Must(t, err)
	fleet.Twins(t.Context(), members)
}

func TestWatchFollowsAResourceThatArrivesChangesVersionAndGoes(t *testing.T) {
	t.Parallel()
	a := newSite(t, "a", first(t), tc.NewCRD("Cache"), "same")
	w := watching(t, queryOf(t, a.kind), a.member(), fleet.Member{Name: "b", Config: second(t).Config()})
	w.says(t, "b", apis.Absent)
	w.Reaches(t, a.truth(t))

	b := newSite(t, "b", second(t), a.kind, "same")
	w.Reaches(t, a.truth(t), b.truth(t))
	w.says(t, "b", apis.Present)

	a.kind.Versions = []string{"v2", "-v1"}
	a.Install(t, a.kind)
	a.Apply(t, "default", a.kind.Object("later"))
	w.Reaches(t, a.truth(t), b.truth(t))
	if deleted := w.Deleted(); len(deleted) > 0 {
		t.Errorf("a new version deleted %q", deleted)
	}

	b.Uninstall(t, b.kind)
	w.says(t, "b", apis.Absent)
	w.Reaches(t, a.truth(t))
}

func TestOutageDeletesNothingAndEndsWithTheDifference(t *testing.T) {
	t.Parallel()
	for name, darken := range map[string]func(*tc.Proxy){
		"refused":   (*tc.Proxy).Refuse,
		"hung":      func(p *tc.Proxy) { p.Set(tc.Hang()); p.Freeze() },
		"500":       func(p *tc.Proxy) { p.Set(tc.Status(500)); p.CutStreams() },
		"forbidden": func(p *tc.Proxy) { p.Set(tc.Status(403)); p.CutStreams() },
		// This is how a load balancer answers that has lost its backend.
		"404 for everything": func(p *tc.Proxy) { p.Set(tc.Status(404)); p.CutStreams() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newSite(t, "a", first(t), tc.NewCRD("Cache"), "stays", "goes", "replaced", "changes")
			b := newSite(t, "b", first(t), a.kind)
			w := watching(t, queryOf(t, a.kind), a.member(), b.member())
			before := a.truth(t)
			w.Reaches(t, before, b.truth(t))

			darken(a.proxy)
			w.says(t, "a", apis.Unknown)
			a.Delete(t, "default", a.kind.Object("goes"))
			a.Delete(t, "default", a.kind.Object("replaced"))
			a.Apply(t, "default", a.kind.Object("replaced"), a.kind.Object("changes", "size: 2"), a.kind.Object("new"))
			w.Reaches(t, before, b.truth(t))

			a.proxy.Heal()
			w.says(t, "a", apis.Present)
			w.Reaches(t, a.truth(t), b.truth(t))
			if want := []string{"a|default/goes", "a|default/replaced", "b|default/goes", "b|default/replaced"}; !slices.Equal(w.Deleted(), want) {
				t.Errorf("deleted %q", w.Deleted())
			}
		})
	}
}

func TestMemberThatIsDarkFromTheStartJoinsLater(t *testing.T) {
	t.Parallel()
	a := newSite(t, "a", first(t), tc.NewCRD("Cache"), "one")
	a.proxy.Refuse()
	w := watching(t, queryOf(t, a.kind), a.member(), fleet.Member{Name: "b", Config: second(t).Config()})
	w.says(t, "a", apis.Unknown)
	a.proxy.Heal()
	w.Reaches(t, a.truth(t))
	// b learns from a what the type means.
	w.says(t, "b", apis.Absent)
	w.Reaches(t, a.truth(t), newSite(t, "b", second(t), a.kind, "two").truth(t))
}

func TestWatchFindsWhatATypeComesToMean(t *testing.T) {
	t.Parallel()
	old, late := tc.NewCRD("Cache"), tc.NewCRD("Queue")
	old.Category = tc.Unique()
	late.Category = old.Category
	a := newSite(t, "a", first(t), old, "one")
	category := watching(t, query(t, old.Category), a.member())
	// With a broken member, a type that no other serves is no typo.
	unheardOf := watching(t, queryOf(t, late), a.member(), fleet.Member{Name: "broken", Err: errors.New("no such user")})
	category.Reaches(t, a.truth(t))
	unheardOf.says(t, "broken", apis.Unknown)

	arrived := newSite(t, "a", first(t), late, "two").truth(t)
	category.Reaches(t, a.truth(t), arrived)
	unheardOf.Reaches(t, arrived)
}

func TestWatchPollsWhereOnlyListingIsAllowed(t *testing.T) {
	t.Parallel()
	a := newSite(t, "a", first(t), tc.NewCRD("Cache"), "one")
	q := queryOf(t, a.kind)
	q.Namespace = "default"
	w := watching(t, q, fleet.Member{Name: "a", Config: a.User(t, "default", tc.Rule("list", "caches."+a.kind.Group))})
	w.Reaches(t, a.truth(t))
	a.Delete(t, "default", a.kind.Object("one"))
	w.Reaches(t)
}
