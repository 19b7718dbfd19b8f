package metawatch

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// parse reads objects written as NAME@VERSION, or as NAME@VERSION@UID.
func parse(text string) (objects []*metav1.PartialObjectMetadata) {
	for field := range strings.FieldsSeq(text) {
		name, rest, _ := strings.Cut(field, "@")
		version, uid, _ := strings.Cut(rest, "@")
		objects = append(objects, &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version, UID: types.UID(uid)}})
	}
	return objects
}

func ignore(watch.EventType, *metav1.PartialObjectMetadata) {}

func TestCheckPassesOnceTheWatchHasCaughtUpWithTheList(t *testing.T) {
	for name, c := range map[string]struct {
		stored, listed string
		// events are what it takes to pass. A name that begins with a minus is a deletion.
		events string
	}{
		"nothing has changed":               {"a@1 b@2", "a@1 b@2", ""},
		"a change is on its way":            {"a@1", "a@4", "a@3 a@4"},
		"an addition is on its way":         {"a@1", "a@1 b@4", "b@4"},
		"a deletion is on its way":          {"a@1 b@2", "a@1", "-b@4"},
		"all differences count":             {"a@1 b@2", "a@4 c@5", "-b@3 a@4 c@5"},
		"a short-lived object is no match":  {"a@1", "a@5", "b@3 -b@4 a@5"},
		"the object was recreated":          {"a@1@old", "a@1@new", "a@1@new"},
		"the watch has overtaken the list":  {"a@1", "a@4", "b@11"},
		"the list's own version is not yet": {"a@1", "a@4", "b@10 a@4"},
		"versions that are not numbers":     {"a@1", "a@y", "b@z a@y"},
	} {
		t.Run(name, func(t *testing.T) {
			objects, lastEvent := store{}, "2"
			objects.replace(parse(c.stored), ignore)
			check := &check{resourceVersion: "10", pending: objects.diff(parse(c.listed))}
			for _, obj := range parse(c.events) {
				if check.passed(lastEvent) {
					t.Fatalf("it passed before the event %s@%s", obj.Name, obj.ResourceVersion)
				}
				if name, deleted := strings.CutPrefix(obj.Name, "-"); deleted {
					obj.Name = name
					objects.remove(obj, ignore)
				} else {
					objects.put(obj, ignore)
				}
				lastEvent = obj.ResourceVersion
				check.observe(objects, NameOf(obj))
			}
			if !check.passed(lastEvent) {
				t.Errorf("it still waits for %v", check.pending)
			}
		})
	}
}

func TestReplaceEmitsOnlyTheDifference(t *testing.T) {
	objects := store{}
	objects.replace(parse("same@1 changed@2 recreated@3@old gone@4"), ignore)
	var got []string
	objects.replace(parse("same@1 changed@5 recreated@6@new added@7"), func(event watch.EventType, obj *metav1.PartialObjectMetadata) {
		got = append(got, string(event)+" "+obj.Name)
	})
	if want := "DELETED gone, MODIFIED changed, DELETED recreated, ADDED recreated, ADDED added"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
