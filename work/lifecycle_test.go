package work_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/install"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work"
)

// answers returns once a page has the status code, and holds the text.
func answers(t *testing.T, url string, code int, text string) {
	t.Helper()
	tc.Eventually(t, func() error {
		response, err := http.Get(url)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		if err == nil && (response.StatusCode != code || !strings.Contains(string(body), text)) {
			err = fmt.Errorf("%s gives %d, want %d and %q:\n%s", url, response.StatusCode, code, text, body)
		}
		return err
	})
}

func TestAgentStartsBeforeTheHubAndTheCRDs(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		c := tc.Start(t, bare)
		s := f.newFixtureOn(t, c, c)
		s.toHub.Refuse()
		probes, metrics := tc.FreeAddress(t).String(), tc.FreeAddress(t).String()
		s.start(work.Options{HealthAddress: probes, MetricsAddress: metrics})
		series := func(name, labels string, value int) string {
			return fmt.Sprintf("upyet_agent_%s{"+labels+"} %d\n", name, s.name, value)
		}
		answers(t, "http://"+probes+"/healthz", http.StatusOK, "ok")
		answers(t, "http://"+probes+"/readyz/gate", http.StatusInternalServerError, "has not answered")
		answers(t, "http://"+metrics+"/metrics", http.StatusOK, series("leader", "member=%q", 0))

		s.toHub.Heal()
		s.toHub.More(t, 1, tc.Under("/apis"))
		c.ApplyStream(t, f.crd(t, install.Hub))
		s.putWork("", tc.ConfigMap("a"))
		s.awaitMessage("the member does not serve AppliedWork")
		answers(t, "http://"+probes+"/readyz", http.StatusInternalServerError, "[-]member")
		s.expectConfigMaps()

		c.ApplyStream(t, f.crd(t, install.Member))
		s.awaitConditions(allWell, well)
		answers(t, "http://"+probes+"/readyz", http.StatusOK, "ok")
		for _, line := range []string{
			series("leader", "member=%q", 1), series("changes_total", `action="created",member=%q`, 1), series("works", `condition="Available",member=%q,status="True"`, 1),
		} {
			answers(t, "http://"+metrics+"/metrics", http.StatusOK, line)
		}

		c.RestartAPIServer(t)
		s.deploy("", tc.ConfigMap("a"), tc.ConfigMap("b"))
		s.expectNoRequest(s.toMember, deletes)
	})
}

func TestMemberOutageIsUnknown(t *testing.T) {
	withAgent(t, func(s *fixture) {
		s.deploy("", tc.Deployment("web", "ready"), tc.ConfigMap("a"))
		compared := s.secondWork()
		compared.putWork("type: ReportDiff", tc.ConfigMap("absent"))
		compared.awaitMessage("FoundDiff")
		s.toMember.Refuse()
		compared.awaitConditions("DiffReported=Unknown/SomeManifestsHaveNotReportedDiff", "DiffReported=Unknown/FailedToReportDiff")
		unknown := applied + "Available=Unknown/Unreachable"
		s.awaitConditions(someUnknown, unknown, unknown)
		s.waitOnHub(wait.Look).Ends(wait.ExitUnknown)
		s.member.Delete(s.t, s.ns, tc.ConfigMap("a"))
		s.toMember.Heal()
		compared.awaitMessage("FoundDiff")
		s.awaitConfigMaps("a")
		s.awaitConditions(allWell, well, well)
	})
}

func TestOneReplicaLeadsAndTheLeaseVouchesForTheStatus(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		s := f.newFixture(t)
		leader := s.start(work.Options{Identity: "leader"})
		s.deploy("", tc.ConfigMap("a"))
		second := *s
		second.toHub, second.toMember = s.hub.Proxy(t), s.member.Proxy(t)
		standby := second.start(work.Options{Identity: "standby", LeaseDuration: 5 * time.Second})
		second.toHub.More(t, 1, lease)
		s.deploy("", tc.ConfigMap("b"))
		s.expectNoRequest(second.toMember, isWrite)
		s.expectNoRequest(second.toHub, isWrite)

		leader.stop()
		s.deploy("", tc.ConfigMap("c"))
		s.expectConfigMaps("c")
		held, err := s.hub.Client.CoordinationV1().Leases(s.hubNS).Get(t.Context(), "upyet-agent", metav1.GetOptions{})
		tc.Must(t, err)
		if *held.Spec.HolderIdentity != "standby" {
			t.Errorf("got %+v", held.Spec)
		}
		s.waitOnHub(wait.Look).Ends(wait.ExitOK)

		// A user who may not read the Lease is warned. One whose request fails cannot tell.
		p := s.hub.Proxy(t)
		through := func(ctx context.Context, _ *rest.Config, targets []wait.Target, opts wait.Options) (wait.Report, error) {
			return wait.Look(ctx, p.Config(), targets, opts)
		}
		p.Set(tc.Status(http.StatusForbidden).When(lease))
		s.waitOnHub(through).Ends(wait.ExitOK, events.Want{State: health.Available, Says: "Lease cannot be read"})
		p.Set(tc.Status(http.StatusInternalServerError).When(lease))
		s.waitOnHub(through).Ends(wait.ExitUnknown, events.Want{State: health.Unknown, Reason: "ServerError"})

		standby.stop()
		if item := s.waitOnHub(wait.Look).Ends(wait.ExitUnknown).Items[0]; item.Reason != health.AgentSilent {
			t.Errorf("got %+v", item)
		}
		waiting := s.waitOnHub(wait.Until)
		s.start(work.Options{})
		waiting.Ends(wait.ExitOK)
	})
}

func TestUnusableArgumentsAreErrors(t *testing.T) {
	t.Parallel()
	cfg := fleets["own CRDs"].hub(t).Config()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	tc.Must(t, err)
	defer func() { _ = taken.Close() }()
	for _, c := range []struct {
		name string
		opts work.Options
		want string
	}{
		{"Prod EU", work.Options{}, "not a member's name"},
		{"a", work.Options{LeaseDuration: 1500 * time.Millisecond}, "whole seconds"},
		{"a", work.Options{HealthAddress: taken.Addr().String()}, taken.Addr().String()},
		{"a", work.Options{MetricsAddress: taken.Addr().String()}, taken.Addr().String()},
	} {
		if err := work.Run(t.Context(), cfg, cfg, c.name, c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c, err)
		}
	}
	if work.Run(t.Context(), nil, cfg, "a", work.Options{}) == nil || work.Run(t.Context(), cfg, nil, "a", work.Options{}) == nil {
		t.Error("it ran with no configuration")
	}
}

func TestAStatusThatCannotBeKeptCurrentIsNotBelieved(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		s, web := f.newFixture(t), tc.Deployment("web", "ready")
		behind := func(why string) {
			t.Helper()
			tc.Await(t, "the Lease to say so", func() bool {
				held, err := s.hub.Client.CoordinationV1().Leases(s.hubNS).Get(t.Context(), "upyet-agent", metav1.GetOptions{})
				return err == nil && *held.Spec.HolderIdentity != "" && strings.Contains(held.Annotations["upyet.dev/behind"], why)
			})
			s.waitOnHub(wait.Look).Ends(wait.ExitUnknown, events.Want{State: health.Unknown, Reason: health.AgentBehind, Says: why})
		}
		first := s.start(work.Options{})
		s.deploy("", web)
		s.toHub.Set(tc.Status(http.StatusForbidden).When(func(r tc.Request) bool { return !lease(r) }))
		s.member.Delete(t, s.ns, web)
		behind("cannot write the status of the Work " + s.work + ": Forbidden")
		s.toHub.Heal()
		s.waitOnHub(wait.Until).Ends(wait.ExitOK)
		s.awaitConditions(allWell, well)

		first.stop()
		s.toHub.Set(tc.Status(http.StatusServiceUnavailable).When(func(r tc.Request) bool { return strings.HasSuffix(r.Path, s.work) }))
		s.start(work.Options{})
		behind("has just started")
		s.toHub.Heal()
		s.waitOnHub(wait.Until).Ends(wait.ExitOK)
	})
}
