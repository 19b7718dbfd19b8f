package prune_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/prune"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
	"github.com/upyet/upyet/internal/object"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var shared = tc.Shared(tc.Options{NoControllers: true, NoNode: true})

// A memoryStore is an inventory.Store that is not on the cluster.
type memoryStore struct {
	name  string
	saved inventory.Inventory
	err   error
}

func (s *memoryStore) Owner() string { return s.name }

func (s *memoryStore) Load(context.Context) (inventory.Inventory, error) {
	return maps.Clone(s.saved), s.err
}

func (s *memoryStore) Save(_ context.Context, inv inventory.Inventory) error {
	s.saved = maps.Clone(inv)
	return s.err
}

// A scenario is a namespace and one inventory. It is a prune.Owner whose mark is the label "ours".
type scenario struct {
	*tc.Cluster
	t               *testing.T
	ns              string
	proxy           *tc.Proxy
	pruner          prune.Pruner
	store, neighbor *memoryStore
}

func newScenario(t *testing.T) *scenario {
	t.Parallel()
	c := shared(t)
	s := &scenario{
		Cluster: c, t: t, ns: c.Namespace(t), proxy: c.Proxy(t),
		store: &memoryStore{name: "this owner", saved: inventory.Inventory{}}, neighbor: &memoryStore{name: "a neighbor", saved: inventory.Inventory{}},
	}
	conn, err := kube.Connect(s.proxy.Config())
	tc.Must(t, err)
	t.Cleanup(conn.Close)
	client, err := apis.NewClient(conn.Config(), apis.Options{})
	tc.Must(t, err)
	tracker := discovery.Start(t.Context(), client)
	t.Cleanup(tracker.Stop)
	s.pruner = prune.Pruner{Conn: conn, Tracker: tracker.Tracker, Store: s.store, Owner: s, Concurrency: 4, OnChange: func(inventory.Entry, prune.Action) {}}
	return s
}

func (s *scenario) Claims(_ inventory.Entry, live *unstructured.Unstructured) prune.Claims {
	return prune.Claims{Ours: live.GetLabels()["ours"] != "", Others: live.GetLabels()["theirs"] != ""}
}

func (s *scenario) Orphan(ctx context.Context, col kube.Collection, live *unstructured.Unstructured) error {
	labels := live.GetLabels()
	delete(labels, "ours")
	_, err := s.pruner.Conn.JSONPatch(ctx, col, live.GetName(), jsonpatch.Set(jsonpatch.AtVersion(live.GetResourceVersion()), "/metadata/labels", labels).Bytes())
	return err
}

func (s *scenario) Neighbors(context.Context, object.Ref) ([]inventory.Store, error) {
	return []inventory.Store{s.neighbor}, nil
}

// create applies the objects with the mark, and records them in the store.
func (s *scenario) create(store *memoryStore, namespace string, documents ...string) {
	for _, document := range documents {
		s.Apply(s.t, namespace, document)
		s.Patch(s.t, namespace, document, "metadata: {labels: {ours: x}}")
		live, err := s.Get(s.t, namespace, document)
		tc.Must(s.t, err)
		resource := kube.GuessResource(live.GroupVersionKind())
		store.saved.Put(inventory.Entry{Ref: object.RefTo(live), Version: resource.Version, Resource: resource.Resource, UID: live.GetUID()})
	}
}

// pruneAll prunes the whole inventory, and expects just these to remain, each as the start of "NAME: WHY".
func (s *scenario) pruneAll(want ...string) {
	s.t.Helper()
	inv := maps.Clone(s.store.saved)
	remaining, err := s.pruner.Prune(s.t.Context(), inv, prune.Select(inv, prune.Desired{}))
	tc.Must(s.t, err)
	var got []string
	for _, r := range remaining {
		got = append(got, r.Ref.Name+": "+r.Why)
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) || len(s.store.saved) != len(want) {
		s.t.Fatalf("%q remain, and %d entries; want %q", got, len(s.store.saved), want)
	}
}

func isDelete(r tc.Request) bool { return r.Method == http.MethodDelete }

// expectDeletes checks the names that deletes were sent for, in order.
func (s *scenario) expectDeletes(want ...string) {
	s.t.Helper()
	var got []string
	for _, r := range s.proxy.Requests(isDelete) {
		got = append(got, path.Base(r.Path))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("it sent deletes for %q, want %q", got, want)
	}
}

func TestOnlyWhatIsOursAloneIsDeleted(t *testing.T) {
	s := newScenario(t)
	gone, replaced, sharedObject := tc.ConfigMap("gone"), tc.ConfigMap("replaced"), tc.ConfigMap("shared")
	s.create(s.store, s.ns, tc.ConfigMap("ours"), gone, replaced, sharedObject)
	s.Delete(t, s.ns, gone)
	s.Delete(t, s.ns, replaced)
	s.Apply(t, s.ns, replaced)
	s.Patch(t, s.ns, sharedObject, "metadata: {labels: {theirs: x}}")
	var changes sync.Map
	s.pruner.OnChange = func(e inventory.Entry, action prune.Action) { changes.Store(e.Ref.Name, action) }

	s.pruneAll()
	s.expectDeletes("ours")
	live, err := s.Get(t, s.ns, sharedObject)
	tc.Must(t, err)
	if claims := s.Claims(inventory.Entry{}, live); claims.Ours || !claims.Others {
		t.Errorf("the shared object has %v", live.GetLabels())
	}
	for name, want := range map[string]prune.Action{"ours": prune.Deleted, "shared": prune.Orphaned} {
		if got, _ := changes.Load(name); got != want {
			t.Errorf("%s: got the action %v, want %v", name, got, want)
		}
	}
}

func TestAnObjectThatIsAdoptedBeforeTheDeleteStays(t *testing.T) {
	s := newScenario(t)
	a := tc.ConfigMap("a")
	s.create(s.store, s.ns, a)
	s.proxy.Set(tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		s.Patch(t, s.ns, a, "metadata: {labels: {theirs: x}}")
		server.ServeHTTP(w, r)
	}).When(isDelete))
	s.pruneAll()
	_, err := s.Get(t, s.ns, a)
	tc.Must(t, err)
}

func TestAFinalizerBlocksLaterBatches(t *testing.T) {
	s := newScenario(t)
	d := tc.NewCRD("Cache")
	s.Install(t, d)
	s.create(s.store, s.ns, tc.ConfigMap("settings"), tc.Deployment("operator", "ready"), d.Object("sessions"))
	s.Patch(t, s.ns, d.Object("sessions"), "metadata: {finalizers: [example.com/hold]}")
	s.pruneAll("sessions: ", "operator: ", "settings: ")
	s.expectDeletes("sessions")

	s.Patch(t, s.ns, d.Object("sessions"), "metadata: {finalizers: null}")
	s.pruneAll()
	s.expectDeletes("sessions", "operator", "settings")
}

func TestANamespaceOrCRDInUseStays(t *testing.T) {
	s := newScenario(t)
	d := tc.NewCRD("Cache")
	s.Install(t, d)
	s.create(s.store, "", d.String(), tc.Namespace(s.ns))
	s.create(s.neighbor, s.ns, d.Object("a"))
	crd := "caches." + d.Group
	inUse := fmt.Sprintf(": deleting it would delete Cache %s/a, which a neighbor has", s.ns)
	s.pruneAll(s.ns+inUse, crd+inUse)

	s.neighbor.saved, s.neighbor.err = nil, errors.New("no route")
	s.pruneAll(s.ns+": cannot reach", crd+": cannot reach")

	// The owner's own objects count too.
	s.neighbor.err = nil
	s.create(s.store, s.ns, d.Object("a"))
	inv := maps.Clone(s.store.saved)
	parents := slices.DeleteFunc(inv.Sorted(), func(e inventory.Entry) bool { return !inventory.IsParent(e.Ref) })
	remaining, err := s.pruner.Prune(t.Context(), inv, prune.Selection{Candidates: parents})
	if err != nil || len(remaining) != 2 || !strings.HasSuffix(remaining[0].Why, "which this owner has") {
		t.Errorf("got %+v and %v", remaining, err)
	}
	s.expectDeletes()
}

func TestAFailedRequestIsNotAbsence(t *testing.T) {
	configMaps := func(r tc.Request) bool { return strings.Contains(r.Path, "/configmaps") }
	for name, fault := range map[string]tc.Fault{
		"discovery fails":      tc.Status(http.StatusInternalServerError),
		"a 404 from a proxy":   tc.Status(http.StatusNotFound).When(configMaps),
		"the get is forbidden": tc.Status(http.StatusForbidden).When(configMaps),
		"the delete fails":     tc.Status(http.StatusInternalServerError).When(isDelete),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.create(s.store, s.ns, tc.ConfigMap("a"))
			s.proxy.Set(fault)
			s.pruneAll("a: ")
		})
	}
}

func TestAKindThatHasGoneLeavesNothingToDelete(t *testing.T) {
	s := newScenario(t)
	d := tc.NewCRD("Cache")
	s.Install(t, d)
	s.create(s.store, s.ns, d.Object("a"))
	live := s.store.saved.Sorted()[0]

	// The first was about to be written under an earlier CRD with the same resource, and must not be taken for the live object.
	renamed, unserved := live, live
	renamed.Ref.Kind.Kind, renamed.UID = "OldCache", ""
	unserved.Ref.Kind.Group = tc.NewCRD("Cache").Group
	s.store.saved = inventory.Inventory{renamed.Ref: renamed, unserved.Ref: unserved}
	s.pruneAll()
	s.expectDeletes()
}
