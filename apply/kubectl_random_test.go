package apply_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the random edits")
	steps   = flag.Int("steps", 5, "how many manifests each object of the random test goes through")
	perKind = flag.Int("objects", 1, "how many objects of each kind the random test has")
)

// samples returns the two manifests of each kind.
func samples(t *testing.T, widget tc.CRD) [][]*unstructured.Unstructured {
	pods := strings.Split(testdata(t, "pods.yaml"), "---\n")
	metadata := []string{"{labels: {a: b, c: d}, annotations: {example.com/a: b}, finalizers: [example.com/a, example.com/b]}", "{labels: {a: x}, annotations: {e: ''}}"}
	var all []*unstructured.Unstructured
	for i, document := range strings.Split(testdata(t, "kinds.yaml"), "---\n") {
		pod := pods[i%2]
		if strings.Contains(document, "kind: CronJob") {
			pod += "  restartPolicy: Never\n"
		}
		template, err := yaml.YAMLToJSON([]byte(pod))
		tc.Must(t, err)
		fill := strings.NewReplacer(": POD", ": "+string(template), "{apiVersion: WIDGETS", "{apiVersion: "+widget.Group+"/v1")
		all = append(all, tc.Parse(t, strings.Replace(fill.Replace(document), ", kind:", ", metadata: "+metadata[i%2]+", kind:", 1)))
	}
	return slices.Collect(slices.Chunk(all, 2))
}

// An editor makes random edits, with values from the samples of one kind.
type editor struct {
	*rand.Rand
	// values has what the samples have at each path.
	values map[string][]any
}

func newEditor(random *rand.Rand, samples []*unstructured.Unstructured) editor {
	e := editor{random, map[string][]any{}}
	for _, sample := range samples {
		walk("", sample.Object, func(path string, value any) { e.values[path] = append(e.values[path], value) })
	}
	return e
}

// edit changes one field of one of the manifest's maps. It leaves alone what identifies the object, or cannot be changed.
func (e editor) edit(obj *unstructured.Unstructured) {
	type field struct {
		of         map[string]any
		name, path string
	}
	var fields []field
	hasSelector := obj.GroupVersionKind().Group == "apps"
	walk("", obj.Object, func(path string, value any) {
		of, isMap := value.(map[string]any)
		if !isMap {
			return
		}
		names := slices.Collect(maps.Keys(of))
		for _, sample := range e.values[path] {
			sample, _ := sample.(map[string]any)
			names = slices.AppendSeq(names, maps.Keys(sample))
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			f := field{of, name, path + "." + name}
			if slices.Contains([]string{".apiVersion", ".kind", ".metadata"}, f.path) || hasSelector && strings.HasPrefix(f.path, ".spec.selector") {
				continue
			}
			fields = append(fields, f)
			if _, isList := of[name].([]any); isList {
				fields = append(fields, f, f) // More can happen to a list.
			}
		}
	})
	f := fields[e.IntN(len(fields))]
	items, _ := f.of[f.name].([]any)
	switch choice := e.IntN(10); {
	case len(items) > 0 && choice < 6:
		f.of[f.name] = e.editList(items, e.sample(f.path))
	case choice < 3 || f.of[f.name] == nil && choice < 8:
		f.of[f.name] = e.sample(f.path)
	case choice < 5 || choice == 6:
		delete(f.of, f.name)
	case choice < 8:
		f.of[f.name] = nil
	default:
		f.of[f.name] = emptied(f.of[f.name])
	}
}

func (e editor) sample(path string) any {
	values := e.values[path]
	if len(values) == 0 {
		return nil
	}
	return runtime.DeepCopyJSONValue(values[e.IntN(len(values))])
}

// editList adds an item of the sample, or else repeats, removes or reorders the list's own.
func (e editor) editList(items []any, sample any) []any {
	others, _ := sample.([]any)
	i := e.IntN(len(items))
	switch choice := e.IntN(6); {
	case choice < 2 && len(others) > 0:
		return slices.Insert(items, e.IntN(len(items)+1), others[e.IntN(len(others))])
	case choice == 2:
		return append(items, runtime.DeepCopyJSONValue(items[i]))
	case choice == 3:
		return slices.Delete(items, i, i+1)
	}
	e.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func emptied(value any) any {
	switch value.(type) {
	case nil:
		return nil
	case map[string]any:
		return map[string]any{}
	case []any:
		return []any{}
	}
	return reflect.Zero(reflect.TypeOf(value)).Interface()
}

// createDry returns what the server would store for the manifest if the object were new.
func (d *differential) createDry(manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	obj := manifest.DeepCopy()
	if obj.GetKind() != "Widget" {
		obj = asKubectlSends(obj)
	} else {
		obj.Object["metadata"] = asKubectlSends(obj).Object["metadata"]
	}
	obj.SetName("new")
	obj.SetNamespace("default")
	return d.client(obj).Create(d.t.Context(), obj, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
}

// randomHistory returns manifests that are each valid for a new object, and differ by a few edits.
func (d *differential) randomHistory(name string, random *rand.Rand, samples []*unstructured.Unstructured) *history {
	h := &history{name: name, takeOvers: []int{0, 1 + random.IntN(*steps-1)}}
	e, manifest := newEditor(random, samples), samples[random.IntN(len(samples))]
	asNew, err := d.createDry(manifest)
	tc.Must(d.t, err)
	var allAsNew []*unstructured.Unstructured
	for range *steps {
		for range random.IntN(8) {
			edited := manifest.DeepCopy()
			e.edit(edited)
			if stored, err := d.createDry(edited); err == nil {
				manifest, asNew = edited, stored
			}
		}
		h.manifests, allAsNew = append(h.manifests, manifest), append(allAsNew, asNew)
	}
	h.check = func(step int, upyet, kubectl *twin) error {
		if upyet.refusal != "" {
			return errors.New("upyet refused it: " + upyet.refusal)
		}
		got, want, asNew := content(upyet.stored), content(kubectl.stored), content(allAsNew[step])
		excuseLeftovers(upyet, got, asNew)
		if !isAmong(got, want, asNew) {
			return fmt.Errorf("from kubectl's object to upyet's: %s\nfrom a new object to upyet's: %s", differences(want, got), differences(asNew, got))
		}
		return nil
	}
	return h
}

// excuseLeftovers gives asNew the fields that an earlier manifest is known to leave in upyet's object alone.
func excuseLeftovers(upyet *twin, got, asNew map[string]any) {
	spec, _ := got["spec"].(map[string]any)
	for name, value := range spec {
		written := jsonAt(asKubectlSends(upyet.manifest).Object, ".spec."+name)
		// The server records no owner for an empty list with keys.
		emptyList := upyet.manifest.GetKind() == "Widget" && reflect.DeepEqual(value, []any{}) && written == absent
		// This default depends on the other fields. The server works it out again after kubectl's null, or after a take-over.
		oldDefault := name == "policyTypes" && (written == absent || written == "[]")
		if emptyList || oldDefault {
			_ = unstructured.SetNestedField(asNew, value, "spec", name) // The spec is a map, or absent.
		}
	}
}

// isAmong reports whether each part of a value is that of one of the candidates.
func isAmong(value any, candidates ...any) bool {
	if slices.ContainsFunc(candidates, func(c any) bool { return reflect.DeepEqual(value, c) }) {
		return true
	}
	parts := map[any][]any{}
	own := partsOf(value)
	var alike []map[any]any
	for _, c := range candidates {
		if items, isList := c.([]any); reflect.TypeOf(c) == reflect.TypeOf(value) && (!isList || len(items) == len(own)) {
			alike = append(alike, partsOf(c))
		}
	}
	for _, of := range append(alike, own) {
		for key := range of {
			parts[key] = nil
		}
	}
	for key := range parts {
		var theirs []any
		for _, of := range alike {
			theirs = append(theirs, of[key])
		}
		if !isAmong(own[key], theirs...) {
			return false
		}
	}
	return len(parts) > 0
}

// partsOf returns the fields of a map by name, or the items of a list by index.
func partsOf(value any) map[any]any {
	parts := map[any]any{}
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		parts[name] = field
	}
	items, _ := value.([]any)
	for i, item := range items {
		parts[i] = item
	}
	return parts
}

// What kubectl stores depends on the manifests before, and is at times wrong. So a field
// may differ from kubectl's, but only to be what the manifest gives a new object.
func TestRandomEditsStoreWhatKubectlApplyStores(t *testing.T) {
	t.Parallel()
	tc.Kubectl(t)
	d, widget := newDifferential(t, tc.Start(t, tc.Options{NoControllers: true, NoNode: true})), widgets(t)
	d.Install(t, widget)
	random := rand.New(rand.NewPCG(*seed, 0))
	var histories []*history
	for _, kind := range samples(t, widget) {
		for i := range *perKind {
			histories = append(histories, d.randomHistory(fmt.Sprintf("%s-%d", strings.ToLower(kind[0].GetKind()), i), random, kind))
		}
	}
	d.run(histories)
}
