package release_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

var shared = tc.Shared(tc.Options{})

type want = events.Want

// A scenario is the release "shop" in a namespace of its own, reached through a proxy.
type scenario struct {
	*tc.Cluster
	t     *testing.T
	ns    string
	proxy *tc.Proxy
	cfg   *rest.Config
}

func newScenario(t *testing.T) *scenario {
	t.Parallel()
	c := shared(t)
	p := c.Proxy(t)
	return &scenario{Cluster: c, t: t, ns: c.Namespace(t), proxy: p, cfg: p.Config()}
}

func (s *scenario) objects(documents []string) (objects []manifest.Object) {
	for i, document := range documents {
		objects = append(objects, manifest.Object{Unstructured: tc.Parse(s.t, document), Source: manifest.Source{File: "in.yaml", Line: i + 1}})
	}
	return objects
}

// start calls run in the background. A pod that cannot start fails at once.
func (s *scenario) start(opts release.Options, run func(context.Context, *rest.Config, release.Options) (wait.Report, error)) *events.Run {
	if opts.Name == "" {
		opts.Name = "shop"
	}
	opts.Apply.Namespace, opts.Apply.Wait.Grace = s.ns, -1
	cfg := s.cfg
	return events.Start(s.t, opts.Apply.Wait, func(ctx context.Context, w wait.Options) (wait.Report, error) {
		opts.Apply.Wait = w
		return run(ctx, cfg, opts)
	})
}

func (s *scenario) apply(opts release.Options, documents ...string) *events.Run {
	objects := s.objects(documents)
	return s.start(opts, func(ctx context.Context, cfg *rest.Config, opts release.Options) (wait.Report, error) {
		return release.Apply(ctx, cfg, objects, opts)
	})
}

// deploy applies the documents, which must become available.
func (s *scenario) deploy(documents ...string) wait.Report {
	s.t.Helper()
	return s.apply(release.Options{}, documents...).Ends(wait.ExitOK)
}

func (s *scenario) rollback(to int) *events.Run {
	return s.start(release.Options{}, func(ctx context.Context, cfg *rest.Config, opts release.Options) (wait.Report, error) {
		return release.Rollback(ctx, cfg, release.Target{To: to}, opts)
	})
}

func (s *scenario) delete(opts release.Options) *events.Run { return s.start(opts, release.Delete) }

// hasHistory takes the revisions as in "1 available, 2 failed".
func (s *scenario) hasHistory(want string) []release.Revision {
	s.t.Helper()
	revisions, err := release.History(s.t.Context(), s.Config(), s.ns, "shop")
	tc.Must(s.t, err)
	var got []string
	for _, r := range revisions {
		got = append(got, fmt.Sprint(r.Number, " ", r.Outcome))
	}
	if strings.Join(got, ", ") != want {
		s.t.Errorf("the history is %q, want %s", got, want)
	}
	return revisions
}

func (s *scenario) live(document string) *unstructured.Unstructured {
	s.t.Helper()
	obj, err := s.Get(s.t, s.ns, document)
	tc.Must(s.t, err)
	return obj
}

func (s *scenario) exists(documents ...string) {
	s.t.Helper()
	for _, document := range documents {
		if s.live(document).GetDeletionTimestamp() != nil {
			s.t.Errorf("it is being deleted: %s", document)
		}
	}
}

func (s *scenario) absent(documents ...string) {
	s.t.Helper()
	for _, document := range documents {
		if _, err := s.Get(s.t, s.ns, document); !apierrors.IsNotFound(err) {
			s.t.Errorf("got %v, want no %s", err, document)
		}
	}
}

func (s *scenario) isLabeled(document string) bool {
	return s.live(document).GetLabels()[object.ApplySetLabel] != ""
}

func (s *scenario) hasData(document, want string) {
	s.t.Helper()
	if got := fmt.Sprint(s.live(document).Object["data"]); got != "map["+want+"]" {
		s.t.Errorf("the data is %s, want %s", got, want)
	}
}

// update merges a patch as the given field manager.
func (s *scenario) update(manager, document, patch string, subresource ...string) {
	s.t.Helper()
	obj := tc.Parse(s.t, document)
	data, err := yaml.YAMLToJSON([]byte(patch))
	tc.Must(s.t, err)
	patchType := types.MergePatchType
	if strings.Contains(patch, "containers") {
		patchType = types.StrategicMergePatchType
	}
	namespace := s.ns
	if obj.GetKind() == "ValidatingWebhookConfiguration" {
		namespace = ""
	}
	_, err = s.Resource(obj.GroupVersionKind(), namespace).Patch(s.t.Context(), obj.GetName(), patchType, data, metav1.PatchOptions{FieldManager: manager}, subresource...)
	tc.Must(s.t, err)
}

// create makes an object as the given field manager.
func (s *scenario) create(manager, document string) {
	s.t.Helper()
	obj := tc.Parse(s.t, document)
	_, err := s.Resource(obj.GroupVersionKind(), s.ns).Create(s.t.Context(), obj, metav1.CreateOptions{FieldManager: manager})
	tc.Must(s.t, err)
}

// records returns the names of the Secrets and Leases of releases.
func (s *scenario) records() (names []string) {
	s.t.Helper()
	secrets, err := s.Client.CoreV1().Secrets(s.ns).List(s.t.Context(), metav1.ListOptions{LabelSelector: "upyet.dev/release"})
	tc.Must(s.t, err)
	for _, secret := range secrets.Items {
		names = append(names, secret.Name)
	}
	leases, err := s.Client.CoordinationV1().Leases(s.ns).List(s.t.Context(), metav1.ListOptions{})
	tc.Must(s.t, err)
	for _, lease := range leases.Items {
		names = append(names, "lease/"+lease.Name)
	}
	return names
}

func isLease(r tc.Request) bool { return strings.Contains(r.Path, "/leases") }

// isWrite matches a write of an object or of the record.
func isWrite(r tc.Request) bool {
	return r.Method != http.MethodGet && !r.Query.Has("dryRun") && !isLease(r) && !strings.HasSuffix(r.Path, "reviews")
}

func (s *scenario) writesNothing(do func()) {
	s.t.Helper()
	before := len(s.proxy.Requests(isWrite))
	do()
	if writes := s.proxy.Requests(isWrite)[before:]; len(writes) > 0 {
		s.t.Errorf("it wrote %v", writes)
	}
}

// hideAfterWrite forbids reading a resource from the next write of it on.
func (s *scenario) hideAfterWrite(resource string) {
	var written atomic.Bool
	s.proxy.Set(tc.Status(http.StatusForbidden).When(func(r tc.Request) bool {
		if !strings.Contains(r.Path, resource) {
			return false
		}
		written.CompareAndSwap(false, isWrite(r))
		return r.Method == http.MethodGet && written.Load()
	}))
}

// crashing is an image that fails a deploy at once.
const crashing = "INVALID"

func pruned(name string) want { return want{Name: name, State: health.Missing, Action: wait.Pruned} }

func kept(name, says string) want {
	return want{Name: name, State: health.Untrackable, Action: wait.Kept, Says: says}
}
