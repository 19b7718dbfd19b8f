package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/upyet/upyet/manifest"
)

const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n"

func TestSecretValueThatBecameAKeyIsNeverShown(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{secret + "stringData: {password:hunter2}", ":5: Secret login: a key in stringData is not valid"},
		{secret + "stringData: {password: abc,hunter2}", ":5: Secret login: a key in stringData has no colon"},
		{secret + "stringData: { a: é,\n  password: abc,hunter2 }", ":6: Secret login: a key in stringData has no colon"},
		{secret + "data:\n  a: YQ==\n  pass hunter2: a", ":7: Secret login: a key in data is not valid"},
		{secret + "stringData:\n  a: |\nhunter2!: a", ":7: Secret login: a key in the top level is not valid"},
		{secret + "  hunter2!: a", ":5: Secret login: a key in metadata is not valid"},
		{secret + "  labels: {password:hunter2}", ":5: Secret login: a key in metadata.labels is not valid"},
		{secret + "  annotations:\n    hunter2!: 1", ":6: Secret login: a key in metadata.annotations is not valid"},
		{secret + "    password:hunter2", ":4: metadata.name of a Secret has a space"},
		{secret + "x: &x {a: b,hunter2}\nstringData: {<<: [*x]}", ":5: Secret login: a key in stringData has no colon"},
		{secret + "stringData: {password:hunter2, password:hunter2: a}", ":5: a key appears twice"},
		{secret + "stringData:\n  config:\n    hunter2: a\n    hunter2: b", ":8: a key appears twice"},
		{secret + "stringData:\n  password: a\n  password: hunter2", `:7: the key "password" appears twice`},
		{rendered + secret + "stringData: {hunter2!: a, hunter2!: b}", ":7: Secret login: a key in stringData is not valid"},
		{"apiVersion: v1\nitems:\n- metadata: {name: login}\n  data: {a:hunter2}\nkind: SecretList", ":4: Secret login: a key in data is not valid"},
		{`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"},` + "\n" + `"data": {"a:hunter2": ""}}`, ":2: Secret login: a key in data is not valid"},
	} {
		if _, err := load(c.text); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestSecretMayHaveEmptyValuesAndUnknownFields(t *testing.T) {
	for _, fields := range []string{
		"stringData:\n  EMPTY:\n  b: x",
		`stringData: {a: é, EMPTY: , "b": , c: null, d : ~, e: }`,
		"  annotations: {Example.com/a: b}\ndata: {.dockerconfigjson: e30=}",
		"sops: {version: 3.9.0}",
	} {
		if _, err := load(secret + fields); err != nil {
			t.Errorf("%q: %v", fields, err)
		}
	}
}

func TestKustomizeNeverShowsASecretValueThatBecameAKey(t *testing.T) {
	const generator, fromEnv, resource = "secretGenerator:\n- name: login\n", "  envs: [in.yaml]", "resources: [in.yaml]\n"
	for _, c := range []struct{ kustomization, file, want string }{
		{generator + "  literals:\n  - key=BEGIN\n  - hunter2==", "", "kustomization.yaml:5: Secret login: a literal is not KEY=value"},
		{generator + "  literals: [password=abc,hunter2!=x]", "", "kustomization.yaml:3: Secret login: a literal is not"},
		{generator + "  literals:\n  - password=hunter2: a", "", "kustomization.yaml:4: Secret login: a literal is not"},
		{generator + "  password=hunter2: a", "", "kustomization.yaml:3: Secret login: a key in secretGenerator is not valid"},
		{generator + "password=hunter2: a", "", "unknown field …"},
		{generator + "  literal: [a=hunter2]", "", `unknown field "literal"`},
		{generator + fromEnv, "# note\n\nKEY=\"BEGIN\nhunter2\nEND\"\n", "in.yaml:4: Secret login: this line is not KEY=value"},
		{generator + fromEnv, "KEY=abc\nhunter2+/=\n", "in.yaml:2: Secret login: this line is not"},
		{generator + fromEnv, "A=abc\nhunter2=\nB=abc\nhunter2=\n", "login illegally repeats the key …"},
		{generator + fromEnv, "\uFEFFA=hunter2\r\n  EMPTY=\r\n", "<nil>"},
		{resource, secret + "stringData: {password: abc,hunter2}", "in.yaml:5: Secret login: a key in stringData has no colon"},
		{resource, secret + "stringData: {hunter2!: a, hunter2!: b}", "in.yaml:5: a key appears twice"},
		{resource, rendered + secret + "stringData: {k: {hunter2: a, hunter2: b}}", "kustomize:"},
		{resource + "patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {hunter2!: YQ==}}'}]", secret, "Secret login: a key in data is not valid"},
		{generator + "patches: [{path: in.yaml}]", secret + "data: {$patch: replace, a: YQ==}", "<nil>"},
		{"configMapGenerator: [{name: a, files: [sample=in.yaml]}]", secret + "data:\n  ${KEY}: a", "<nil>"},
	} {
		writeFiles(t, map[string]string{"kustomization.yaml": c.kustomization, "in.yaml": c.file})
		_, err := manifest.Load(t.Context(), manifest.Input{Kustomize: "."})
		if got := fmt.Sprint(err); !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q with %q: got %s, want %s", c.kustomization, c.file, got, c.want)
		}
	}
}
