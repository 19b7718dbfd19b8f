package health

import (
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// pausedBy describes the field or the annotation that pauses an object. It returns "" if there is none.
func pausedBy(obj *unstructured.Unstructured) string {
	spec, _ := obj.Object["spec"].(map[string]any)
	if how := pausedIn("spec.", spec); how != "" {
		return how
	}
	// Some kinds wrap what they run. Any other part, such as a backup, may be paused by itself.
	for _, key := range slices.Sorted(maps.Keys(spec)) {
		inner, _ := spec[key].(map[string]any)
		if how := pausedIn("spec."+key+".", inner); how != "" && (key == "job" || key == "lifecycle" || splitWords(key).last() == "spec") {
			return how
		}
	}
	annotations := obj.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		name := slices.DeleteFunc(splitWords(path.Base(key)), func(word string) bool { return strings.HasPrefix(word, "reconcil") })
		if len(name) == 1 && name.has("pause", "paused", "suspend", "suspended", "hibernation") &&
			slices.Contains([]string{"", "true", "on"}, strings.ToLower(annotations[key])) {
			return "it has the annotation " + key
		}
	}
	return ""
}

func pausedIn(prefix string, fields map[string]any) string {
	for _, key := range []string{"suspend", "suspended", "pause", "paused"} {
		if value, _ := parseBool(fields[key]); value {
			return prefix + key + " is true"
		}
	}
	for _, key := range []string{"state", "desiredState", "desiredPhase"} {
		if text, _ := fields[key].(string); classOf(strings.ToLower(text)) == wordPaused {
			return prefix + key + " is " + text
		}
	}
	return ""
}
