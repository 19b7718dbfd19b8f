package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/internal/deploy/diff"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestBetween(t *testing.T) {
	type differences = []diff.Difference
	for name, c := range map[string]struct {
		kind, desired, live string
		ignoreLiveOnly      bool
		want                differences
	}{
		"the server's own fields": {
			desired: "metadata: {name: a}",
			live:    "metadata: {name: a, uid: u, generation: 2, ownerReferences: [{name: o}], annotations: {deployment.kubernetes.io/revision: '2'}}, status: {a: b}",
		},
		"each side": {
			desired: "spec: {a/b: 1, gone: x, empty: ''}", live: "spec: {a/b: 2, new: [1], empty: x}",
			want: differences{{Path: "/spec/a~1b", Desired: "1", Live: "2"}, {Path: "/spec/empty", Desired: `""`, Live: "x"}, {Path: "/spec/gone", Desired: "x"}, {Path: "/spec/new", Live: "[1]"}},
		},
		"only the desired fields": {desired: "spec: {a: 1}", live: "spec: {a: 1, b: 2}", ignoreLiveOnly: true},
		"integers that a float would merge": {
			desired: "spec: {a: 9007199254740993}", live: "spec: {a: 9007199254740992}",
			want: differences{{Path: "/spec/a", Desired: "9007199254740993", Live: "9007199254740992"}},
		},
		"a long value is cut between characters": {
			desired: "spec: {a: x" + strings.Repeat("é", 200) + "}", live: "spec: {}",
			want: differences{{Path: "/spec/a", Desired: "x" + strings.Repeat("é", 127) + "…"}},
		},
		"a Secret, and a copy of its data": {
			kind: "Secret", desired: "metadata: {name: a}, stringData: {k: one}", live: "metadata: {name: a, annotations: {copy: two}}, data: {k: dHdv}",
			want: differences{{Path: "/data/k", Desired: "(redacted)", Live: "(redacted)"}, {Path: "/metadata/annotations", Live: "(redacted)"}},
		},
	} {
		if c.kind == "" {
			c.kind = "Thing"
		}
		const form = "{apiVersion: v1, kind: %s, %s}"
		got, err := diff.Between(tc.Parse(t, fmt.Sprintf(form, c.kind, c.desired)), tc.Parse(t, fmt.Sprintf(form, c.kind, c.live)), diff.Options{IgnoreClusterLocal: true, IgnoreLiveOnly: c.ignoreLiveOnly})
		if d := cmp.Diff(c.want, got); err != nil || d != "" {
			t.Errorf("%s: %v\n%s", name, err, d)
		}
	}
}

func TestDifferencesAreCapped(t *testing.T) {
	var pairs []string
	for i := range 500 {
		pairs = append(pairs, fmt.Sprintf("k%03d: v", i))
	}
	got, err := diff.Between(tc.Parse(t, tc.ConfigMap("a", pairs...)), tc.Parse(t, tc.ConfigMap("a")), diff.Options{})
	if err != nil || len(got) != 100 || got[99].Path != "/data/k099" {
		t.Errorf("got %d and %v", len(got), err)
	}
}

func TestEqual(t *testing.T) {
	const form = "{apiVersion: v1, kind: Thing, %s}"
	base := tc.Parse(t, fmt.Sprintf(form, "metadata: {name: a}, spec: {a: 1}"))
	for other, want := range map[string]bool{
		"metadata: {name: a, resourceVersion: '2', managedFields: [{manager: m}]}, spec: {a: 1}, status: {a: b}": true,
		"metadata: {name: a, labels: {}, annotations: {}}, spec: {a: 1}":                                         true,
		"metadata: {name: a}, spec: {a: 2}":                                                                      false,
		"metadata: {name: a, labels: {a: b}}, spec: {a: 1}":                                                      false,
		"metadata: {name: a, ownerReferences: [{name: o}]}, spec: {a: 1}":                                        false,
	} {
		obj := tc.Parse(t, fmt.Sprintf(form, other))
		differences, err := diff.Between(base, obj, diff.Options{})
		if got := diff.Equal(base, obj); got != want || err != nil || (len(differences) == 0) != want {
			t.Errorf("%s: Equal is %t, and Between returns %v and %v", other, got, differences, err)
		}
	}
}
