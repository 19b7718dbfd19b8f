package managed_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/upyet/upyet/internal/object/managed"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// entries parses managedFields.
func entries(t *testing.T, recorded string) []managed.Entry {
	return managed.Entries(tc.Parse(t, "{apiVersion: v1, kind: A, metadata: {managedFields: ["+recorded+"]}}"))
}

// owned parses the fieldsV1 of one manager.
func owned(t *testing.T, fields string) managed.Fields {
	all, _ := managed.Split(entries(t, "{manager: a, fieldsV1: {"+fields+"}}"), func(managed.Entry) bool { return true })
	return all
}

func parse(t *testing.T, fields string) map[string]any {
	return tc.Parse(t, "{apiVersion: v1, kind: A, "+fields+"}").Object
}

func managers(entries []managed.Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Manager)
	}
	return names
}

func TestEntriesAreOldestFirstAndOwnTheirFields(t *testing.T) {
	all := entries(t, `{manager: new, time: "2026-01-02T00:00:00Z", fieldsV1: {"f:spec": {"f:replicas": {}}}},
		{manager: old, time: "2026-01-01T00:00:00Z", fieldsV1: {"f:spec": {"f:paused": {}}}},
		{manager: timeless, fieldsV1: {"f:spec": {"f:replicas": {}}}}, {manager: empty}, {manager: unreadable, fieldsV1: {"k:{": {}}}`)
	if got := managers(all); !slices.Equal(got, []string{"timeless", "old", "new"}) {
		t.Errorf("got the entries %q", got)
	}
	if got := managers(managed.Owners(all, managed.Replicas())); !slices.Equal(got, []string{"timeless", "new"}) {
		t.Errorf("got the owners %q", got)
	}
}

func TestFieldsTellAValueFromItsParts(t *testing.T) {
	f := owned(t, `"f:leaf": {}, "f:made": {".": {}, "f:a": {}}, "f:shared": {"f:a": {}}`)
	for name, want := range map[string][4]bool{
		"leaf": {true, true, false, true}, "made": {true, true, true, false}, "shared": {true, false, true, false}, "other": {},
	} {
		child := f.Field(name)
		if got := [4]bool{child.Any(), child.Itself(), child.Parts(), child.Whole()}; got != want {
			t.Errorf("%s: Any, Itself, Parts and Whole are %v, want %v", name, got, want)
		}
	}
}

func TestLookup(t *testing.T) {
	obj := parse(t, "a.b: dotted, unset: null, set: [p, q], secrets: [{n1: 1}], ports: [{port: 53, protocol: UDP, id: udp}, {port: 53, id: tcp}]")
	key := fieldpath.KeyByFields
	for want, path := range map[string][]any{
		"dotted true":    {"a.b"},
		"<nil> true":     {"unset"},
		"udp true":       {"ports", key("port", 53, "protocol", "UDP"), "id"},
		"tcp true":       {"ports", key("port", 53, "protocol", "TCP"), "id"},
		"map[n1:1] true": {"secrets", key("name", "")},
		"p true":         {"set", 0},
		"q true":         {"set", value.NewValueInterface("q")},
	} {
		if found, ok := managed.Lookup(obj, fieldpath.MakePathOrDie(path...)); fmt.Sprint(found, " ", ok) != want {
			t.Errorf("%v: got %v and %t, want %s", path, found, ok, want)
		}
	}
	for _, path := range [][]any{{"a", "b"}, {"unset", "a"}, {"set", 2}, {"set", "a"}, {"a.b", 0}, {"ports", key("port", 80, "protocol", "TCP")}} {
		if found, ok := managed.Lookup(obj, fieldpath.MakePathOrDie(path...)); ok {
			t.Errorf("%v: got %v", path, found)
		}
	}
}

func TestRemoveDeletesOnlyAFieldOfAMap(t *testing.T) {
	obj, item := parse(t, "items: [{name: a, v: 1}]"), fieldpath.KeyByFields("name", "a")
	for _, path := range [][]any{{"items", item, "v"}, {"items", item}, {"absent", "v"}} {
		managed.Remove(obj, fieldpath.MakePathOrDie(path...))
	}
	if got := fmt.Sprint(obj["items"]); got != "[map[name:a]]" {
		t.Errorf("got %s", got)
	}
}

func TestKeysOfAManifestsItems(t *testing.T) {
	const peers = `'k:{"name":"a","zone":"far"}': {"f:name": {}}, 'k:{"name":"a","zone":"local"}': {"f:name": {}}`
	for name, c := range map[string]struct{ owned, items, want string }{
		"an atomic list":                 {"", "a", "[]"},
		"a map":                          {`"f:a": {}`, "a", "[]"},
		"a set":                          {`'v:"a"': {}, 'v:"b"': {}`, "b, c", `[[="b"] [="c"]]`},
		"a name is never guessed":        {`'k:{"name":"a"}': {}`, "{}", `[[name=""]]`},
		"nor is a protocol":              {`'k:{"port":53,"protocol":"UDP"}': {}`, "{port: 53}", `[[port=53,protocol="TCP"]]`},
		"a default that is in the owned": {peers, "{name: a}, {name: a, zone: far}", `[[name="a",zone="local"] [name="a",zone="far"]]`},
		"a new item with a default":      {peers, "{name: b}", `[[name="b",zone=""]]`},
	} {
		list := owned(t, `"f:list": {`+c.owned+`}`).Field("list")
		var got []fieldpath.PathElement
		if keys, keyed := managed.KeysOf(managed.Fields{}, list); keyed {
			got = keys.OfManifest(parse(t, "items: ["+c.items+"]")["items"].([]any), list)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestKindsOfManager(t *testing.T) {
	for manager, want := range map[string][3]bool{
		"kubectl-edit": {true, false, true}, "helm": {true, false, false}, "kustomize-controller": {true, false, false},
		"kube-controller-manager": {false, true, false}, "cert-manager-cainjector": {false, true, false}, "flagger": {false, true, false},
		"Mozilla": {false, false, true}, "ocean": {},
	} {
		if got := [3]bool{managed.IsTool(manager), managed.IsController(manager), managed.IsManual(manager)}; got != want {
			t.Errorf("%s: IsTool, IsController and IsManual are %v, want %v", manager, got, want)
		}
	}
}

func TestRemoveOthersKeepsWhatIsSharedOrNobodys(t *testing.T) {
	obj := parse(t, "map: {ours: 1, shared: 1, theirs: 1, default: 1}, whole: {a: 1}, items: [{name: theirs, default: 1}, {name: ours, theirs: 1}, {name: nobodys}]")
	own := owned(t, `"f:map": {"f:ours": {}, "f:shared": {}}, "f:items": {'k:{"name":"ours"}': {".": {}, "f:name": {}}}`)
	others := owned(t, `"f:map": {".": {}, "f:shared": {}, "f:theirs": {}}, "f:whole": {"f:a": {}},
		"f:items": {'k:{"name":"ours"}': {"f:theirs": {}}, 'k:{"name":"theirs"}': {".": {}, "f:name": {}}}`)
	managed.RemoveOthers(obj, own, others)
	if diff := cmp.Diff(parse(t, "map: {ours: 1, shared: 1, default: 1}, items: [{name: ours}, {name: nobodys}]"), obj); diff != "" {
		t.Errorf("-want +got\n%s", diff)
	}
}
