package wait_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/wait"
)

func TestOverviewOfANamespaceThatDoesNotExist(t *testing.T) {
	f := newFixture(t)
	p := f.proxied()
	overview := func(namespace string) *events.Run {
		return events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
			return wait.Overview(ctx, f.cfg, namespace, nil, opts)
		})
	}
	overview(f.ns).Ends(wait.ExitOK)
	overview("typo").Ends(wait.ExitNotYet, want{Name: "typo", State: health.Missing, Reason: wait.NotFound})

	isNamespace := func(r tc.Request) bool { return r.Path == "/api/v1/namespaces/typo" }
	p.Set(tc.Status(http.StatusForbidden).When(isNamespace))
	overview("typo").Ends(wait.ExitOK)
	p.Set(tc.Status(http.StatusServiceUnavailable).When(isNamespace))
	overview("typo").Ends(wait.ExitUnknown, want{Name: "typo", State: health.Unknown})
}
