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
	s := sceneOn(t, shared(t))
	web := tc.Deployment("web", "crash")
	s.put(web)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	s.wait(shortGrace, web, tc.NewCRD("Cache").Object("absent")).Ends(wait.ExitFailed)
	r := s.wait(wait.Options{}, web)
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
			s := newScene(t)
			web := tc.Deployment("web", "never-ready")
			s.put(web)
			p := s.proxied()
			s.cfg.Timeout = 3 * time.Second
			r := s.wait(wait.Options{}, web)
			r.Await(want{State: health.NotYet})
			watching(t, p, 1)
			if p.Set(fault); fault == nil {
				p.Refuse()
			}
			p.CutStreams()
			r.Await(want{State: health.Unknown})
			s.put(tc.Deployment("web", "ready"))
			p.Heal()
			r.Ends(wait.ExitOK)
			r.Never(health.Missing, health.Failed)
		})
	}
}

func TestWaitGoesOnWhenWatchesDoNotWork(t *testing.T) {
	for name, fault := range map[string]tc.Fault{"410 in the stream": tc.Expired(), "closed at once": tc.Body(""), "500": tc.Status(500)} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.proxied().Set(fault.When(isWatch))
			r := s.wait(wait.Options{}, tc.ConfigMap("late"))
			r.Await(want{State: health.Missing})
			s.put(tc.ConfigMap("late"))
			r.Ends(wait.ExitOK)
		})
	}
}

func TestSilentConnectionIsNoticed(t *testing.T) {
	s := newScene(t)
	p := s.proxied()
	r := s.wait(wait.Options{}, tc.ConfigMap("late"))
	r.Await(want{State: health.Missing})
	watching(t, p, 1)
	p.Freeze()
	s.put(tc.ConfigMap("late"))
	r.Ends(wait.ExitOK)
}

func TestSuccessIsNotDeclaredFromAStaleCache(t *testing.T) {
	s := newScene(t)
	first, second := tc.ConfigMap("first"), tc.Deployment("second", "ready")
	s.put(first)
	p := s.proxied()
	// The Deployment's watch is refused, so that it is polled and muting does not touch it.
	p.Set(tc.Status(500).When(func(r tc.Request) bool { return r.Watch() && strings.HasSuffix(r.Path, "deployments") }))
	r := s.wait(wait.Options{}, first, second)
	r.Await(want{Name: "first", State: health.Available})
	watching(t, p, 1)

	p.MuteStreams()
	s.Delete(t, s.ns, first)
	s.put(second)
	r.Await(want{Name: "second", State: health.Available})
	r.Await(want{Name: "first", State: health.Missing})
	s.put(first)
	r.Ends(wait.ExitOK)
}

func TestSuccessIsNotDeclaredFromAWatchThatLags(t *testing.T) {
	s := newScene(t)
	p, release, brief := s.proxied(), make(chan struct{}), tc.ConfigMap("brief")
	p.Set(tc.Lag(release))
	r := s.wait(wait.Options{}, brief)
	r.Await(want{State: health.Missing})
	watching(t, p, 1)
	s.put(brief)
	// The proxy is holding the first event by the time that a round trip through it has ended.
	s.look(wait.Options{}, s.targets(brief)...).Ends(wait.ExitOK)
	s.Delete(t, s.ns, brief)
	release <- struct{}{}
	r.Await(want{State: health.Available})
	r.Await(want{State: health.Missing})
	close(release)
	s.put(brief)
	r.Ends(wait.ExitOK)
}

func TestLastLookOutwaitsItsOwnQueue(t *testing.T) {
	s := newScene(t)
	s.proxied().Set(tc.Latency(400 * time.Millisecond))
	var absent []string
	for i := range 12 {
		absent = append(absent, tc.ConfigMap(fmt.Sprint("c", i)))
	}
	s.wait(wait.Options{Timeout: 2 * time.Second, Concurrency: 1}, absent...).Ends(wait.ExitNotYet)
}

func TestTimeoutBehindASilentServerIsUnknown(t *testing.T) {
	s := newScene(t)
	p := s.proxied()
	r := s.wait(wait.Options{Timeout: 5 * time.Second}, tc.ConfigMap("absent"))
	r.Await(want{State: health.Missing})
	p.Set(tc.Hang())
	p.MuteStreams()
	r.Ends(wait.ExitUnknown, want{State: health.Unknown})
}

func TestUnreachableServerIsNeverAbsence(t *testing.T) {
	for name, opts := range map[string]wait.Options{"wait": briefly, "deleted": {Timeout: time.Second, Deleted: true}, "once": {Once: true}} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.proxied().Refuse()
			for _, target := range []wait.Target{s.targets(tc.ConfigMap("a"))[0], wait.Selection(s.types("deploy"), s.ns, nil)} {
				r := s.until(opts, target)
				r.Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Unreachable"})
				r.Never(health.Missing, health.Available)
			}
		})
	}
}

func TestAPIServerRestartAndLoss(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{NoControllers: true, NoNode: true}))
	d := tc.NewCRD("Cache")
	s.Install(t, d)
	early, cache, late := tc.ConfigMap("early"), d.Object("sessions"), tc.ConfigMap("late")
	s.put(early, cache)

	r := s.wait(wait.Options{}, early, cache, late)
	r.Await(want{Name: "late", State: health.Missing})
	s.StopAPIServer(t)
	r.Await(want{Name: "early", State: health.Unknown})
	// A starting server's aggregated discovery lacks the custom kinds.
	byType := s.until(wait.Options{}, wait.Named(s.types("caches")[0], s.ns, "sessions"))
	byType.Await(want{State: health.Unknown})
	s.StartAPIServer(t)
	byType.Ends(wait.ExitOK)
	s.put(late)
	r.Ends(wait.ExitOK)
	for _, item := range r.Events() {
		if item.State == health.Missing && item.Name != "late" {
			t.Errorf("%s was called missing: %s", item, item.Message)
		}
	}

	r = s.wait(wait.Options{Timeout: 5 * time.Second}, early, tc.ConfigMap("never"))
	r.Await(want{Name: "never", State: health.Missing})
	s.StopAPIServer(t)
	r.Ends(wait.ExitUnknown, want{Name: "early", State: health.Unknown}, want{Name: "never", State: health.Unknown})
}

func TestContextDeadlineIsNeverSuccess(t *testing.T) {
	s := newScene(t)
	s.proxied().Set(tc.Hang())
	report, err := events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		defer cancel()
		return wait.Until(ctx, s.cfg, s.targets(tc.ConfigMap("a")), opts)
	}).Result()
	if err == nil || report.ExitCode != wait.ExitUnknown {
		t.Errorf("got exit code %d and error %v", report.ExitCode, err)
	}
}

func TestGetIsEnoughToWait(t *testing.T) {
	s := newScene(t)
	s.cfg = s.User(t, s.ns, tc.Rule("get", "deployments.apps"))
	web := tc.Deployment("web", "never-ready")
	r := s.wait(wait.Options{}, web)
	r.Await(want{State: health.Missing})
	s.put(web)
	r.Await(want{State: health.NotYet, Says: "ReplicaSets cannot be read"})
	s.put(tc.Deployment("web", "ready"))
	r.Ends(wait.ExitOK)
}

func TestRightsToNamedObjectsAreEnoughForMany(t *testing.T) {
	s := newScene(t)
	var names, documents []string
	for i := range 20 {
		names = append(names, fmt.Sprint("c", i))
		documents = append(documents, tc.ConfigMap(names[i]))
	}
	s.put(documents...)
	s.cfg = s.User(t, s.ns, tc.Rule("list watch", "configmaps", names...))
	s.wait(wait.Options{}, documents...).Ends(wait.ExitOK)
}

func TestRefusalEndsTheWaitWithoutSittingOutTheTimeout(t *testing.T) {
	t.Run("forbidden", func(t *testing.T) {
		s := newScene(t)
		s.cfg = s.User(t, s.ns)
		s.wait(wait.Options{}, tc.ConfigMap("a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden", Says: `cannot get resource "configmaps"`})
	})
	t.Run("bad token", func(t *testing.T) {
		s := newScene(t)
		s.cfg.BearerToken = "expired"
		s.until(wait.Options{}, wait.Named(s.types("cm")[0], s.ns, "a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Unauthorized"})
	})
	t.Run("untrusted", func(t *testing.T) {
		s := newScene(t)
		s.cfg.CAData = nil
		s.wait(wait.Options{}, tc.ConfigMap("a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "UntrustedServer"})
	})
}

func TestCredentialPluginThatHangsDoesNotOutlastTheTimeout(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the plugin is a shell script")
	}
	s := newScene(t)
	dir := t.TempDir()
	plugin := func(script string) {
		s.cfg.ExecProvider = &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "sh", Args: []string{"-c", script},
		}
	}
	token := s.cfg.BearerToken
	s.cfg.BearerToken = ""
	plugin(fmt.Sprintf("exec 2>&-; while [ -d %q ]; do sleep 0.1; done", dir))
	s.until(wait.Options{Timeout: time.Second}, wait.Named(s.types("cm")[0], s.ns, "a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Says: "exec plugin has not finished"})

	// A slow login is not the server's silence.
	plugin(`sleep 3; echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "` + token + `"}}'`)
	s.cfg.Timeout = 2 * time.Second
	r := s.wait(wait.Options{Deleted: true}, tc.ConfigMap("a"))
	r.Ends(wait.ExitOK)
	r.Never(health.Unknown)
}

func TestBriefRefusalIsSurvived(t *testing.T) {
	s := newScene(t)
	s.put(tc.ConfigMap("a"))
	s.proxied().Set(tc.Status(http.StatusForbidden).Times(3))
	s.wait(wait.Options{}, tc.ConfigMap("a")).Ends(wait.ExitOK)
}
