package apply_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/upyet/upyet/apply"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

func configMaps(n int) (documents []string) {
	for i := range n {
		documents = append(documents, tc.ConfigMap(fmt.Sprint("c", i)))
	}
	return documents
}

func TestConcurrencyBoundsReadsAndWritesTogether(t *testing.T) {
	for _, bound := range []int{1, 4} {
		t.Run(fmt.Sprint(bound), func(t *testing.T) {
			s := newScenario(t)
			var mu sync.Mutex
			var inFlight, most int
			count := func(n int) {
				mu.Lock()
				defer mu.Unlock()
				inFlight += n
				most = max(most, inFlight)
			}
			// A request counts while it is delayed, which is while the client waits for it or has just cancelled it.
			s.proxy.Set(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if r.URL.Query().Has("watch") || r.URL.Query().Has("labelSelector") { // These are the ones that get cancelled.
					server.ServeHTTP(w, r)
					return
				}
				count(1)
				<-time.After(30 * time.Millisecond)
				count(-1)
				server.ServeHTTP(w, r)
			})
			// There are more watches than the bound.
			documents := append(configMaps(12), tc.Deployment("a", "ready"), tc.Deployment("b", "ready"))
			s.apply(apply.Options{Wait: wait.Options{Concurrency: bound}}, documents...).Ends(wait.ExitOK)
			mu.Lock()
			defer mu.Unlock()
			if most != bound {
				t.Errorf("%d requests were in flight", most)
			}
		})
	}
}

func TestThrottlingSlowsAllWritesDown(t *testing.T) {
	const bound, throttled = 2, 6
	s := newScenario(t)
	s.proxy.Set(tc.Status(http.StatusTooManyRequests).Times(throttled).When(isWrite))
	began := time.Now()
	s.apply(apply.Options{Wait: wait.Options{Concurrency: bound}}, configMaps(40)...).Ends(wait.ExitOK)
	// Each 429 counts against the bound for the second of its Retry-After. If only its own object waited, this would take one.
	if took, least := time.Since(began), throttled/bound*time.Second; took < least {
		t.Errorf("it took %s, and Retry-After allows no less than %s", took, least)
	}
}
