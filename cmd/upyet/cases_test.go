package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// TestSavedCases judges testdata/cases/*.yaml. Each file's header is model-labelled: "expect" names
// an object and its acceptable states, and "says" and "never says" are substrings of that object's
// verdict and causes.
func TestSavedCases(t *testing.T) {
	for path, text := range readFiles(t, `^cmd/upyet/testdata/cases/.*\.yaml$`) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			header := func(key string) []string { return captured(`(?m)^# `+key+`: (.*)`, text) }
			out, _ := exec.CommandContext(t.Context(), "upyet", "status", "--local", "-f", filepath.Join("..", "..", path), "-o", "json").Output()
			var report wait.Report
			tc.Must(t, json.Unmarshal(out, &report))

			name, states, _ := strings.Cut(header("expect")[0], " ")
			i := slices.IndexFunc(report.Items, func(item wait.Item) bool { return item.Kind+"/"+item.Name == name })
			if i < 0 || !slices.Contains(strings.Split(states, "|"), report.Items[i].State.String()) {
				t.Fatalf("%s is not %s:\n%s", name, states, out)
			}
			verdict := fmt.Sprint(report.Items[i].Verdict)
			for _, part := range header("says") {
				if !strings.Contains(verdict, part) {
					t.Errorf("no %q in %s", part, verdict)
				}
			}
			// None of these dumps lacks pods that could matter.
			for _, part := range append(header("never says"), "holds no Pod") {
				if strings.Contains(verdict, part) {
					t.Errorf("%q in %s", part, verdict)
				}
			}
		})
	}
}
