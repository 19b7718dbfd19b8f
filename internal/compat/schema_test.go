package compat

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/testing/golden"
	"github.com/upyet/upyet/wait"
)

// TestGoldenJSONFields lists every field of the reports, also those that no run in TestGoldenCommands prints.
func TestGoldenJSONFields(t *testing.T) {
	lines := jsonFields("report", reflect.TypeFor[wait.Report](), "")
	lines = append(lines, jsonFields("fleetReport", reflect.TypeFor[rollout.FleetReport](), "")...)
	lines = append(lines, jsonFields("apiReport", reflect.TypeFor[rollout.APIReport](), "")...)
	lines = append(lines, jsonFields("fleetAPIReport", reflect.TypeFor[rollout.FleetAPIReport](), "")...)
	lines = append(lines, jsonFields("rule", reflect.TypeFor[health.Method](), "")...)
	lines = append(lines, jsonFields("memberStatus", reflect.TypeFor[fleet.Status](), "")...)
	lines = append(lines, jsonFields("fleetDiff", reflect.TypeFor[rollout.FleetDiff](), "")...)
	lines = append(lines, jsonFields("history", reflect.TypeFor[rollout.ListReport[rollout.RevisionItem]](), "")...)
	lines = append(lines, jsonFields("releases", reflect.TypeFor[rollout.ListReport[rollout.ReleaseItem]](), "")...)
	golden.Check(t, "testdata/fields.golden", strings.Join(lines, "\n")+"\n")
}

// jsonFields returns a line for the value at path and for each value below it: the path, the JSON type and the tag's options.
func jsonFields(path string, typ reflect.Type, options string) []string {
	line := func(jsonType string) []string {
		return []string{strings.TrimSpace(path + " " + jsonType + " " + options)}
	}
	switch kind := typ.Kind(); {
	case kind == reflect.Pointer:
		return jsonFields(path, typ.Elem(), options)
	case kind == reflect.String, typ.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return line("string")
	case kind == reflect.Slice:
		return append(line("array"), jsonFields(path+"[]", typ.Elem(), "")...)
	case kind == reflect.Map:
		return append(line("object"), jsonFields(path+".*", typ.Elem(), "")...)
	case kind != reflect.Struct:
		return line(kind.String())
	}
	lines := line("object")
	for field := range typ.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			lines = append(lines, jsonFields(path, field.Type, "")[1:]...)
		case field.IsExported() && name != "-":
			lines = append(lines, jsonFields(path+"."+cmp.Or(name, field.Name), field.Type, options)...)
		}
	}
	return lines
}

// TestGoldenStates holds the states' names, which scripts/apidiff does not see, and the exit code that each leads to.
func TestGoldenStates(t *testing.T) {
	var got strings.Builder
	for state := health.Unknown; state <= health.Failed; state++ {
		items := []wait.Item{{Verdict: health.Verdict{State: state}}}
		fmt.Fprintf(&got, "object %s: exit %d, with --strict %d, with --allow-suspended %d\n", marshalText(t, state),
			wait.Options{}.Summarize(items).ExitCode,
			wait.Options{Strict: true}.Summarize(items).ExitCode,
			wait.Options{AllowSuspended: true}.Summarize(items).ExitCode)
	}
	for state := apis.Unknown; state <= apis.Absent; state++ {
		fmt.Fprintf(&got, "API %s: exit %d\n", marshalText(t, state), rollout.APIExitCode(state))
	}
	fmt.Fprintf(&got, "bad usage: exit %d\ninterrupted: exit %d\n", wait.ExitUsage, wait.ExitInterrupted)
	golden.Check(t, "testdata/states.golden", got.String())
}

func marshalText(t *testing.T, state encoding.TextMarshaler) []byte {
	text, err := state.MarshalText()
	if err != nil {
		t.Fatal(err)
	}
	return text
}
