package work_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	gocmp "github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/install"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/work"
	"github.com/upyet/upyet/work/internal/api"
)

// kubeFleetVariable names a directory with KubeFleet's published works.yaml and appliedworks.yaml.
const kubeFleetVariable = "UPYET_KUBEFLEET"

var bare = tc.Options{NoControllers: true, NoNode: true}

// A fleet is a hub and two members that have either upyet's CRDs or KubeFleet's. Each starts when it is first needed.
type fleet struct {
	kubeFleet          bool
	hub, first, second func(testing.TB) *tc.Cluster
}

var fleets = map[string]*fleet{"own CRDs": newFleet(false), "KubeFleet's CRDs": newFleet(true)}

func newFleet(kubeFleet bool) *fleet {
	f := &fleet{kubeFleet: kubeFleet}
	prepared := func(side install.Side, opts tc.Options) func(testing.TB) *tc.Cluster {
		shared := tc.Shared(opts)
		var once sync.Once
		return func(t testing.TB) *tc.Cluster {
			c := shared(t)
			once.Do(func() { c.ApplyStream(t, f.crd(t, side)) })
			return c
		}
	}
	f.hub, f.first, f.second = prepared(install.Hub, bare), prepared(install.Member, tc.Options{}), prepared(install.Member, tc.Options{})
	return f
}

func (f *fleet) crd(t testing.TB, side install.Side) []byte {
	if !f.kubeFleet {
		own, err := install.Manifests(side, install.Options{})
		tc.Must(t, err)
		return own
	}
	root, err := tc.Root()
	tc.Must(t, err)
	dir := cmp.Or(os.Getenv(kubeFleetVariable), filepath.Join(root, "..", "shared", "kubefleet"))
	theirs, err := os.ReadFile(filepath.Join(dir, map[install.Side]string{install.Hub: "works.yaml", install.Member: "appliedworks.yaml"}[side]))
	if os.IsNotExist(err) {
		t.Skipf("KubeFleet's CRDs are not part of this project; set %s to their directory", kubeFleetVariable)
	}
	tc.Must(t, err)
	return theirs
}

// onFleets runs a test with each set of CRDs, or with upyet's alone under -short.
func onFleets(t *testing.T, test func(*testing.T, *fleet)) { runOnFleets(t, !testing.Short(), test) }

// onBothFleets ignores -short. It is for the tests of pruning and of status, which depend most on the CRDs' schemas.
func onBothFleets(t *testing.T, test func(*testing.T, *fleet)) { runOnFleets(t, true, test) }

func runOnFleets(t *testing.T, withKubeFleet bool, test func(*testing.T, *fleet)) {
	t.Parallel()
	for name, f := range fleets {
		if f.kubeFleet && !withKubeFleet {
			continue
		}
		t.Run(name, func(t *testing.T) {
			f.crd(t, install.Hub)
			t.Parallel()
			test(t, f)
		})
	}
}

// withAgent is onFleets with an agent that is running.
func withAgent(t *testing.T, test func(*fixture)) { onFleets(t, startingAgent(test)) }

// withAgentOnBoth is onBothFleets with an agent that is running.
func withAgentOnBoth(t *testing.T, test func(*fixture)) { onBothFleets(t, startingAgent(test)) }

func startingAgent(test func(*fixture)) func(*testing.T, *fleet) {
	return func(t *testing.T, f *fleet) {
		s := f.newFixture(t)
		s.start(work.Options{})
		test(s)
	}
}

// A fixture is a member's namespace on the hub, one Work's name, and a namespace on the member.
type fixture struct {
	t                     *testing.T
	hub, member           *tc.Cluster
	toHub, toMember       *tc.Proxy
	name, hubNS, ns, work string
	kubeFleet             bool
	// hubUser and memberUser are who the agent is. Each is an admin if it is empty.
	hubUser, memberUser string
}

func (f *fleet) newFixture(t *testing.T) *fixture { return f.newFixtureOn(t, f.hub(t), f.first(t)) }

func (f *fleet) newFixtureOn(t *testing.T, hub, member *tc.Cluster) *fixture {
	s := &fixture{
		t: t, hub: hub, member: member, toHub: hub.Proxy(t), toMember: member.Proxy(t),
		name: tc.Unique(), ns: member.Namespace(t), work: tc.Unique(), kubeFleet: f.kubeFleet,
	}
	s.hubNS = "fleet-member-" + s.name
	s.hubUser = "system:serviceaccount:" + s.hubNS + ":upyet-agent"
	access, err := install.Manifests(install.Hub, install.Options{Member: s.name, NoCRD: true})
	tc.Must(t, err)
	hub.ApplyStream(t, access)
	return s
}

// secondWork is a second Work for the same agent.
func (s *fixture) secondWork() *fixture {
	other := *s
	other.work = tc.Unique()
	return &other
}

func as(user string, p *tc.Proxy) *rest.Config {
	cfg := p.Config()
	cfg.Impersonate.UserName = user
	return cfg
}

// An agentLog is an agent's log, which a failing test shows.
type agentLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func newAgentLog(t *testing.T) *agentLog {
	l := &agentLog{}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the agent's log:\n%s", l)
		}
	})
	return l
}

func (l *agentLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *agentLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// An agent runs in this process until the test ends, or until it is stopped.
type agent struct {
	*agentLog
	stop func()
}

func (s *fixture) start(opts work.Options) agent {
	log := newAgentLog(s.t)
	opts.Logger = logr.FromSlogHandler(slog.NewTextHandler(log, nil))
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := work.Run(ctx, as(s.hubUser, s.toHub), as(s.memberUser, s.toMember), s.name, opts); err != nil {
			s.t.Errorf("the agent ended with %v", err)
		}
	})
	stop := func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return agent{log, stop}
}

// putWork writes the Work, with the manifests in the fixture's namespace.
func (s *fixture) putWork(strategy string, manifests ...string) {
	s.t.Helper()
	var placed []string
	for _, m := range manifests {
		if !strings.Contains(m, "metadata: {namespace: ") {
			m = tc.In(s.ns, m)
		}
		placed = append(placed, m)
	}
	s.hub.Apply(s.t, s.hubNS, tc.Work(s.work, strategy, placed...))
}

// deploy puts the Work, and returns once all are available.
func (s *fixture) deploy(strategy string, manifests ...string) {
	s.t.Helper()
	s.putWork(strategy, manifests...)
	s.awaitConditions(allWell, slices.Repeat([]string{well}, len(manifests))...)
}

func (s *fixture) deleteWork() { s.hub.Delete(s.t, s.hubNS, tc.Work(s.work, "")) }

// deleteAndAwait deletes the Work, and returns once it has gone.
func (s *fixture) deleteAndAwait() {
	s.t.Helper()
	s.deleteWork()
	s.awaitCleanUp()
}

func (s *fixture) awaitCleanUp() {
	s.t.Helper()
	s.hub.AwaitGone(s.t, s.hubNS, tc.Work(s.work, ""))
	if _, err := s.member.Get(s.t, "", s.appliedWork()); !apierrors.IsNotFound(err) {
		s.t.Fatalf("the Work has gone before its AppliedWork: %v", err)
	}
}

func (s *fixture) appliedWork() string {
	return "{apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: AppliedWork, metadata: {name: " + s.work + "}}"
}

// Conditions are written as TYPE=STATUS/REASON.
const (
	applied     = "Applied=True/Applied "
	well        = applied + "Available=True/Available"
	notYet      = applied + "Available=False/ManifestNotAvailableYet"
	untrackable = applied + "Available=True/NotTrackable"
	undecodable = "Applied=False/DecodingErred"
	notApplied  = "Applied=False/ManifestApplyFailed"
	notTaken    = "Applied=False/FailedToTakeOver"

	allApplied     = "Applied=True/AllManifestsApplied "
	allWell        = allApplied + "Available=True/AllManifestsAvailable"
	someNotYet     = allApplied + "Available=False/SomeManifestsAreNotAvailable"
	someUnknown    = allApplied + "Available=Unknown/SomeManifestsAreNotAvailable"
	someNotApplied = "Applied=False/SomeManifestsAreNotApplied Available=False/SomeManifestsAreNotAvailable"
	notPruned      = "Pruned=False/ObjectsRemain"
)

func formatConditions(conditions []metav1.Condition) string {
	var words []string
	for _, c := range conditions {
		words = append(words, fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason))
	}
	return strings.Join(words, " ")
}

// awaitConditions returns once the Work's present generation has these conditions, in sum and for each manifest.
func (s *fixture) awaitConditions(sum string, manifests ...string) api.Status {
	s.t.Helper()
	return s.awaitStatus(func(status api.Status) error {
		got := []string{formatConditions(status.Conditions)}
		for _, m := range status.Manifests {
			got = append(got, formatConditions(m.Conditions))
		}
		if diff := gocmp.Diff(append([]string{sum}, manifests...), got); diff != "" {
			return fmt.Errorf("-want +got\n%s", diff)
		}
		return nil
	})
}

// awaitMessage returns once the status of the Work's present generation holds the text.
func (s *fixture) awaitMessage(text string) {
	s.t.Helper()
	s.awaitStatus(func(status api.Status) error {
		if !strings.Contains(fmt.Sprint(status), text) {
			return fmt.Errorf("no mention of %q", text)
		}
		return nil
	})
}

func (s *fixture) awaitStatus(check func(api.Status) error) (status api.Status) {
	s.t.Helper()
	tc.Eventually(s.t, func() error {
		obj, err := s.hub.Get(s.t, s.hubNS, tc.Work(s.work, ""))
		if err != nil {
			return err
		}
		status = api.ReadStatus(obj)
		if slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool { return c.ObservedGeneration != obj.GetGeneration() }) {
			err = fmt.Errorf("the status is not of generation %d", obj.GetGeneration())
		}
		if err = cmp.Or(err, check(status)); err != nil {
			return fmt.Errorf("%w\nin %+v", err, status)
		}
		return nil
	})
	return status
}

// live reads an object in the fixture's namespace on the member.
func (s *fixture) live(document string) *unstructured.Unstructured {
	s.t.Helper()
	obj, err := s.member.Get(s.t, s.ns, document)
	tc.Must(s.t, err)
	return obj
}

// configMaps returns those in the fixture's namespace on the member, each as its name and its pairs.
func (s *fixture) configMaps() (found []string) {
	s.t.Helper()
	list, err := s.member.Client.CoreV1().ConfigMaps(s.ns).List(s.t.Context(), metav1.ListOptions{FieldSelector: "metadata.name!=kube-root-ca.crt"})
	tc.Must(s.t, err)
	for _, c := range list.Items {
		found = append(found, strings.TrimSuffix(c.Name+strings.TrimPrefix(fmt.Sprint(c.Data), "map"), "[]"))
	}
	return found
}

// expectConfigMaps checks the ConfigMaps as they are now.
func (s *fixture) expectConfigMaps(want ...string) {
	s.t.Helper()
	if got := s.configMaps(); !slices.Equal(got, want) {
		s.t.Fatalf("the member has %q, want %q", got, want)
	}
}

// awaitConfigMaps returns once the ConfigMaps are these.
func (s *fixture) awaitConfigMaps(want ...string) {
	s.t.Helper()
	tc.Eventually(s.t, func() error {
		if got := s.configMaps(); !slices.Equal(got, want) {
			return fmt.Errorf("the member has %q, want %q", got, want)
		}
		return nil
	})
}

// isWrite matches a request that is meant to store something, other than the heartbeat and Events.
func isWrite(r tc.Request) bool {
	return r.Method != http.MethodGet && !r.Query.Has("dryRun") && !lease(r) && !strings.HasSuffix(r.Path, "/events")
}

func lease(r tc.Request) bool { return strings.Contains(r.Path, "/leases") }

func deletes(r tc.Request) bool { return r.Method == http.MethodDelete }

// expectNoRequest fails the test if the proxy has seen such a request.
func (s *fixture) expectNoRequest(p *tc.Proxy, match func(tc.Request) bool) {
	s.t.Helper()
	if seen := p.Requests(match); len(seen) > 0 {
		s.t.Fatalf("the agent sent %+v", seen)
	}
}

// needsSecret is a Deployment whose pods start only while the Secret of its name exists.
func needsSecret(name string) string {
	return strings.Replace(tc.Deployment(name, "needs-config"), "name: app,", "name: app, envFrom: [{secretRef: {name: "+name+"}}],", 1)
}

func secret(name string, data ...string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}, stringData: {" + strings.Join(data, ", ") + "}}"
}
