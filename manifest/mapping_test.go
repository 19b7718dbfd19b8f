package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/manifest"
)

// rendered is how Helm begins a document.
const rendered = "---\n# Source: shop/templates/web.yaml\n"

func TestRepeatedKeyIsAcceptedOnlyFromHelm(t *testing.T) {
	twice := func(name string) string { return configMap(name) + "data: {k: first, k: last}\n" }
	warning := func(line int) string {
		return fmt.Sprintf(`<stdin>:%d: the key "k" appears twice in what Helm rendered; the last wins`, line)
	}
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"a template":            {rendered + "# note\n\n" + twice("a"), []string{warning(9)}},
		"two documents":         {rendered + twice("a") + rendered + twice("b"), []string{warning(7), warning(14)}},
		"a subchart":            {"# Source: shop/charts/db/templates/a b.yaml\n" + twice("a"), []string{warning(6)}},
		"a file in crds":        {"---\n# Source: shop/crds/all.yaml\n---\n" + twice("a") + "---\n" + twice("b"), []string{warning(8), warning(14)}},
		"the comment above ---": {"# Source: shop/templates/web.yaml\n---\n" + twice("a"), []string{warning(7)}},
		"CRLF":                  {strings.ReplaceAll(rendered+twice("a"), "\n", "\r\n"), []string{warning(7)}},
		"a List":                {rendered + "kind: List\nitems:\n- " + strings.ReplaceAll(twice("a"), "\n", "\n  "), []string{warning(9)}},
		"an alias":              {rendered + configMap("a") + "x: &x {k: first, k: last}\ndata: *x\n", []string{warning(7)}},

		"a person's file":         {twice("a"), nil},
		"one that follows Helm's": {rendered + configMap("a") + "---\n" + twice("b"), nil},
		"one before Helm's":       {twice("b") + rendered + configMap("a"), nil},
		"a link to a source":      {"# Source: https://example.com/templates/a.yaml\n" + twice("a"), nil},
		"a comment further down":  {twice("a") + "# Source: shop/templates/web.yaml\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			set, err := load(c.text)
			if diff := cmp.Diff(c.want, set.Warnings); diff != "" || strings.Contains(fmt.Sprint(err), `"k" appears twice`) != (c.want == nil) {
				t.Error(err, diff)
			}
			for _, obj := range set.Objects {
				if diff := cmp.Diff(map[string]any{"k": "last"}, obj.Object["data"]); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}

func TestTwoMergeKeysAreAnError(t *testing.T) {
	for _, head := range []string{"\n\n", rendered} {
		writeFiles(t, map[string]string{
			"a.yaml":             head + configMap("a") + "  labels: &a {k: a}\n  annotations: &b {k: b}\ndata:\n  <<: *a\n  <<: *b\n",
			"kustomization.yaml": "resources: [a.yaml]",
		})
		for _, in := range []manifest.Input{{Paths: []string{"a.yaml"}}, {Kustomize: "."}} {
			_, err := manifest.Load(t.Context(), in)
			if got := fmt.Sprint(err); !strings.Contains(got, "a.yaml:11: << appears twice") || !strings.Contains(got, "<<: [*a, *b]") {
				t.Errorf("%+v: got %v", in, err)
			}
		}
	}
}

func TestMergeThatOverridesAKeyWarns(t *testing.T) {
	set, err := load(configMap("a") + "data:\n  k: own\n  same: a\n  <<: {k: merged, same: a}\n")
	want := []string{`<stdin>:8: << overrides the key "k" above it, as in kubectl; put << first to keep that value`}
	if diff := cmp.Diff(want, set.Warnings); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
