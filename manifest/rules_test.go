package manifest_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/manifest"
)

func loadRules(t *testing.T, text string) (*health.Rules, error) {
	return manifest.LoadRules(t.Context(), manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(text)})
}

func TestShapesOfARuleFile(t *testing.T) {
	const rule = "{apiVersion: example.com/v1, kind: Cache, current: status.up}"
	const list = "# ours\n- apiVersion: example.com/v1\n  kind: Cache\n  current: status.up\n"
	const kustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\nspec:\n  healthCheckExprs:\n  - " + rule + "\n"
	for name, c := range map[string]struct{ text, line string }{
		"a list":                {list, "2"},
		"one rule":              {rule, "1"},
		"JSON":                  {"[\n" + `{"apiVersion": "example.com/v1", "kind": "Cache", "current": "status.up"}]`, "2"},
		"a Kustomization":       {kustomization, "6"},
		"among other objects":   {configMap("a") + "---\n" + kustomization, "11"},
		"its field alone":       {"healthCheckExprs: [" + rule + "]", "1"},
		"in a List":             {"{apiVersion: v1, kind: List, items: [{spec: {healthCheckExprs: [" + rule + "]}}]}", "1"},
		"repeated":              {list + "---\n# none\n---\n" + list, "2"},
		"as PowerShell has it":  {encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(list, "\n", "\r\n")), "2"},
		"with empty extra keys": {list + "  failed:\n  inProgress: ''\n", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			rules, err := loadRules(t, c.text)
			if err != nil {
				t.Fatal(err)
			}
			m := rules.Method(schema.GroupKind{Group: "example.com", Kind: "Cache"})
			if m.DecidedBy != health.UserRule || m.Rule.Current != "status.up" || m.Source != "<stdin>:"+c.line {
				t.Errorf("got %+v", m)
			}
		})
	}
}

func TestRuleErrorsNameTheLine(t *testing.T) {
	const head = "- apiVersion: example.com/v1\n  kind: Cache\n"
	for text, want := range map[string]string{
		head + "  current: status.up ==\n":                              "<stdin>:3: current: does not compile",
		head + "  current: true\n  failed: |\n    status.a ||\n    )\n": "<stdin>:6: failed: does not compile",
		head + "  current: >-\n    status.a ==\n":                       "<stdin>:4: current: does not compile",
		head + "  failed: status.down\n":                                "<stdin>:1: current: a rule needs",
		head + "  healthy: status.up\n":                                 `<stdin>:3: a rule has no field "healthy"`,
		head + "  current: [a]\n":                                       "<stdin>:3: current must be text",
		head + "  current: !has(status.error)\n":                        "<stdin>:3: Kubernetes knows no custom YAML tags; quote",
		head + "  current: true\n" + head + "  current: false\n":        "<stdin>:5: kind: Cache.example.com already has a different rule at <stdin>:1",
		"- {kind: Cache, current: true}":                                "<stdin>:1: apiVersion:",
		"# nothing\n":                                                   "<stdin>: it holds no rule",
		configMap("a"):                                                  "<stdin>: it holds no rule",
		"hello":                                                         "<stdin>:1: expected a rule",
		strings.Repeat("- {}\n", 2) + "- 3":                             "<stdin>:3: expected a rule",
	} {
		if _, err := loadRules(t, text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
