package ssa

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/managed"
)

// needsUpdate reports whether an apply would turn an emptied object into null, or keep a default that the body excludes.
func (w *writer) needsUpdate(owners []managed.Entry) bool {
	ours, _ := managed.Split(owners, w.isOurs)
	return empties(w.body.Object, ours) || len(excludedDefaults(w.Live, w.body)) > 0
}

func (o Options) isOurs(e managed.Entry) bool { return e.Manager == o.Manager && e.Subresource == "" }

// A field is one of a map that is part of an object.
type field struct {
	of   map[string]any
	name string
}

// excludedDefaults returns the fields of live that the server filled in for an
// earlier choice, and refuses beside the body's. Nobody owns a default, so no apply removes it.
func excludedDefaults(live, body *unstructured.Unstructured) (excluded []field) {
	add := func(in map[string]any, name string) {
		if in[name] != nil {
			excluded = append(excluded, field{in, name})
		}
	}
	var strategy string
	switch body.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps":
		strategy = "strategy"
	case "StatefulSet.apps":
		strategy = "updateStrategy"
	}
	if choice, _, _ := unstructured.NestedString(body.Object, "spec", strategy, "type"); choice == "Recreate" || choice == "OnDelete" {
		found, _, _ := unstructured.NestedFieldNoCopy(live.Object, "spec", strategy)
		in, _ := found.(map[string]any)
		add(in, "rollingUpdate")
	}
	// A volume with no source is an emptyDir.
	old := volumesOf(live)
	for name, volume := range volumesOf(body) {
		if len(volume) > 1 && volume["emptyDir"] == nil {
			add(old[name], "emptyDir")
		}
	}
	return excluded
}

func volumesOf(obj *unstructured.Unstructured) map[string]map[string]any {
	volumes := map[string]map[string]any{}
	for _, volume := range itemsOf(object.PodSpec(obj), "volumes") {
		name, _ := volume["name"].(string)
		volumes[name] = volume
	}
	return volumes
}

var unkeyedText = regexp.MustCompile(`^\.(.*): (?:duplicate entries for key (.*)|element \d+: associative list with keys (?:has an element that omits|may not have a null).*)$`)

// unkeyedItems returns a warning for each item of a list whose key is repeated or missing, if those are all that made an apply fail.
func unkeyedItems(err error) (warnings []string) {
	message := kube.Status(err).Message
	if !typedPrefix.MatchString(message) {
		return nil
	}
	for line := range strings.Lines(strings.TrimPrefix(typedPrefix.ReplaceAllString(message, ""), "errors:\n")) {
		switch match := unkeyedText.FindStringSubmatch(strings.TrimSpace(line)); {
		case match == nil:
			return nil
		case match[2] == "":
			warnings = append(warnings, match[1]+" has an item with no name; remove it")
		default:
			warnings = append(warnings, match[1]+" has "+match[2]+" more than once; keep only one")
		}
	}
	return slices.Compact(warnings)
}

// update stores what an apply of the body should, by merging it into Live here, or by a create. It fails with the class Race if Live is out of date.
func (w *writer) update(ctx context.Context) (kube.WriteResult, error) {
	w.body.SetUID("")
	w.body.SetResourceVersion("")
	send := w.patch
	if w.Live == nil {
		send = w.create
	}
	for {
		written, err := send(ctx)
		err = inApplyWords(err)
		if !dropRefusedNulls(w.body, err) {
			return written, err
		}
	}
}

func (w *writer) patch(ctx context.Context) (kube.WriteResult, error) {
	merged, conflicts := w.merge()
	if len(conflicts) > 0 {
		if _, err := w.resolve(conflicts); err != nil {
			return kube.WriteResult{}, err
		}
		merged, _ = w.merge()
	}
	patch := jsonpatch.AtVersion(w.Live.GetResourceVersion())
	for _, name := range slices.Sorted(maps.Keys(merged.Object)) {
		if !reflect.DeepEqual(merged.Object[name], w.Live.Object[name]) {
			patch = jsonpatch.Set(patch, "/"+jsonpatch.Escape(name), merged.Object[name])
		}
	}
	for name := range w.Live.Object {
		if _, kept := merged.Object[name]; !kept {
			patch = jsonpatch.Remove(patch, "/"+jsonpatch.Escape(name))
		}
	}
	written, err := w.conn.Update(ctx, w.col, w.body.GetName(), patch.Bytes(), w.request())
	if kube.ObjectNotFound(err, w.body.GetName()) {
		err = apierrors.NewConflict(w.col.Resource.GroupResource(), w.body.GetName(), err)
	}
	return written, err
}

func (w *writer) create(ctx context.Context) (kube.WriteResult, error) {
	written, err := w.conn.Create(ctx, w.col, w.body, w.request())
	if apierrors.IsAlreadyExists(err) && w.body.GetName() != "" {
		// The caller may have had no right to read it, and then no retry can help.
		_, readErr := w.conn.Find(ctx, w.col, w.body.GetName())
		return written, cmp.Or(readErr, err)
	}
	return written, err
}
