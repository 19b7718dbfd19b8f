package gate_test

// This file sorts first, so that its long test runs beside the others and not after them.

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var seed = flag.Uint64("seed", 1, "the seed of the random steps")

// A model is the expected state of a feature.
type model struct {
	*testController
	need   apis.Need
	runs   bool
	starts int64
	// servedAtStart holds the kinds that were served when the run started.
	servedAtStart []apis.Kind
}

type walk struct {
	*operator
	random    *rand.Rand
	kinds     []tc.CRD
	installed map[string]bool
	features  []*model
}

func TestWhatRunsMatchesWhatIsServedOver200RandomSteps(t *testing.T) {
	t.Parallel()
	env := newTestEnvOn(t, tc.Start(t, apiServerOnly))
	other := tc.NewCRD("Other")
	w := &walk{operator: env.operator(), random: rand.New(rand.NewPCG(*seed, 0)), kinds: []tc.CRD{env.gadget, env.widget, other}, installed: map[string]bool{}}
	feature := func(need apis.Need, watched ...client.Object) {
		w.features = append(w.features, &model{testController: w.gated(need, watched...), need: need})
	}
	feature(kind(env.gadget), &gadget{}, &corev1.Secret{})
	feature(apis.All(kind(env.gadget), kind(env.widget)), &gadget{}, &widget{})
	feature(apis.Any(kind(env.widget), kind(other)), &widget{}, newUnstructured(other))
	always := w.alwaysOn(&gadget{})
	tc.Must(t, w.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour))
	w.start()
	goroutines, watches := w.awaitIdle()

	// Whatever the seed, there are 3 restarts, which take seconds each, and 40 outages.
	rolls := w.random.Perm(200)
	if testing.Short() {
		rolls = rolls[:60]
	}
	for step, roll := range rolls {
		switch {
		case roll < 3:
			t.Logf("%d: restart", step)
			env.RestartAPIServer(t)
		case roll < 43:
			t.Logf("%d: outage", step)
			w.outage()
		default:
			w.toggle(w.kinds[w.random.IntN(len(w.kinds))])
		}
		w.check()
	}

	for _, d := range w.kinds {
		if w.installed[d.Kind] {
			w.toggle(d)
			w.check()
		}
	}
	env.Apply(t, env.ns, tc.ConfigMap("last"))
	always.awaitReconciles("last", 1)
	w.awaitBaseline(goroutines, watches)
}

func (w *walk) toggle(d tc.CRD) {
	w.installed[d.Kind] = !w.installed[d.Kind]
	w.t.Logf("%s installed: %t", d.Kind, w.installed[d.Kind])
	if w.installed[d.Kind] {
		w.env.Install(w.t, d)
	} else {
		w.env.Uninstall(w.t, d)
	}
}

// outage injects a fault, and may toggle one CRD meanwhile, which must have no
// effect until it is over.
func (w *walk) outage() {
	faults := []tc.Fault{tc.Status(401), tc.Status(403), tc.Status(404), tc.Status(429), tc.Status(500), tc.Status(503), tc.Body("<html>")}
	if i := w.random.IntN(len(faults) + 2); i < len(faults) {
		w.proxy.Set(faults[i])
		w.proxy.CutStreams()
	} else {
		w.proxy.Refuse()
	}
	for _, d := range w.kinds {
		w.awaitState(kind(d), apis.Unknown)
	}
	if w.random.IntN(2) == 0 {
		w.toggle(w.kinds[w.random.IntN(len(w.kinds))])
	}
	for _, f := range w.features {
		if runs := f.running.Load() == 1; runs != f.runs || f.setups.Load() != f.starts {
			w.t.Fatalf("in an outage, %s runs: %t, after %d setups; want %t and %d", f.need, runs, f.setups.Load(), f.runs, f.starts)
		}
	}
	w.proxy.Heal()
}

// check compares each feature with its model. It also counts the setups, so
// that a restart between two checks does not go unnoticed.
func (w *walk) check() {
	served := func(k apis.Kind) apis.State {
		if w.installed[k.Kind] {
			return apis.Present
		}
		return apis.Absent
	}
	absent := func(k apis.Kind) bool { return served(k) == apis.Absent }
	for _, d := range w.kinds {
		w.awaitState(kind(d), served(kind(d)))
	}
	for _, f := range w.features {
		was := f.runs
		f.runs = f.need.State(served) == apis.Present
		switch {
		case !f.runs:
			f.awaitStopped()
		case !was || slices.ContainsFunc(f.servedAtStart, absent):
			f.starts++
			f.servedAtStart = slices.DeleteFunc(f.need.Kinds(), absent)
			tc.Await(w.t, "a run that reconciles", func() bool { return f.lastToReconcile.Load() == f.starts && f.running.Load() == 1 })
		}
		if runs := f.running.Load() == 1; runs != f.runs || f.setups.Load() != f.starts {
			w.t.Fatalf("%s runs: %t, after %d setups; want %t and %d", f.need, runs, f.setups.Load(), f.runs, f.starts)
		}
	}
}
