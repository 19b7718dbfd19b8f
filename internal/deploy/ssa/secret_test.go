package ssa_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/internal/deploy/ssa"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func secret(fields string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: s}, " + fields + "}"
}

func TestRedact(t *testing.T) {
	for name, c := range map[string]struct{ document, message, want string }{
		"plain and encoded":            {secret("stringData: {k: hunter2}"), "hunter2 or aHVudGVyMg==", "*** or ***"},
		"given as data":                {secret("data: {k: aHVudGVyMg==}"), "weak: hunter2", "weak: ***"},
		"quoted":                       {secret(`stringData: {k: "one\ntwo"}`), `bad "one\ntwo"`, `bad "***"`},
		"on one line":                  {secret(`stringData: {k: "one\n  two"}`), "bad one two", "bad ***"},
		"one value within another":     {secret("stringData: {a: hunter, b: hunter2000}"), "hunter2000", "***"},
		"a long value within a word":   {secret("stringData: {k: hunter2}"), "xhunter2x", "x***x"},
		"a short value within a word":  {secret("stringData: {k: a}"), "bad value a", "bad value ***"},
		"an empty value":               {secret("stringData: {k: ''}"), "refused", "refused"},
		"a value in the wrong field":   {secret("type: {k: hunter2}"), ".type: expected string, got &{hunter2}", ".type: expected string"},
		"another kind":                 {tc.ConfigMap("c", "k: dmFsdWU="), "bad value, got dmFsdWU=", "bad value, got dmFsdWU="},
		"cut between characters":       {tc.ConfigMap("c"), "x" + strings.Repeat("é", 2000), "x" + strings.Repeat("é", 999) + "…"},
		"redacted before it is cut up": {secret("stringData: {k: hunter2}"), strings.Repeat(".", 1996) + "hunter2", strings.Repeat(".", 1996) + "***"},
	} {
		if got := ssa.Redact(c.message, ssa.Body(tc.Parse(t, c.document), "a", false)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestValidateSecret(t *testing.T) {
	withMetadata := func(fields string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: s, " + fields + "}}"
	}
	for document, want := range map[string]string{
		secret("data: {a: YQ==, b: null}, stringData: {c: hunter2!}"):                      "",
		tc.ConfigMap("c", "k: hunter2!"):                                                   "",
		secret("data: {k: hunter2!}"):                                                      "is not base64",
		secret("stringData: {k: [hunter2]}"):                                               "must be text",
		secret("stringData: {password:hunter2}"):                                           "a key in stringData is not valid",
		secret("data: {'a hunter2': 1}"):                                                   "a key in data is not valid",
		secret("data: {k: {hunter2: a}}"):                                                  "must be text",
		secret("hunter2: a"):                                                               "a key in the top level is no field",
		secret("stringdata: {k: hunter2}"):                                                 `no field "stringdata"`,
		secret("type: Opaque, immutable: true"):                                            "",
		withMetadata("hunter2: a"):                                                         "a key in metadata is no field",
		withMetadata("ownerReferences: [{hunter2}]"):                                       "a key in metadata is no field",
		withMetadata("labels: {k:hunter2}"):                                                "a key in metadata.labels is not valid",
		withMetadata("labels: {k: hunter2!}"):                                              "not valid for a label",
		withMetadata("annotations: {k:hunter2}"):                                           "a key in metadata.annotations is not valid",
		withMetadata("labels: {a: null}, annotations: {Example.com/b: c!}"):                "",
		withMetadata("creationTimestamp: null, managedFields: [{fieldsV1: {f:data: {}}}]"): "",
		secret("data: hunter2"):                                                            "must be a mapping",
	} {
		err := ssa.ValidateSecret(tc.Parse(t, document))
		if got := fmt.Sprint(err); (err == nil) != (want == "") || !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %v, want %q", document, err, want)
		}
	}
}

func TestBodyFoldsStringDataAndLeavesTheManifest(t *testing.T) {
	document := secret("data: {a: YQ==, b: YQ==}, stringData: {b: b}")
	manifest := tc.Parse(t, document)
	want := tc.Parse(t, tc.In("shop", secret("data: {a: YQ==, b: Yg==}")))
	if diff := cmp.Diff(want, ssa.Body(manifest, "shop", false)) + cmp.Diff(tc.Parse(t, document), manifest); diff != "" {
		t.Error(diff)
	}
}
