package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/diff"
)

func TestBetween(t *testing.T) {
	type differences = []api.Difference
	for name, c := range map[string]struct {
		kind, hub, member string
		onlyHubs          bool
		want              differences
	}{
		"the server's own fields": {
			hub:    "metadata: {name: a}",
			member: "metadata: {name: a, uid: u, generation: 2, ownerReferences: [{name: o}], annotations: {deployment.kubernetes.io/revision: '2'}}, status: {a: b}",
		},
		"each side": {
			hub: "spec: {a/b: 1, gone: x, empty: ''}", member: "spec: {a/b: 2, new: [1], empty: x}",
			want: differences{{Path: "/spec/a~1b", Hub: "1", Member: "2"}, {Path: "/spec/empty", Hub: `""`, Member: "x"}, {Path: "/spec/gone", Hub: "x"}, {Path: "/spec/new", Member: "[1]"}},
		},
		"only the hub's fields": {hub: "spec: {a: 1}", member: "spec: {a: 1, b: 2}", onlyHubs: true},
		"integers that a float would merge": {
			hub: "spec: {a: 9007199254740993}", member: "spec: {a: 9007199254740992}",
			want: differences{{Path: "/spec/a", Hub: "9007199254740993", Member: "9007199254740992"}},
		},
		"a long value is cut between characters": {
			hub: "spec: {a: x" + strings.Repeat("é", 200) + "}", member: "spec: {}",
			want: differences{{Path: "/spec/a", Hub: "x" + strings.Repeat("é", 127) + "…"}},
		},
		"a Secret, and a copy of its data": {
			kind: "Secret", hub: "metadata: {name: a}, stringData: {k: one}", member: "metadata: {name: a, annotations: {copy: two}}, data: {k: dHdv}",
			want: differences{{Path: "/data/k", Hub: "(redacted)", Member: "(redacted)"}, {Path: "/metadata/annotations", Member: "(redacted)"}},
		},
	} {
		if c.kind == "" {
			c.kind = "Thing"
		}
		const form = "{apiVersion: v1, kind: %s, %s}"
		got, err := diff.Between(tc.Parse(t, fmt.Sprintf(form, c.kind, c.hub)), tc.Parse(t, fmt.Sprintf(form, c.kind, c.member)), c.onlyHubs)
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
	got, err := diff.Between(tc.Parse(t, tc.ConfigMap("a", pairs...)), tc.Parse(t, tc.ConfigMap("a")), false)
	if err != nil || len(got) != 100 || got[99].Path != "/data/k099" {
		t.Errorf("got %d and %v", len(got), err)
	}
}
