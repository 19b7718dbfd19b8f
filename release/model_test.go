package release_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/object"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of TestRandomSequences")
	steps = flag.Int("steps", 48, "how many steps TestRandomSequences takes in all")
)

// contents maps an object's name to its value. The name's first word is its kind.
type contents map[string]string

const theirs = "config-theirs"

func documentOf(name, value string) string {
	switch kind, _, _ := strings.Cut(name, "-"); kind {
	case "claim":
		return tc.Claim(name)
	case "web":
		return tc.Deployment(name, value, "replicas: 1")
	}
	return tc.ConfigMap(name, "a: "+value)
}

func valueOf(obj *unstructured.Unstructured) string {
	value, _, _ := unstructured.NestedString(obj.Object, "data", "a")
	if obj.GetKind() == "Deployment" {
		containers, _, _ := unstructured.NestedSlice(obj.Object, "spec", "template", "spec", "containers")
		value, _, _ = unstructured.NestedString(containers[0].(map[string]any), "image")
		if replicas, _, _ := unstructured.NestedInt64(obj.Object, "spec", "replicas"); replicas != 1 {
			value += fmt.Sprint(" times ", replicas)
		}
	}
	return value
}

func (c contents) isBroken() bool {
	return c[theirs] != "" || slices.Contains(slices.Collect(maps.Values(c)), crashing)
}

// A model says what may and what must be in a namespace after each step.
type model struct {
	*scenario
	random *rand.Rand
	// inputs has that of each revision. newest is the number of the last.
	inputs map[int]contents
	newest int
	// byHand has the objects that no run has created. protected has those that no run may delete.
	byHand, protected map[types.UID]string
}

// TestRandomSequences deploys, fails, rolls back, edits and deletes at random, in runs that are killed or meet faults.
func TestRandomSequences(t *testing.T) {
	const sequences = 4
	for i := range uint64(sequences) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			m := &model{scenario: newScenario(t), random: rand.New(rand.NewPCG(*seed, i)), inputs: map[int]contents{}, byHand: map[types.UID]string{}, protected: map[types.UID]string{}}
			m.apply(release.Options{Name: "other"}, documentOf(theirs, "theirs")).Ends(wait.ExitOK)
			m.protect(theirs)
			for range *steps / sequences {
				if m.step(); t.Failed() {
					return
				}
			}
			m.deployOnce(contents{"config-0": "last"}, release.Options{}, clean)
			m.deleteOnce(clean)
		})
	}
}

func (m *model) step() {
	how := []disturbance{clean, killed, killed, faulty}[m.random.IntN(4)]
	switch n := m.random.IntN(12); {
	case n < 6:
		opts := release.Options{RollbackOnFailure: m.random.IntN(2) == 0, HistoryMax: 1 + m.random.IntN(4)}
		if m.random.IntN(6) == 0 {
			opts.Prune = release.PruneBefore
		}
		m.deployOnce(m.randomInput(), opts, how)
	case n < 8:
		report := m.run("rollback", nil, release.Options{}, how, func(ctx context.Context, cfg *rest.Config, opts release.Options) (wait.Report, error) {
			return release.Rollback(ctx, cfg, release.Target{}, opts)
		})
		if report.ExitCode == wait.ExitOK {
			m.equals(m.inputs[report.Release.Revision])
		} else if how == clean && report.ExitCode != wait.ExitUsage {
			m.t.Errorf("the rollback has failed: %+v", report)
		}
	case n < 9:
		m.deleteOnce(how)
	default:
		m.editByHand()
	}
}

func (m *model) randomInput() contents {
	in := contents{"config-0": "v0"}
	values := map[string][]string{"config": {"v0", "v1"}, "web": {"ready", "ready:2", "ready", crashing}, "claim": {""}}
	for _, name := range []string{"config-1", "config-2", "config-3", "config-4", "web-0", "web-1", "claim-0"} {
		if kind, _, _ := strings.Cut(name, "-"); m.random.IntN(2) == 0 {
			in[name] = values[kind][m.random.IntN(len(values[kind]))]
		}
	}
	if m.random.IntN(12) == 0 {
		in[theirs] = "ours"
	}
	return in
}

func (m *model) deployOnce(in contents, opts release.Options, how disturbance) {
	var documents []string
	for _, name := range slices.Sorted(maps.Keys(in)) {
		documents = append(documents, documentOf(name, in[name]))
	}
	objects, before := m.objects(documents), m.snapshot()
	what := fmt.Sprintf("apply %v (rollback %t, prune %d)", in, opts.RollbackOnFailure, opts.Prune)
	report := m.run(what, in, opts, how, func(ctx context.Context, cfg *rest.Config, opts release.Options) (wait.Report, error) {
		return release.Apply(ctx, cfg, objects, opts)
	})
	switch succeeded := report.ExitCode == wait.ExitOK; {
	case succeeded && in.isBroken(), how == clean && !succeeded && (!in.isBroken() || report.ExitCode != wait.ExitFailed):
		m.t.Errorf("the report is wrong: %+v", report)
	case succeeded:
		m.equals(in)
	case report.Release != nil && report.Release.Outcome == wait.OutcomeRolledBack:
		m.equals(m.inputs[report.Release.Rollback.To])
	case how == clean && report.Release.Rollback != nil:
		m.t.Errorf("the rollback has failed: %+v", report.Release.Rollback)
	case in.isBroken() && !opts.RollbackOnFailure && opts.Prune != release.PruneBefore:
		after := m.snapshot()
		for name, obj := range before {
			if obj.GetDeletionTimestamp() == nil && after[name] == nil {
				m.t.Errorf("a deploy that has failed has deleted %s", name)
			}
		}
	}
}

func (m *model) deleteOnce(how disturbance) {
	report := m.run("delete", nil, release.Options{}, how, release.Delete)
	if report.ExitCode != wait.ExitOK {
		if how == clean {
			m.t.Errorf("the delete has failed: %+v", report)
		}
		return
	}
	m.equals(nil)
	// A Lease may outlast a fault.
	if left := slices.DeleteFunc(m.records(), func(name string) bool {
		return !strings.Contains(name, ".shop") || how == faulty && strings.HasPrefix(name, "lease/")
	}); len(left) > 0 {
		m.t.Errorf("the delete has left %v", left)
	}
}

func (m *model) editByHand() {
	live := m.snapshot()
	name := []string{"config-1", "config-2", "config-3", "config-4", "web-0", "web-1"}[m.random.IntN(6)]
	obj, document := live[name], documentOf(name, "ready")
	switch {
	case obj == nil:
		m.t.Log("create", name)
		m.create("kubectl-create", document)
		m.protect(name)
		// Operators copy labels.
		if other := live["config-0"]; other != nil && m.random.IntN(2) == 0 {
			m.update("operator", document, fmt.Sprintf("metadata: {labels: {%s: %q}}", object.ApplySetLabel, other.GetLabels()[object.ApplySetLabel]))
		}
	case obj.GetDeletionTimestamp() != nil:
	case m.random.IntN(3) == 0:
		m.t.Log("delete", name)
		m.Delete(m.t, m.ns, document)
		delete(m.protected, obj.GetUID())
	case obj.GetKind() == "Deployment":
		m.t.Log("scale", name)
		m.update("kubectl", document, fmt.Sprintf("spec: {replicas: %d}", 2*m.random.IntN(2)), "scale")
	default:
		m.t.Log("edit", name)
		m.update("kubectl-edit", document, "data: {a: edited}")
	}
}

func (m *model) protect(name string) {
	uid := m.live(documentOf(name, "ready")).GetUID()
	m.byHand[uid], m.protected[uid] = name, name
}

// run makes one call, learns its revisions from the history, and checks what has to hold after any run.
func (m *model) run(what string, in contents, opts release.Options, how disturbance, call func(context.Context, *rest.Config, release.Options) (wait.Report, error)) wait.Report {
	claims, err := wait.ParsePattern("pvc")
	tc.Must(m.t, err)
	opts.Name, opts.Apply.Namespace, opts.Apply.Wait = "shop", m.ns, wait.Options{Grace: -1, Timeout: tc.Limit / 2, Skip: []wait.Pattern{claims}}
	report, ending := m.disturb(how, m.random, func(ctx context.Context, cfg *rest.Config) (wait.Report, error) { return call(ctx, cfg, opts) })
	m.t.Logf("%s: %s", what, ending)

	revisions, _ := release.History(m.t.Context(), m.Config(), m.ns, "shop")
	newest := release.Revision{}
	for _, newest = range revisions {
		switch {
		case newest.Number <= m.newest:
		case newest.RollbackTo != 0:
			m.inputs[newest.Number] = m.inputs[newest.RollbackTo]
		default:
			m.inputs[newest.Number] = in
		}
		if newest.Outcome == wait.OutcomeAvailable && m.inputs[newest.Number].isBroken() {
			m.t.Errorf("revision %d is recorded as available", newest.Number)
		}
	}
	m.newest = newest.Number

	live := m.snapshot()
	for uid, name := range m.protected {
		obj := live[name]
		_, deployed := m.inputs[m.newest][name]
		switch {
		case obj == nil || obj.GetUID() != uid || obj.GetDeletionTimestamp() != nil:
			m.t.Errorf("%s was not the release's to delete", name)
		case name == theirs && valueOf(obj) != "theirs":
			m.t.Error("another release's object has been changed")
		case deployed && newest.Outcome == wait.OutcomeAvailable && name != "claim-0" && isWrittenByUpyet(obj):
			delete(m.protected, uid) // It is the release's now.
		}
	}
	if claim := live["claim-0"]; claim != nil {
		m.protected[claim.GetUID()] = claim.GetName()
	}
	return report
}

func isWrittenByUpyet(obj *unstructured.Unstructured) bool {
	return obj.GetLabels()[object.ApplySetLabel] != "" && slices.ContainsFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == "upyet" && e.Operation == metav1.ManagedFieldsOperationApply
	})
}

// equals checks that the namespace has the input, and besides it only data and what is not the release's.
func (m *model) equals(in contents) {
	live := m.snapshot()
	for name, value := range in {
		if obj := live[name]; obj == nil || obj.GetDeletionTimestamp() != nil || valueOf(obj) != value {
			m.t.Errorf("%s should have %q, and is %v", name, value, obj)
		}
	}
	for name, obj := range live {
		if _, wanted := in[name]; !wanted && name != theirs && name != "claim-0" && (m.byHand[obj.GetUID()] == "" || isWrittenByUpyet(obj)) {
			m.t.Errorf("%s has leaked: %v", name, obj)
		}
	}
}

func (m *model) snapshot() map[string]*unstructured.Unstructured {
	live := map[string]*unstructured.Unstructured{}
	for _, kind := range []string{"config", "web", "claim"} {
		list, err := m.Resource(tc.Parse(m.t, documentOf(kind, "ready")).GroupVersionKind(), m.ns).List(m.t.Context(), metav1.ListOptions{})
		tc.Must(m.t, err)
		for i, obj := range list.Items {
			if strings.HasPrefix(obj.GetName(), kind+"-") {
				live[obj.GetName()] = &list.Items[i]
			}
		}
	}
	return live
}
