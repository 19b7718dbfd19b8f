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
	f := newFixture(t)
	a, b := tc.ConfigMap("a"), tc.ConfigMap("b")
	f.apply(a)
	r := f.wait(wait.Options{}, a, b)
	r.Await(want{Name: "a", State: health.Available})
	f.Delete(t, f.ns, a)
	f.apply(b)
	r.Await(want{Name: "a", State: health.Missing})
	f.apply(a)
	r.Ends(wait.ExitOK)
}

func TestObjectMadeAgainIsANewObject(t *testing.T) {
	f := newFixture(t)
	done, gate := tc.Job("task", "complete"), tc.ConfigMap("gate")
	f.apply(done)
	r := f.wait(wait.Options{}, done, gate)
	r.Await(want{Name: "task", State: health.Available})
	f.Delete(t, f.ns, done)
	f.apply(tc.Job("task", "fail", "backoffLimit: 0"), gate)
	r.Ends(wait.ExitFailed, want{Name: "task", State: health.Failed})
}

func TestWatchesAreNarrowAndSecretsStayOnTheServer(t *testing.T) {
	f := newFixture(t)
	web, secret := tc.Deployment("web", "never-ready"), `{apiVersion: v1, kind: Secret, metadata: {name: db}}`
	f.apply(web, secret)
	p := f.proxied()
	f.wait(wait.Options{}, web, secret).Await(want{State: health.NotYet, Says: "running, but not ready"})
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

func TestIdleWaitOnlyListsAtTheStartAndTheEnd(t *testing.T) {
	f := newFixture(t)
	p := f.proxied()
	f.wait(wait.Options{Timeout: 5 * time.Second}, tc.ConfigMap("absent")).Ends(wait.ExitNotYet, want{State: health.Missing, Reason: wait.NotFound})
	if lists := p.Requests(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "configmaps") && !r.Watch() }); len(lists) != 2 {
		t.Errorf("%d lists, want 2", len(lists))
	}
}

func TestManyObjectsOfAKindShareOneWatch(t *testing.T) {
	f := newFixture(t)
	var documents []string
	for i := range watchcache.ShareAbove + 1 {
		documents = append(documents, tc.ConfigMap(fmt.Sprint("c", i)))
	}
	p := f.proxied()
	r := f.wait(wait.Options{}, documents...)
	watching(t, p, 1)
	f.apply(documents...)
	r.Ends(wait.ExitOK)
	if narrow := p.Requests(func(r tc.Request) bool { return r.Query.Has("fieldSelector") }); len(narrow) > 0 {
		t.Errorf("%d requests are for single objects", len(narrow))
	}
}

func TestTypeThatNamesItsGroupIsAwaited(t *testing.T) {
	f := newFixture(t)
	d := tc.NewCRD("Cache")
	target := wait.Named(f.types("caches." + d.Group)[0], f.ns, "sessions")
	if _, err := f.look(wait.Options{}, target).Result(); err == nil {
		t.Error("Look at an unknown type is no error")
	}
	if _, err := f.until(wait.Options{}, wait.Named(f.types("deploymnt")[0], f.ns, "web")).Result(); err == nil {
		t.Error("a type with no group is awaited")
	}

	r := f.until(wait.Options{}, target)
	r.Await(want{State: health.Missing, Reason: "KindNotServed"})
	f.Install(t, d)
	r.Await(want{State: health.Missing, Reason: wait.NotFound})
	f.apply(d.Object("sessions"))
	r.Ends(wait.ExitOK, want{State: health.Available, Says: "Cache " + f.ns + "/sessions"})
}

func TestAnyServedVersionWillDo(t *testing.T) {
	f := newFixture(t)
	f.applyAndWait(tc.Deployment("web", "ready"))
	f.wait(wait.Options{}, strings.Replace(tc.Deployment("web", ""), "apps/v1", "apps/v1beta1", 1)).Ends(wait.ExitOK)
}

func TestWaitForDeletion(t *testing.T) {
	deleted := wait.Options{Deleted: true}
	t.Run("held by a finalizer", func(t *testing.T) {
		f := newFixture(t)
		held := `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: [example.com/hold]}}`
		f.apply(held)
		r := f.wait(deleted, held)
		r.Await(want{State: health.NotYet, Reason: wait.StillExists})
		f.Delete(t, f.ns, held)
		r.Await(want{State: health.Terminating, Says: "example.com/hold"})
		f.Patch(t, f.ns, held, "metadata: {finalizers: null}")
		r.Ends(wait.ExitOK, want{State: health.Missing})
	})
	t.Run("a selection of failed objects", func(t *testing.T) {
		f := newFixture(t)
		a, b := tc.Pod("a", "Invalid"), tc.Pod("b", "Invalid")
		f.apply(a, b)
		r := f.until(deleted, wait.Selection(f.types("pods"), f.ns, nil))
		r.Await(want{Name: "b", State: health.NotYet})
		f.Delete(t, f.ns, a)
		f.Delete(t, f.ns, b)
		r.Ends(wait.ExitOK, want{State: health.Missing, Reason: wait.NoMatch})
	})
	t.Run("replaced", func(t *testing.T) {
		f := newFixture(t)
		f.applyAndWait(tc.StatefulSet("db", "ready"))
		r := f.wait(deleted, tc.Pod("db-0", ""))
		r.Await(want{State: health.NotYet})
		f.Delete(t, f.ns, tc.Pod("db-0", ""))
		r.Ends(wait.ExitOK)
	})
}

func TestKindThatGoesInMidWaitTurnsMissing(t *testing.T) {
	f := newFixture(t)
	d := tc.NewCRD("Cache")
	d.Status = true
	f.Install(t, d)
	f.apply(d.Object("sessions"))
	r := f.wait(wait.Options{}, d.Object("sessions"))
	r.Await(want{State: health.NotYet})
	f.Delete(t, "", d.String())
	r.Await(want{State: health.Missing, Reason: "KindNotServed"})

	d.Status = false
	f.Install(t, d)
	f.apply(d.Object("sessions"))
	r.Ends(wait.ExitOK)
}

func TestSkippedObjectsHoldNothingUp(t *testing.T) {
	f := newFixture(t)
	web, config, absent := tc.Deployment("web", "never-ready"), tc.ConfigMap("web"), tc.NewCRD("Cache").Object("sessions")
	f.apply(web, config)
	opts := wait.Options{Strict: true}
	for _, text := range []string{"deploy/web", "caches", "secret"} {
		p, err := wait.ParsePattern(text)
		tc.Must(t, err)
		opts.Skip = append(opts.Skip, p)
	}
	report := f.wait(opts, web, config, absent).Ends(wait.ExitOK, want{Name: "web", State: health.Available}, want{Name: "web", State: health.Untrackable, Reason: wait.Skipped})
	if diff := cmp.Diff([]string{"--skip secret matches no object"}, report.Warnings); diff != "" || report.State != health.Available {
		t.Errorf("state %s, warnings: %s", report.State, diff)
	}
}

func TestSkippedKindDoesNotFillAnEmptySelection(t *testing.T) {
	f := newFixture(t)
	for _, skipped := range f.types("deploy", "sts") {
		opts := wait.Options{Once: true, Skip: []wait.Pattern{{Type: skipped}}}
		f.until(opts, wait.Selection(f.types("deploy", "sts"), f.ns, nil)).Ends(wait.ExitNotYet, want{State: health.Missing, Reason: wait.NoMatch})
	}
}

func TestLookGoesByThePodsOwnTimestamps(t *testing.T) {
	f := newFixture(t)
	web := tc.Deployment("web", "unpullable")
	f.apply(web)
	f.wait(shortGrace, web).Ends(wait.ExitFailed)
	f.look(shortGrace, f.targets(web)...).Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.ImagePullBackOff})
	f.look(wait.Options{Grace: time.Hour}, f.targets(web)...).Ends(wait.ExitNotYet)
	f.wait(wait.Options{Once: true, Grace: time.Second}, web).Ends(wait.ExitNotYet)
}

func TestOverviewFoldsOwnedObjects(t *testing.T) {
	f := newFixture(t)
	overview := func(selector labels.Selector) (kinds []string) {
		r := events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
			return wait.Overview(ctx, f.cfg, f.ns, selector, opts)
		})
		for _, item := range r.Ends(wait.ExitOK).Items {
			kinds = append(kinds, item.Kind+"/"+item.Name)
		}
		return kinds
	}
	if got := overview(nil); got != nil {
		t.Errorf("an empty namespace holds %v", got)
	}
	f.applyAndWait(tc.Deployment("web", "ready"), tc.Job("task", "complete"), tc.Pod("bare", "ready"), tc.Claim("data"), tc.ConfigMap("config"))
	if diff := cmp.Diff([]string{"Deployment/web", "Job/task", "Pod/bare", "PersistentVolumeClaim/data"}, overview(nil)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"Deployment/web"}, overview(labels.SelectorFromSet(labels.Set{"app": "web"}))); diff != "" {
		t.Error(diff)
	}
}

func TestNothingOlderThanTheWriteCounts(t *testing.T) {
	f := newFixture(t)
	f.applyAndWait(tc.Deployment("web", "ready"))
	p := f.proxied()
	steps := make(chan wait.Step)
	r := events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Follow(ctx, f.cfg, steps, func() {}, opts)
	})
	defer close(steps)
	sendStep := func(action wait.Action) {
		obj, err := f.Get(t, f.ns, tc.Deployment("web", ""))
		tc.Must(t, err)
		steps <- wait.Step{Item: wait.Item{APIVersion: "apps/v1", Kind: "Deployment", Namespace: f.ns, Name: "web", Action: action}, Written: obj}
	}
	sendStep(wait.Unchanged)
	r.Await(want{State: health.Available})
	watching(t, p, 1)

	p.MuteStreams() // The cache keeps the old, available Deployment.
	f.apply(tc.Deployment("web", "never-ready"))
	sendStep(wait.Configured)
	r.Await(want{State: health.NotYet, Action: wait.Configured})
}
