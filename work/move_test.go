package work_test

import (
	"net/http"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestAnObjectThatMovesToAnotherWorkIsNotDeleted(t *testing.T) {
	const strategy = "whenToTakeOver: Never"
	before, after := tc.ConfigMap("a", "of: first"), tc.ConfigMap("a", "now: second")
	for name, move := range map[string]func(from, to *fixture){
		"dropped first": func(from, to *fixture) {
			// The reads of the Work are held back, so that a slow test cannot be late with its second write.
			release := make(chan struct{})
			from.toHub.Set(tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				<-release
				server.ServeHTTP(w, r)
			}).When(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/works") && !r.Watch() }))
			from.putWork(strategy)
			from.toMember.More(from.t, 1, func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/appliedworks/"+from.work) })
			to.putWork(strategy, after)
			close(release)
		},
		"added first": func(from, to *fixture) {
			to.putWork(strategy, after)
			to.awaitMessage("the Work " + from.work + " owns the object")
			from.putWork(strategy)
		},
		"its Work deleted": func(from, to *fixture) {
			to.putWork(strategy, after)
			to.awaitMessage("the Work " + from.work + " owns the object")
			from.deleteAndAwait()
		},
		"to a Work that cannot apply it at first": func(from, to *fixture) {
			to.putWork(strategy, tc.ConfigMap("a", "'not a key': v"))
			from.putWork(strategy)
			from.awaitMessage("the Work " + to.work + " has it now")
			to.putWork(strategy, after)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withAgent(t, func(s *fixture) {
				s.deploy(strategy, before)
				uid, second := s.live(before).GetUID(), s.secondWork()
				move(s, second)
				second.awaitConditions(allWell, well)
				s.expectConfigMaps("a[now:second]")
				if live := s.live(after); live.GetUID() != uid || len(live.GetOwnerReferences()) != 1 {
					s.t.Errorf("got %v", live)
				}
				second.deleteAndAwait()
				s.expectConfigMaps()
			})
		})
	}
}
