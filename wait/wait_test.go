package wait_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/watchcache"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/wait"
)

func TestSuccessNeedsEverythingAtTheSameMoment(t *testing.T) {
	s := newScene(t)
	a, b := tc.ConfigMap("a"), tc.ConfigMap("b")
	s.put(a)
	r := s.wait(wait.Options{}, a, b)
	r.Await(want{Name: "a", State: health.Available})
	s.Delete(t, s.ns, a)
	s.put(b)
	r.Await(want{Name: "a", State: health.Missing})
	s.put(a)
	r.Ends(wait.ExitOK)
}

func TestObjectMadeAgainIsANewObject(t *testing.T) {
	s := newScene(t)
	done, gate := tc.Job("task", "complete"), tc.ConfigMap("gate")
	s.put(done)
	r := s.wait(wait.Options{}, done, gate)
	r.Await(want{Name: "task", State: health.Available})
	s.Delete(t, s.ns, done)
	s.put(tc.Job("task", "fail", "backoffLimit: 0"), gate)
	r.Ends(wait.ExitFailed, want{Name: "task", State: health.Failed})
}

func TestWatchesAreNarrowAndSecretsStayOnTheServer(t *testing.T) {
	s := newScene(t)
	web, secret := tc.Deployment("web", "never-ready"), `{apiVersion: v1, kind: Secret, metadata: {name: db}}`
	s.put(web, secret)
	p := s.proxied()
	s.wait(wait.Options{}, web, secret).Await(want{State: health.NotYet, Says: "running, but not ready"})
	watching(t, p, 4)

	seen := map[string]bool{}
	for _, r := range p.Requests(func(r tc.Request) bool { return strings.Contains(r.Path, "/namespaces/") }) {
		seen[r.Path[strings.LastIndex(r.Path, "/")+1:]] = true
		if !r.Query.Has("labelSelector") && !r.Query.Has("fieldSelector") {
			t.Errorf("%s asks for everything", r.Path)
		}
		if strings.HasSuffix(r.Path, "secrets") && !strings.Contains(r.Accept, "PartialObjectMetadata") {
			t.Errorf("%s asks for the data", r.Path)
		}
	}
	if diff := cmp.Diff(map[string]bool{"deployments": true, "replicasets": true, "pods": true, "secrets": true}, seen); diff != "" {
		t.Error(diff)
	}
}

func TestIdleWaitOnlyLooksAtTheStartAndTheEnd(t *testing.T) {
	s := newScene(t)
	p := s.proxied()
	s.wait(wait.Options{Timeout: 5 * time.Second}, tc.ConfigMap("absent")).Ends(wait.ExitNotYet, want{State: health.Missing, Reason: wait.NotFound})
	if lists := p.Requests(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "configmaps") && !r.Watch() }); len(lists) != 2 {
		t.Errorf("%d lists, want 2", len(lists))
	}
}

func TestManyObjectsOfAKindShareOneWatch(t *testing.T) {
	s := newScene(t)
	var documents []string
	for i := range watchcache.ShareAbove + 1 {
		documents = append(documents, tc.ConfigMap(fmt.Sprint("c", i)))
	}
	p := s.proxied()
	r := s.wait(wait.Options{}, documents...)
	watching(t, p, 1)
	s.put(documents...)
	r.Ends(wait.ExitOK)
	if narrow := p.Requests(func(r tc.Request) bool { return r.Query.Has("fieldSelector") }); len(narrow) > 0 {
		t.Errorf("%d requests are for single objects", len(narrow))
	}
}

func TestTypeThatNamesItsGroupIsAwaited(t *testing.T) {
	s := newScene(t)
	d := tc.NewCRD("Cache")
	target := wait.Named(s.types("caches." + d.Group)[0], s.ns, "sessions")
	if _, err := s.look(wait.Options{}, target).Result(); err == nil {
		t.Error("one look at an unknown type is no error")
	}
	if _, err := s.until(wait.Options{}, wait.Named(s.types("deploymnt")[0], s.ns, "web")).Result(); err == nil {
		t.Error("a type with no group is awaited")
	}

	r := s.until(wait.Options{}, target)
	r.Await(want{State: health.Missing, Reason: "KindNotServed"})
	s.Install(t, d)
	r.Await(want{State: health.Missing, Reason: wait.NotFound})
	s.put(d.Object("sessions"))
	r.Ends(wait.ExitOK, want{State: health.Available, Says: "Cache " + s.ns + "/sessions"})
}

func TestAnyServedVersionWillDo(t *testing.T) {
	s := newScene(t)
	s.settle(tc.Deployment("web", "ready"))
	s.wait(wait.Options{}, strings.Replace(tc.Deployment("web", ""), "apps/v1", "apps/v1beta1", 1)).Ends(wait.ExitOK)
}

func TestWaitForDeletion(t *testing.T) {
	deleted := wait.Options{Deleted: true}
	t.Run("held by a finalizer", func(t *testing.T) {
		s := newScene(t)
		held := `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: [example.com/hold]}}`
		s.put(held)
		r := s.wait(deleted, held)
		r.Await(want{State: health.NotYet, Reason: wait.StillExists})
		s.Delete(t, s.ns, held)
		r.Await(want{State: health.Terminating, Says: "example.com/hold"})
		s.Patch(t, s.ns, held, "metadata: {finalizers: null}")
		r.Ends(wait.ExitOK, want{State: health.Missing})
	})
	t.Run("a selection of failed objects", func(t *testing.T) {
		s := newScene(t)
		a, b := tc.Pod("a", "Invalid"), tc.Pod("b", "Invalid")
		s.put(a, b)
		r := s.until(deleted, wait.Selection(s.types("pods"), s.ns, nil))
		r.Await(want{Name: "b", State: health.NotYet})
		s.Delete(t, s.ns, a)
		s.Delete(t, s.ns, b)
		r.Ends(wait.ExitOK, want{State: health.Missing, Reason: wait.NoMatch})
	})
	t.Run("replaced", func(t *testing.T) {
		s := newScene(t)
		s.settle(tc.StatefulSet("db", "ready"))
		r := s.wait(deleted, tc.Pod("db-0", ""))
		r.Await(want{State: health.NotYet})
		s.Delete(t, s.ns, tc.Pod("db-0", ""))
		r.Ends(wait.ExitOK)
	})
}

func TestKindThatGoesInMidWaitTurnsMissing(t *testing.T) {
	s := newScene(t)
	d := tc.NewCRD("Cache")
	d.Status = true
	s.Install(t, d)
	s.put(d.Object("sessions"))
	r := s.wait(wait.Options{}, d.Object("sessions"))
	r.Await(want{State: health.NotYet})
	s.Delete(t, "", d.String())
	r.Await(want{State: health.Missing, Reason: "KindNotServed"})

	d.Status = false
	s.Install(t, d)
	s.put(d.Object("sessions"))
	r.Ends(wait.ExitOK)
}

func TestSkippedObjectsHoldNothingUp(t *testing.T) {
	s := newScene(t)
	web, config, absent := tc.Deployment("web", "never-ready"), tc.ConfigMap("web"), tc.NewCRD("Cache").Object("sessions")
	s.put(web, config)
	opts := wait.Options{Strict: true}
	for _, text := range []string{"deploy/web", "caches", "secret"} {
		p, err := wait.ParsePattern(text)
		tc.Must(t, err)
		opts.Skip = append(opts.Skip, p)
	}
	report := s.wait(opts, web, config, absent).Ends(wait.ExitOK, want{Name: "web", State: health.Available}, want{Name: "web", State: health.Untrackable, Reason: wait.Skipped})
	if diff := cmp.Diff([]string{"--skip secret matches no object"}, report.Warnings); diff != "" || report.State != health.Available {
		t.Errorf("state %s, warnings: %s", report.State, diff)
	}
}

func TestSkippedKindDoesNotFillAnEmptySelection(t *testing.T) {
	s := newScene(t)
	for _, skipped := range s.types("deploy", "sts") {
		opts := wait.Options{Once: true, Skip: []wait.Pattern{{Type: skipped}}}
		s.until(opts, wait.Selection(s.types("deploy", "sts"), s.ns, nil)).Ends(wait.ExitNotYet, want{State: health.Missing, Reason: wait.NoMatch})
	}
}

func TestOneLookGoesByThePodsOwnTimestamps(t *testing.T) {
	s := newScene(t)
	web := tc.Deployment("web", "unpullable")
	s.put(web)
	s.wait(shortGrace, web).Ends(wait.ExitFailed)
	s.look(shortGrace, s.targets(web)...).Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.ImagePullBackOff})
	s.look(wait.Options{Grace: time.Hour}, s.targets(web)...).Ends(wait.ExitNotYet)
	s.wait(wait.Options{Once: true, Grace: time.Second}, web).Ends(wait.ExitNotYet)
}

func TestOverviewFoldsOwnedObjects(t *testing.T) {
	s := newScene(t)
	overview := func(selector labels.Selector) (kinds []string) {
		r := events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
			return wait.Overview(ctx, s.cfg, s.ns, selector, opts)
		})
		for _, item := range r.Ends(wait.ExitOK).Items {
			kinds = append(kinds, item.Kind+"/"+item.Name)
		}
		return kinds
	}
	if got := overview(nil); got != nil {
		t.Errorf("an empty namespace holds %v", got)
	}
	s.settle(tc.Deployment("web", "ready"), tc.Job("task", "complete"), tc.Pod("bare", "ready"), tc.Claim("data"), tc.ConfigMap("config"))
	if diff := cmp.Diff([]string{"Deployment/web", "Job/task", "Pod/bare", "PersistentVolumeClaim/data"}, overview(nil)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"Deployment/web"}, overview(labels.SelectorFromSet(labels.Set{"app": "web"}))); diff != "" {
		t.Error(diff)
	}
}

func TestNothingOlderThanTheWriteCounts(t *testing.T) {
	s := newScene(t)
	s.settle(tc.Deployment("web", "ready"))
	p := s.proxied()
	steps := make(chan wait.Step)
	r := events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Follow(ctx, s.cfg, steps, func() {}, opts)
	})
	defer close(steps)
	handOver := func(action wait.Action) {
		obj, err := s.Get(t, s.ns, tc.Deployment("web", ""))
		tc.Must(t, err)
		steps <- wait.Step{Item: wait.Item{APIVersion: "apps/v1", Kind: "Deployment", Namespace: s.ns, Name: "web", Action: action}, Written: obj}
	}
	handOver(wait.Unchanged)
	r.Await(want{State: health.Available})
	watching(t, p, 1)

	p.MuteStreams() // The copy keeps the old, available Deployment.
	s.put(tc.Deployment("web", "never-ready"))
	handOver(wait.Configured)
	r.Await(want{State: health.NotYet, Action: wait.Configured})
}
