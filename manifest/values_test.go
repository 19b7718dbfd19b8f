package manifest_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line overrides.
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000")
	os.Exit(m.Run())
}

// The reference is kubectl's own conversion from YAML to JSON.
func TestValuesReadAsInKubectl(t *testing.T) {
	value := rapid.OneOf(
		rapid.SampledFrom([]string{
			"yes", "No", "ON", "oN", "y", "~", "", "0644", "0o17", "0x1F", "0b11", "1_000", "1e3", "1.0", "1.10", "08", "12:30", "2026-01-01", "2026-01-01T00:00:00Z",
			"9223372036854775807", "9223372036854775808", "1e16", `"yes"`, "'010'", "!!str 12", "!!int '12'", "!!binary aGk=", "=", "|\n  a\n  b", ">-\n  a\n  b", "{<<: {a: 1, b: 1}, b: 2}",
			"{a: 2, <<: {a: 1, b: 1}}", "{<<: [{a: 1}, {a: 2, b: 2}]}",
		}),
		rapid.StringMatching(`[-+.]?[0-9][0-9_.xobeE+a-]{0,5}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		text := configMap("a") + "value: " + value.Draw(t, "value") + "\n"
		var want unstructured.Unstructured
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil || want.UnmarshalJSON(data) != nil {
			t.Skip("kubectl rejects it")
		}
		set, err := load(text)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.Object, set.Objects[0].Object); diff != "" {
			t.Fatal(diff)
		}
	})
}

// The reference is the decoder that kubectl reads files with.
func TestBlockScalarAtTheEndReadsAsInKubectl(t *testing.T) {
	for _, style := range []string{"|", "|-", "|+", ">", ">-", ">+", "|2"} {
		for _, end := range []string{"", " ", "\n", "\n\n", "\n  ", "\n   ", "\n\n ", "\n# note", "\n---", "\n\n---\n", "\n..."} {
			for _, newline := range []string{"\n", "\r\n"} {
				text := strings.ReplaceAll(configMap("a")+"value: "+style+"\n  one\n  two"+end, "\n", newline)
				var want unstructured.Unstructured
				if err := utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096).Decode(&want); err != nil {
					t.Fatal(err)
				}
				set, err := load(text)
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(want.Object, set.Objects[0].Object); diff != "" {
					t.Errorf("%q: %s", text, diff)
				}
			}
		}
	}
}

func TestKeysStayAsWritten(t *testing.T) {
	set, err := load(configMap("a") + "data: {on: a, 9000: b, y: c}\n")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]any{"on": "a", "9000": "b", "y": "c"}, set.Objects[0].Object["data"]); diff != "" {
		t.Error(diff)
	}
}
