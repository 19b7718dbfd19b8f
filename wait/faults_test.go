package wait_test

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/wait"
)

// It is not parallel, so that no other test starts goroutines meanwhile.
func TestWaitLeavesNoGoroutines(t *testing.T) {
	f := fixtureOn(t, shared(t))
	web := tc.Deployment("web", "crash")
	f.apply(web)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	f.wait(shortGrace, web, tc.NewCRD("Cache").Object("absent")).Ends(wait.ExitFailed)
	r := f.wait(wait.Options{}, web)
	r.Await(want{State: health.NotYet, Says: "exited"})
	r.Interrupt()
	r.Ends(wait.ExitInterrupted, want{State: health.NotYet})
}

// helm#9502 is the case of the 500s.
func TestOutageInMidWaitIsUnknownAndSurvived(t *testing.T) {
	for name, fault := range map[string]tc.Fault{
		"500":          tc.Status(http.StatusInternalServerError),
		"429":          tc.Status(http.StatusTooManyRequests),
		"404":          tc.Status(http.StatusNotFound),
		"hang":         tc.Hang(),
		"cut bodies":   tc.CutBody(),
		"login page":   tc.Body("<html>Sign in</html>"),
		"empty object": tc.Body("{}"),
		"refused":      nil,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			web := tc.Deployment("web", "never-ready")
			f.apply(web)
			p := f.proxied()
			f.cfg.Timeout = 3 * time.Second
			r := f.wait(wait.Options{}, web)
			r.Await(want{State: health.NotYet})
			watching(t, p, 1)
			p.Set(fault)
			if fault == nil {
				p.Refuse()
			}
			p.CutStreams()
			r.Await(want{State: health.Unknown})
			f.apply(tc.Deployment("web", "ready"))
			p.Heal()
			r.Ends(wait.ExitOK)
			r.Never(health.Missing, health.Failed)
		})
	}
}

func TestWaitGoesOnWhenWatchesDoNotWork(t *testing.T) {
	for name, fault := range map[string]tc.Fault{"410 in the stream": tc.Expired(), "closed at once": tc.Body(""), "500": tc.Status(500)} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.proxied().Set(fault.When(isWatch))
			r := f.wait(wait.Options{}, tc.ConfigMap("late"))
			r.Await(want{State: health.Missing})
			f.apply(tc.ConfigMap("late"))
			r.Ends(wait.ExitOK)
		})
	}
}

func TestSilentConnectionIsNoticed(t *testing.T) {
	f := newFixture(t)
	p := f.proxied()
	r := f.wait(wait.Options{}, tc.ConfigMap("late"))
	r.Await(want{State: health.Missing})
	watching(t, p, 1)
	p.Freeze()
	f.apply(tc.ConfigMap("late"))
	r.Ends(wait.ExitOK)
}

func TestSuccessIsNotDeclaredFromAStaleCache(t *testing.T) {
	f := newFixture(t)
	first, second := tc.ConfigMap("first"), tc.Deployment("second", "ready")
	f.apply(first)
	p := f.proxied()
	// The Deployment's watch is refused, so that it is polled and muting does not touch it.
	p.Set(tc.Status(500).When(func(r tc.Request) bool { return r.Watch() && strings.HasSuffix(r.Path, "deployments") }))
	r := f.wait(wait.Options{}, first, second)
	r.Await(want{Name: "first", State: health.Available})
	watching(t, p, 1)

	p.MuteStreams()
	f.Delete(t, f.ns, first)
	f.apply(second)
	r.Await(want{Name: "second", State: health.Available})
	r.Await(want{Name: "first", State: health.Missing})
	f.apply(first)
	r.Ends(wait.ExitOK)
}

func TestSuccessIsNotDeclaredFromAWatchThatLags(t *testing.T) {
	f := newFixture(t)
	p, release, brief := f.proxied(), make(chan struct{}), tc.ConfigMap("brief")
	p.Set(tc.Lag(release))
	r := f.wait(wait.Options{}, brief)
	r.Await(want{State: health.Missing})
	watching(t, p, 1)
	f.apply(brief)
	// The proxy is holding the first event by the time that a round trip through it has ended.
	f.look(wait.Options{}, f.targets(brief)...).Ends(wait.ExitOK)
	f.Delete(t, f.ns, brief)
	release <- struct{}{}
	r.Await(want{State: health.Available})
	r.Await(want{State: health.Missing})
	close(release)
	f.apply(brief)
	r.Ends(wait.ExitOK)
}

func TestFinalReadWaitsForItsOwnQueue(t *testing.T) {
	f := newFixture(t)
	f.proxied().Set(tc.Latency(400 * time.Millisecond))
	var absent []string
	for i := range 12 {
		absent = append(absent, tc.ConfigMap(fmt.Sprint("c", i)))
	}
	f.wait(wait.Options{Timeout: 2 * time.Second, Concurrency: 1}, absent...).Ends(wait.ExitNotYet)
}

func TestTimeoutBehindASilentServerIsUnknown(t *testing.T) {
	f := newFixture(t)
	p := f.proxied()
	r := f.wait(wait.Options{Timeout: 5 * time.Second}, tc.ConfigMap("absent"))
	r.Await(want{State: health.Missing})
	p.Set(tc.Hang())
	p.MuteStreams()
	r.Ends(wait.ExitUnknown, want{State: health.Unknown})
}

func TestUnreachableServerIsNeverAbsence(t *testing.T) {
	for name, opts := range map[string]wait.Options{"wait": briefly, "deleted": {Timeout: time.Second, Deleted: true}, "once": {Once: true}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.proxied().Refuse()
			for _, target := range []wait.Target{f.targets(tc.ConfigMap("a"))[0], wait.Selection(f.types("deploy"), f.ns, nil)} {
				r := f.until(opts, target)
				r.Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Unreachable"})
				r.Never(health.Missing, health.Available)
			}
		})
	}
}

func TestAPIServerRestartAndLoss(t *testing.T) {
	t.Parallel()
	f := fixtureOn(t, tc.Start(t, tc.Options{NoControllers: true, NoNode: true}))
	d := tc.NewCRD("Cache")
	f.Install(t, d)
	early, cache, late := tc.ConfigMap("early"), d.Object("sessions"), tc.ConfigMap("late")
	f.apply(early, cache)

	r := f.wait(wait.Options{}, early, cache, late)
	r.Await(want{Name: "late", State: health.Missing})
	f.StopAPIServer(t)
	r.Await(want{Name: "early", State: health.Unknown})
	// A starting server's aggregated discovery lacks the custom kinds.
	byType := f.until(wait.Options{}, wait.Named(f.types("caches")[0], f.ns, "sessions"))
	byType.Await(want{State: health.Unknown})
	f.StartAPIServer(t)
	byType.Ends(wait.ExitOK)
	f.apply(late)
	r.Ends(wait.ExitOK)
	for _, item := range r.Events() {
		if item.State == health.Missing && item.Name != "late" {
			t.Errorf("%s was called missing: %s", item, item.Message)
		}
	}

	r = f.wait(wait.Options{Timeout: 5 * time.Second}, early, tc.ConfigMap("never"))
	r.Await(want{Name: "never", State: health.Missing})
	f.StopAPIServer(t)
	r.Ends(wait.ExitUnknown, want{Name: "early", State: health.Unknown}, want{Name: "never", State: health.Unknown})
}

func TestContextDeadlineIsNeverSuccess(t *testing.T) {
	f := newFixture(t)
	f.proxied().Set(tc.Hang())
	report, err := events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		defer cancel()
		return wait.Until(ctx, f.cfg, f.targets(tc.ConfigMap("a")), opts)
	}).Result()
	if err == nil || report.ExitCode != wait.ExitUnknown {
		t.Errorf("got exit code %d and error %v", report.ExitCode, err)
	}
}

func TestGetIsEnoughToWait(t *testing.T) {
	f := newFixture(t)
	f.cfg = f.User(t, f.ns, tc.Rule("get", "deployments.apps"))
	web := tc.Deployment("web", "never-ready")
	r := f.wait(wait.Options{}, web)
	r.Await(want{State: health.Missing})
	f.apply(web)
	r.Await(want{State: health.NotYet, Says: "ReplicaSets cannot be read"})
	f.apply(tc.Deployment("web", "ready"))
	r.Ends(wait.ExitOK)
}

func TestRightsToNamedObjectsAreEnoughForMany(t *testing.T) {
	f := newFixture(t)
	var names, documents []string
	for i := range 20 {
		names = append(names, fmt.Sprint("c", i))
		documents = append(documents, tc.ConfigMap(names[i]))
	}
	f.apply(documents...)
	f.cfg = f.User(t, f.ns, tc.Rule("list watch", "configmaps", names...))
	f.wait(wait.Options{}, documents...).Ends(wait.ExitOK)
}

func TestPermanentErrorEndsTheWaitBeforeTheTimeout(t *testing.T) {
	t.Run("forbidden", func(t *testing.T) {
		f := newFixture(t)
		f.cfg = f.User(t, f.ns)
		f.wait(wait.Options{}, tc.ConfigMap("a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden", Says: `cannot get resource "configmaps"`})
	})
	t.Run("bad token", func(t *testing.T) {
		f := newFixture(t)
		f.cfg.BearerToken = "expired"
		f.until(wait.Options{}, wait.Named(f.types("cm")[0], f.ns, "a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Unauthorized"})
	})
	t.Run("untrusted", func(t *testing.T) {
		f := newFixture(t)
		f.cfg.CAData = nil
		f.wait(wait.Options{}, tc.ConfigMap("a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "UntrustedServer"})
	})
}

func TestCredentialPluginThatHangsDoesNotOutlastTheTimeout(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the plugin is a shell script")
	}
	f := newFixture(t)
	dir := t.TempDir()
	plugin := func(script string) {
		f.cfg.ExecProvider = &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "sh", Args: []string{"-c", script},
		}
	}
	token := f.cfg.BearerToken
	f.cfg.BearerToken = ""
	plugin(fmt.Sprintf("exec 2>&-; while [ -d %q ]; do sleep 0.1; done", dir))
	f.until(wait.Options{Timeout: time.Second}, wait.Named(f.types("cm")[0], f.ns, "a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Says: "exec plugin has not finished"})

	// A slow login is not the server's silence.
	plugin(`sleep 3; echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "` + token + `"}}'`)
	f.cfg.Timeout = 2 * time.Second
	r := f.wait(wait.Options{Deleted: true}, tc.ConfigMap("a"))
	r.Ends(wait.ExitOK)
	r.Never(health.Unknown)
}

func TestBriefForbiddenIsSurvived(t *testing.T) {
	f := newFixture(t)
	f.apply(tc.ConfigMap("a"))
	f.proxied().Set(tc.Status(http.StatusForbidden).Times(3))
	f.wait(wait.Options{}, tc.ConfigMap("a")).Ends(wait.ExitOK)
}
