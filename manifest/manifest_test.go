package manifest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/upyet/upyet/manifest"
)

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func jsonConfigMap(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

func load(text string) (manifest.Set, error) {
	return manifest.Load(context.Background(), manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(text), Namespace: "default"})
}

// locations lists each object as NAME@LINE.
func locations(set manifest.Set) string {
	var out []string
	for _, obj := range set.Objects {
		out = append(out, fmt.Sprintf("%s%s@%d", obj.GetName(), obj.GetGenerateName(), obj.Source.Line))
	}
	return strings.Join(out, " ")
}

// writeFiles creates the files in a new working directory.
func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func encode(e encoding.Encoding, text string) string {
	encoded, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

func TestShapesOfInput(t *testing.T) {
	const generated = "{apiVersion: v1, kind: Pod, metadata: {generateName: run-}}\n"
	for name, c := range map[string]struct{ text, want string }{
		"documents":               {"---\n# only a comment\n---\n" + configMap("a") + "...\n--- # note\n" + configMap("b") + "---\nnull\n---\n{}\n", "a@4 b@10"},
		"--- inside a text":       {configMap("a") + "data:\n  file: |\n    ---\n    kind: x\n", "a@1"},
		"a List":                  {"apiVersion: v1\nkind: List\nitems:\n- " + jsonConfigMap("a") + "\n- {apiVersion: v1, kind: List, items: [" + jsonConfigMap("b") + "]}\n", "a@4 b@5"},
		"a typed list":            {`{"apiVersion": "v1", "kind": "ConfigMapList", "items": [` + "\n" + `{"metadata": {"name": "a"}}]}`, "a@2"},
		"a kind that ends so":     {"{apiVersion: example.com/v1, kind: AllowList, metadata: {name: a}, items: [x]}", "a@1"},
		"a stream of JSON":        {jsonConfigMap("a") + "\n\n\t" + jsonConfigMap("b"), "a@1 b@3"},
		"a JSON array":            {"[\n" + jsonConfigMap("a") + "]", "a@2"},
		"JSON between ---":        {jsonConfigMap("a") + "\n---\n" + jsonConfigMap("b"), "a@1 b@3"},
		"JSON that YAML rejects":  {`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": "\ud83d\ude00"}}`, "a@1"},
		"an exact repeat":         {configMap("a") + "---\n" + configMap("a") + "  namespace: default\n", "a@1"},
		"a name in two places":    {configMap("a") + "---\n" + configMap("a") + "  namespace: other\n", "a@1 a@6"},
		"generateName twice":      {generated + "---\n" + generated, "run-@1 run-@3"},
		"a key twice, but equal":  {configMap("a") + "  name: a\n", "a@1"},
		"an anchor and its alias": {"kind: List\nitems:\n- &a " + jsonConfigMap("a") + "\n- <<: *a\n  metadata: {name: b}\n", "a@3 b@4"},
	} {
		t.Run(name, func(t *testing.T) {
			if set, err := load(c.text); err != nil || locations(set) != c.want {
				t.Errorf("got %q and %v, want %q", locations(set), err, c.want)
			}
		})
	}
}

func TestEncodingsAndLineEndingsReadTheSame(t *testing.T) {
	for _, clean := range []string{
		configMap("a") + "data:\n  note: café ☕ 😀 \uFFFD\n  script: |\n    one\n    two\n---\n" + configMap("b"),
		"[\n" + jsonConfigMap("a") + ",\n" + jsonConfigMap("b") + "\n]\n",
	} {
		want, err := load(clean)
		if err != nil {
			t.Fatal(err)
		}
		windows := strings.ReplaceAll(clean, "\n", "\r\n")
		for name, text := range map[string]string{
			"BOM":               "\uFEFF" + clean,
			"CRLF":              windows,
			"PowerShell":        encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), windows),
			"UTF-16BE":          encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
			"joined UTF-16":     encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.Replace(clean, "---\n", "---\n\uFEFF", 1)),
			"joined with a BOM": strings.Replace(clean, "---\n", "---\n\uFEFF", 1),
			"Ctrl-Z":            clean + "\x1a",
			"no last newline":   strings.TrimSuffix(clean, "\n"),
		} {
			if got, err := load(text); err != nil || !cmp.Equal(want, got) {
				t.Errorf("%s: %v %s", name, err, cmp.Diff(want, got))
			}
		}
	}
}

func TestUnsupportedEncodingsAreErrors(t *testing.T) {
	const want = "a.yaml:1: this has a zero byte, as UTF-32 and UTF-16 with no byte order mark do; save the file as UTF-8"
	for name, e := range map[string]encoding.Encoding{
		"UTF-16LE with no BOM": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE with no BOM": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-32LE":             utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"UTF-32BE":             utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
		"UTF-32LE with no BOM": utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
	} {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{configMap("a") + "data: {note: café}\n", jsonConfigMap("a")} {
				writeFiles(t, map[string]string{"a.yaml": encode(e, text), "kustomization.yaml": "resources: [a.yaml]"})
				for _, in := range []manifest.Input{{Paths: []string{"a.yaml"}}, {Kustomize: "."}} {
					if _, err := manifest.Load(t.Context(), in); err == nil || !strings.HasSuffix(err.Error(), want) {
						t.Errorf("%+v: got %v", in, err)
					}
				}
			}
		})
	}
}

func TestErrorsNameTheLineAndNeverAValue(t *testing.T) {
	a := configMap("a")
	bomb := a + "x0: &x0 [a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("x%d: &x%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*x%d, ", i-1), 8))
	}
	for _, c := range []struct{ text, want string }{
		{"", "<stdin>: the input holds no object"},
		{"# nothing\n---\n", "holds no object"},
		{a + "---\n" + a + " bad: indent\n", ":10: not valid YAML"},
		{a + "\tlabels: {}\n", "a tab indents line 5"},
		{"```yaml\n" + a, "line 1 is a Markdown fence"},
		{"apiVersion:\u00a0v1\nkind: Pod\n", "line 1 has a no-break space"},
		{configMap("{{ .Values.name }}"), ":4: a key must be text; if this is a {{ template }}"},
		{a + "data: {password: *hunter2}\n", ":5: not valid YAML: an alias names no anchor"},
		{a + "data:\n  password: !hunter2\n", ":6: Kubernetes knows no custom YAML tags"},
		{a + "data: {x: .inf}\n", ":5: JSON has no infinity"},
		{a + configMap("b"), `:7: the key "metadata" appears twice`},
		{a + "---\n" + a + "data: {}\n", ":6: ConfigMap a is also defined, differently, at <stdin>:1"},
		{a + "---\nreplicas: 3\n", ":6: an object needs apiVersion and kind"},
		{"apiVersion: v1\nkind: Pod\n", ":1: this Pod needs a metadata.name"},
		{strings.Replace(a, "v1", "../v1", 1), ":1: apiVersion must look like"},
		{configMap("404"), ":4: metadata.name must be text"},
		{configMap("a/b"), ":4: metadata.name may not contain '/'"},
		{a + "  labels:\n    beta: true\n", `:6: the value of "beta" in the labels of ConfigMap a must be text`},
		{"hunter2 is the password\n", ":1: expected an object"},
		{"<!DOCTYPE html>", "HTML"},
		{a + "data: {note: caf\xe9}\n", ":5: this is not UTF-8"},
		{"\uFEFF" + a + "data: {note: caf\xe9}\n", ":5: this is not UTF-8"},
		{"\xff\xfea\x00b", "damaged UTF-16"},
		{"\xfe\xff\xff\xfd\xd8\x3d\x00a", "damaged UTF-16"}, // A real U+FFFD, then half a surrogate pair.
		{"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", "build it with -k"},
		{bomb, "aliases expand over the limit of 64 MiB"},
		{a + "x: &x " + strings.Repeat("a", 1<<20) + "\ny: [" + strings.Repeat("*x, ", 70) + "]", ":6: aliases expand over the limit"},
		{a + "x: &x [*x]\n", "over the limit"},
		{a + "x: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), ":5: values nest over the limit of 200"},
		{a + "x: " + strings.Repeat("[", 1<<20), "values nest over the limit"},
		{strings.Repeat(`{"a":`, 1<<20), ":1: values nest over the limit"},
	} {
		t.Run(c.want, func(t *testing.T) {
			set, err := load(c.text)
			var sourceErr *manifest.Error
			if !errors.As(err, &sourceErr) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") || set.Objects != nil {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestDirectories(t *testing.T) {
	writeFiles(t, map[string]string{
		"app/b.YML": configMap("b"), "app/a.json": jsonConfigMap("a"), "app/empty.yaml": "", "app/README.md": "# no", "app/._b.YML": "\x00\x05",
		"app/.git/x.yaml": "no", "app/sub/c.yaml": configMap("c"), "named.txt": configMap("d"), "only/deep/e.yaml": configMap("e"),
		"cut.json": "{\n\"kind\": \"List\",\n\"items\": [", "large.yaml": "",
	})
	if err := errors.Join(os.Symlink("..", "app/sub/loop"), os.Truncate("large.yaml", 129<<20)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path      string
		recursive bool
		want      string
	}{
		{"app", false, "a@1 b@1"},
		{"app", true, "a@1 b@1 c@1"},
		{"named.txt", false, "d@1"},
		{"only", false, "only: the input holds no object; add -R to read directories such as only/deep"},
		{"absent.yaml", false, "absent.yaml: no such file or directory"},
		{"cut.json", false, "cut.json:3: not valid JSON: it ends too early"},
		{"large.yaml", false, "large.yaml: it is over the limit of 128 MiB; split it"},
	} {
		set, err := manifest.Load(t.Context(), manifest.Input{Paths: []string{c.path}, Recursive: c.recursive})
		got := locations(set)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
}

func TestURLs(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/cut.yaml":
			w.Header().Set("Content-Length", "1000")
		case "/absent.yaml":
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, configMap("a"))
	}))
	defer server.Close()
	for path, want := range map[string]string{"/app.yaml": "/app.yaml:1", "/absent.yaml": "/absent.yaml: the server answered 404 not found", "/cut.yaml": "/cut.yaml: unexpected EOF"} {
		address := strings.Replace(server.URL, "://", "://user:hunter2@", 1) + path + "?token=hunter2"
		set, err := manifest.Load(t.Context(), manifest.Input{Paths: []string{address}})
		got := fmt.Sprint(err)
		if err == nil {
			got = set.Objects[0].Source.String()
		}
		if got != server.URL+want {
			t.Errorf("got %q, want %q", got, server.URL+want)
		}
	}
}

func TestOnlyHooksThatAnInstallWouldNotCreateAreLeftOut(t *testing.T) {
	hook := func(name, events string) string {
		return configMap(name) + "  annotations: {helm.sh/hook: \"" + events + "\"}\n---\n"
	}
	set, err := load(hook("a", "test") + hook("a", "pre-install") + hook("b", "pre-delete, post-rollback") + hook("c", "post-upgrade,pre-rollback"))
	if err != nil || locations(set) != "a@7 c@19" || len(set.Warnings) != 2 || !strings.Contains(set.Warnings[0], "<stdin>:1: ConfigMap a is a Helm test hook") {
		t.Errorf("got %s, %v and %v", locations(set), set.Warnings, err)
	}
}

func TestKustomize(t *testing.T) {
	writeFiles(t, map[string]string{
		"base/kustomization.yaml":    "resources: [both.yaml]",
		"base/both.yaml":             encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), configMap("a")+"---\n"+configMap("b")),
		"prod/kustomization.yaml":    "resources: [../base]\nnamePrefix: prod-",
		"broken/kustomization.yaml":  "resources: [bad.yaml]",
		"broken/bad.yaml":            configMap("a") + " bad: indent\n",
		"deep/kustomization.yaml":    "resources: [deep.yaml]",
		"deep/deep.yaml":             configMap("a") + "x: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"literal/kustomization.yaml": "secretGenerator: [{name: a, literals: [password=hunter2, hunter2]}]",
		"file/kustomization.yaml":    "secretGenerator: [{name: a, files: [password=hunter2]}]",
		"env/kustomization.yaml":     "secretGenerator: [{name: a, envs: [a.env]}]",
		"env/a.env":                  "password=hunter2\xe9\n",
		"patch/kustomization.yaml":   "patches: [{patch: hunter2}]",
		"gone/kustomization.yaml":    "patches: [{path: gone.yaml}]",
		"unnamed/kustomization.yaml": "resources: [secret.yaml]",
		"unnamed/secret.yaml":        "{apiVersion: v1, kind: Secret, stringData: {password: hunter2}}",
	})
	for dir, want := range map[string]string{
		"prod": "prod-a@0 prod-b@0", "broken": "bad.yaml:5: not valid YAML", "deep": "deep.yaml:5: values nest",
		"env": "[a.env]: a line is not", "absent": "absent: kustomize:", "literal": "kustomization.yaml:1: Secret a: a literal is not", "unnamed": "missing metadata.name",
		"file": "a value goes under literals", "patch": "unable to parse SM or JSON patch", "gone": "failed to get the patch file from path(gone.yaml)",
	} {
		set, err := manifest.Load(t.Context(), manifest.Input{Kustomize: dir})
		if got := fmt.Sprint(locations(set), err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s, want %s", dir, got, want)
		}
	}
}
