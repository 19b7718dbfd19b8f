package apply_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// A history is the manifests of one object, which a differential applies in turn.
type history struct {
	name      string
	manifests []*unstructured.Unstructured
	// patches has, for some steps, a JSON patch that a controller makes before it.
	patches map[int]string
	// takeOvers has, for each twin, the first step that is upyet's. The steps before it are kubectl's.
	takeOvers []int
	// check compares a twin that upyet has just written with the one that only kubectl writes.
	check func(step int, upyet, kubectl *twin) error
}

// A twin is one of the objects that a history is applied to.
type twin struct {
	*history
	takeOver int
	// place is its namespace, or the end of its name if its kind has none.
	place string
	// kubectl is the twin that upyet never writes.
	kubectl *twin
	failed  bool

	// These are about the latest step. refusal is empty if the manifest was applied.
	manifest, stored *unstructured.Unstructured
	refusal          string
	warnings         []string
}

// A differential applies histories with kubectl and with upyet. Each step is one batch, because a kubectl process is costly.
type differential struct {
	*tc.Cluster
	t        *testing.T
	conn     *kube.Conn
	cacheDir string
	// afterStep, if set, acts as the cluster's controllers do.
	afterStep func(*twin)
}

func newDifferential(t *testing.T, c *tc.Cluster) *differential {
	conn, err := kube.ConnectBounded(c.Config(), wait.DefaultConcurrency)
	tc.Must(t, err)
	t.Cleanup(conn.Close)
	return &differential{Cluster: c, t: t, conn: conn, cacheDir: t.TempDir()}
}

func (d *differential) run(histories []*history) {
	twins := d.twinsOf(histories)
	for step := 0; len(twins) > 0; step++ {
		var byKubectl, byUpyet []*twin
		for _, tw := range twins {
			tw.begin(step)
			d.patch(tw, tw.patches[step])
			if step < tw.takeOver {
				byKubectl = append(byKubectl, tw)
			} else {
				byUpyet = append(byUpyet, tw)
			}
		}
		d.applyWithKubectl(byKubectl)
		d.applyWithUpyet(step, byUpyet)
		for _, tw := range byUpyet {
			if err := tw.check(step, tw, tw.kubectl); err != nil {
				d.fail(step, tw, "%v", err)
			}
		}
		twins = slices.DeleteFunc(twins, func(tw *twin) bool { return tw.failed || step+1 == len(tw.manifests) })
	}
}

func (d *differential) twinsOf(histories []*history) (twins []*twin) {
	places := map[int]string{}
	place := func(i int) string {
		if places[i] == "" {
			places[i] = tc.Unique()
			d.Apply(d.t, "", tc.Namespace(places[i]))
		}
		return places[i]
	}
	for _, h := range histories {
		kubectl := &twin{history: h, takeOver: len(h.manifests), place: place(0)}
		twins = append(twins, kubectl)
		for i, step := range h.takeOvers {
			twins = append(twins, &twin{history: h, takeOver: step, place: place(i + 1), kubectl: kubectl})
		}
	}
	return twins
}

func (tw *twin) begin(step int) {
	tw.manifest, tw.refusal, tw.warnings = tw.manifests[step].DeepCopy(), "", nil
	if kind := tw.manifest.GetKind(); kind == "ClusterRole" || strings.HasSuffix(kind, "WebhookConfiguration") {
		tw.manifest.SetName(tw.name + "-" + tw.place)
	} else {
		tw.manifest.SetName(tw.name)
		tw.manifest.SetNamespace(tw.place)
	}
}

func (d *differential) patch(tw *twin, patch string) {
	if patch == "" {
		return
	}
	data, err := yaml.YAMLToJSON([]byte(patch))
	tc.Must(d.t, err)
	tw.stored, err = d.client(tw.manifest).Patch(d.t.Context(), tw.manifest.GetName(), types.JSONPatchType, data, metav1.PatchOptions{FieldManager: "injector"})
	tc.Must(d.t, err)
}

// fail reports only a twin's first fault, because the later ones follow from it.
func (d *differential) fail(step int, tw *twin, format string, args ...any) {
	if tw.failed {
		return
	}
	tw.failed = true
	edits := []string{"step 0: " + jsonAt(tw.manifests[0].Object, "")}
	for i := 1; i <= step; i++ {
		edits = append(edits, fmt.Sprintf("step %d: %s", i, differences(tw.manifests[i-1].Object, tw.manifests[i].Object)))
	}
	d.t.Errorf("%s, step %d, with upyet from step %d: %s\n%s", tw.name, step, tw.takeOver, fmt.Sprintf(format, args...), strings.Join(edits, "\n"))
}

func (d *differential) applyWithKubectl(twins []*twin) {
	var stdin, stdout, stderr bytes.Buffer
	for _, tw := range twins {
		tc.Must(d.t, json.NewEncoder(&stdin).Encode(tw.manifest.Object))
	}
	// With the two flags kubectl merges by its own copy of the types, instead of parsing the server's OpenAPI for each object.
	cmd := exec.CommandContext(d.t.Context(), tc.Kubectl(d.t), "apply", "--filename=-", "--validate=false", "--openapi-patch=false",
		"--output=name", "--kubeconfig", d.Kubeconfig, "--cache-dir", d.cacheDir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &stdin, &stdout, &stderr
	if err := cmd.Run(); err != nil && stdout.Len() == 0 && len(twins) > 1 {
		d.t.Fatalf("kubectl apply: %v: %s", err, &stderr)
	}
	d.read(twins)
	for _, tw := range twins {
		if !tw.hasLastApplied() {
			tw.refusal = "kubectl has not applied it"
		}
	}
}

// hasLastApplied reports whether kubectl has recorded the manifest in the object.
func (tw *twin) hasLastApplied() bool {
	var recorded unstructured.Unstructured
	if tw.stored == nil || recorded.UnmarshalJSON([]byte(tw.stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation])) != nil {
		return false
	}
	return reflect.DeepEqual(content(asKubectlSends(&recorded)), content(asKubectlSends(tw.manifest)))
}

// applyWithUpyet also checks that dry runs predict what it does, and that doing it again changes nothing.
func (d *differential) applyWithUpyet(step int, twins []*twin) {
	opts := apply.Options{NoWait: true, Wait: wait.Options{Timeout: tc.Limit}}
	predicted, err := apply.Diff(d.t.Context(), d.Config(), manifestsOf(twins), opts)
	tc.Must(d.t, err)
	var accepted []*twin
	var changes []apply.Change
	var before, dryRuns []*unstructured.Unstructured
	for i, tw := range twins {
		if change := predicted.Items[i]; change.Action == wait.Rejected {
			tw.refusal = change.Message // It would stop the whole run.
		} else {
			accepted, changes = append(accepted, tw), append(changes, change)
			before, dryRuns = append(before, tw.stored), append(dryRuns, d.dryRun(step, tw))
		}
	}

	first, err := apply.Run(d.t.Context(), d.Config(), manifestsOf(accepted), opts)
	tc.Must(d.t, err)
	d.read(accepted)
	var after []*unstructured.Unstructured
	for i, tw := range accepted {
		item, change, action := first.Items[i], changes[i], actionBetween(before[i], tw.stored)
		tw.warnings, after = item.Warnings, append(after, tw.stored)
		switch {
		case item.Action != action || change.Action != action:
			d.fail(step, tw, "it was %s; Diff said %s, and Run said %s (%s): %s", action, change.Action, item.Action, item.Message, differences(content(before[i]), content(tw.stored)))
		case (change.Diff == "") != (action == wait.Unchanged):
			d.fail(step, tw, "it was %s, and the diff is %q: %s", action, change.Diff, differences(content(before[i]), content(tw.stored)))
		case before[i] != nil && tw.stored.GetGeneration() > before[i].GetGeneration()+1:
			d.fail(step, tw, "it went from generation %d to %d", before[i].GetGeneration(), tw.stored.GetGeneration())
		case dryRuns[i] != nil && !reflect.DeepEqual(content(dryRuns[i]), content(tw.stored)):
			d.fail(step, tw, "from the dry run to what was stored: %s", differences(content(dryRuns[i]), content(tw.stored)))
		}
	}

	opts.NoPreflight = true // Diff has shown what a dry run does, and this shows what a write does.
	second, err := apply.Run(d.t.Context(), d.Config(), manifestsOf(accepted), opts)
	tc.Must(d.t, err)
	d.read(accepted)
	for i, tw := range accepted {
		item := second.Items[i]
		if item.Action != wait.Unchanged || actionBetween(after[i], tw.stored) != wait.Unchanged {
			d.fail(step, tw, "a second run said %s (%s): %s", item.Action, item.Message, differences(content(after[i]), content(tw.stored)))
		} else if after[i].GetGeneration() != tw.stored.GetGeneration() {
			d.fail(step, tw, "a second run changed the generation")
		}
	}
}

// dryRun returns what the server says that upyet's first write to a twin of kubectl's would store. It is nil for other writes.
func (d *differential) dryRun(step int, tw *twin) *unstructured.Unstructured {
	if step != tw.takeOver || tw.stored == nil {
		return nil
	}
	col := kube.Collection{Resource: resourceOf(tw.manifest), Kind: tw.manifest.GetKind(), Namespace: tw.manifest.GetNamespace()}
	for {
		live, err := d.conn.Find(d.t.Context(), col, tw.manifest.GetName())
		tc.Must(d.t, err)
		result, err := ssa.Write(d.t.Context(), d.conn, col, ssa.Body(tw.manifest, col.Namespace, true), ssa.Options{DryRun: true, Live: live, TakeOver: ssa.InheritFromKubectl{}})
		if err == nil || ssa.Explain(err).Class != ssa.Race {
			tc.Must(d.t, err)
			return result.Object
		}
	}
}

func (d *differential) read(twins []*twin) {
	for _, tw := range twins {
		if d.afterStep != nil {
			d.afterStep(tw)
		}
		var err error
		tw.stored, err = d.client(tw.manifest).Get(d.t.Context(), tw.manifest.GetName(), metav1.GetOptions{})
		if !apierrors.IsNotFound(err) {
			tc.Must(d.t, err)
		}
	}
}

func (d *differential) client(obj *unstructured.Unstructured) dynamic.ResourceInterface {
	return d.Dynamic.Resource(resourceOf(obj)).Namespace(obj.GetNamespace())
}

func resourceOf(obj *unstructured.Unstructured) schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(obj.GroupVersionKind())
	return resource
}

func manifestsOf(twins []*twin) (objects []manifest.Object) {
	for _, tw := range twins {
		objects = append(objects, manifest.Object{Unstructured: tw.manifest})
	}
	return objects
}

func actionBetween(before, after *unstructured.Unstructured) wait.Action {
	switch {
	case after == nil:
		return wait.NotApplied
	case before == nil:
		return wait.Created
	case reflect.DeepEqual(content(before), content(after)):
		return wait.Unchanged
	}
	return wait.Configured
}
