package health

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// What KubeFleet's hub records on the first part of a resource snapshot.
const (
	latestSnapshotLabel     = "kubernetes-fleet.io/is-latest-snapshot"
	snapshotPartsAnnotation = "kubernetes-fleet.io/number-of-resource-snapshots"
	// changeSeenAnnotation is when the hub noticed a change, for which it takes a snapshot later. It stays if the change is undone.
	changeSeenAnnotation = "kubernetes-fleet.io/next-resource-snapshot-candidate-detection-time"
)

// longestSnapshotDelay is the most that the hub's flags allow between noticing a change and the snapshot.
const longestSnapshotDelay = 5 * time.Minute

// maxSnapshotParts bounds the reads for one placement. A part holds up to 800 kB.
const maxSnapshotParts = 256

// checkSnapshot reports whether the placement's status is about the hub's objects as they are now.
// If so the verdict has only warnings, and otherwise it is the placement's.
func checkSnapshot(obj *unstructured.Unstructured, env Env) (_ Verdict, isCurrent bool) {
	index, _ := field(obj.Object, "status", "observedResourceIndex").(string)
	if index == "" {
		return Verdict{}, true // The members are on different snapshots, or on none, and the placement is not rolled out.
	}
	parts, err := snapshotParts(obj, index, env)
	switch {
	case errors.Is(err, ErrLeftOut):
		return Verdict{}, true
	case err != nil:
		return verdict(Unknown, RelatedNotRead, "its resource snapshot has not been read: %v", err), false
	case parts == nil || parts[0].GetLabels()[latestSnapshotLabel] != "true":
		return notYet(StaleStatus, "its status is about snapshot %s, which is not the latest", index), false
	}
	changed, err := firstChanged(parts, env)
	seen, _ := time.Parse(time.RFC3339, parts[0].GetAnnotations()[changeSeenAnnotation])
	due := env.toLocal(seen).Add(longestSnapshotDelay)
	switch {
	case changed != "":
		return notYet(StaleStatus, "its status is about snapshot %s, and %s has changed on the hub since", index, changed), false
	case env.Now.Before(due):
		v := notYet(StaleStatus, "its status is about snapshot %s, and the hub has noticed a change since; one that was undone counts for %s", index, longestSnapshotDelay)
		v.Recheck = due
		return v, false
	case mayStillBeRead(err):
		return verdict(Unknown, RelatedNotRead, "an object that it selects has not been read: %v", err), false
	case apierrors.IsForbidden(err):
		return Verdict{}.warn("an object that it selects cannot be read, so a change to that counts only once the hub has noticed it: %v", err), true
	}
	return Verdict{}, true
}

// snapshotParts returns the objects that together are one snapshot, or nil if one of them does not exist.
func snapshotParts(obj *unstructured.Unstructured, index string, env Env) (parts []*unstructured.Unstructured, _ error) {
	q := Query{
		Kind:      schema.GroupVersionKind{Group: placementGroup, Version: "v1beta1", Kind: strings.TrimSuffix(obj.GetKind(), "Placement") + "Snapshot"},
		Namespace: obj.GetNamespace(), Name: fmt.Sprintf("%s-%s-snapshot", obj.GetName(), index),
	}
	for {
		found, err := env.find(q)
		if len(found) == 0 {
			return nil, err
		}
		parts = append(parts, found[0])
		if count, _ := integer(parts[0].GetAnnotations()[snapshotPartsAnnotation]); int64(len(parts)) >= min(count, maxSnapshotParts) {
			return parts, nil
		}
		q.Name = fmt.Sprintf("%s-%s-%d", obj.GetName(), index, len(parts)-1)
	}
}

// firstChanged names an object of the snapshot that is different on the hub, or gone. Of the
// errors it prefers one that may pass. It asks for all objects, so that they are loaded at once.
func firstChanged(parts []*unstructured.Unstructured, env Env) (changed string, unread error) {
	for _, part := range parts {
		selected, _ := field(part.Object, "spec", "selectedResources").([]any)
		for _, item := range selected {
			fields, _ := item.(map[string]any)
			taken := &unstructured.Unstructured{Object: fields}
			live, err := env.find(Query{Kind: taken.GroupVersionKind(), Namespace: taken.GetNamespace(), Name: taken.GetName()})
			switch {
			case err != nil && !mayStillBeRead(unread):
				unread = err
			case err == nil && (len(live) == 0 || !sameAsSnapshot(taken, live[0])):
				changed = cmp.Or(changed, taken.GetKind()+" "+strings.TrimPrefix(taken.GetNamespace()+"/"+taken.GetName(), "/"))
			}
		}
	}
	return changed, unread
}

// sameAsSnapshot allows for what the hub leaves out of a snapshot. Of a Secret, only the metadata is ever read.
func sameAsSnapshot(taken, live *unstructured.Unstructured) bool {
	if live.GetDeletionTimestamp() != nil || !reflect.DeepEqual(taken.GetLabels(), live.GetLabels()) ||
		!isSubset(field(taken.Object, "metadata", "annotations"), field(live.Object, "metadata", "annotations")) {
		return false
	}
	// The hub drops the values that its own API server has allocated to these.
	partial := slices.Contains([]string{"Service", "Job.batch", "PersistentVolumeClaim"}, taken.GroupVersionKind().GroupKind().String())
	return isSecret(taken) || isSubset(contentOf(taken), contentOf(live)) && (partial || isSubset(contentOf(live), contentOf(taken)))
}

func contentOf(obj *unstructured.Unstructured) map[string]any {
	content := map[string]any{}
	for name, value := range obj.Object {
		if name != "metadata" && name != "status" {
			content[name] = value
		}
	}
	return content
}

// isSubset reports whether a JSON value has no field that the other lacks, or has with another value.
func isSubset(part, whole any) bool {
	switch part := part.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := whole.(map[string]any)
		for name, value := range part {
			if !isSubset(value, fields[name]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := whole.([]any)
		return slices.EqualFunc(part, items, isSubset)
	}
	return part == whole
}
