package corpus_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/upyet/upyet/bench/corpus"
	"github.com/upyet/upyet/health"
)

func read(t *testing.T, file string) []corpus.Case {
	t.Helper()
	cases, err := corpus.Read(filepath.Join(corpus.Dir(), file))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the corpus is outside data, and is not in %s; set %s", corpus.Dir(), corpus.Variable)
	} else if err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestFloors(t *testing.T) {
	for name, floor := range map[string]struct {
		file                              string
		rules                             *health.Rules
		agreement, falseReady, recognised float64
	}{
		"built-in kinds":    {corpus.BuiltInFile, nil, 90, 100, 92}, // Its false-ready cases have a test of their own.
		"custom kinds":      {corpus.CustomFile, nil, 93, 2, 85},
		"conventions alone": {corpus.CustomFile, &health.Rules{NoShipped: true}, 87, 6, 72},
	} {
		t.Run(name, func(t *testing.T) {
			s := corpus.Measure(read(t, floor.file), corpus.Upyet(floor.rules))
			if s.Agreement.Percent() < floor.agreement || s.FalseReady.Percent() > floor.falseReady || s.Recognised.Percent() < floor.recognised {
				t.Errorf("agreement %s, false-ready %s, healthy recognised %s; the floors are %v%%, %v%% and %v%%",
					s.Agreement, s.FalseReady, s.Recognised, floor.agreement, floor.falseReady, floor.recognised)
			}
		})
	}
}

func TestEachFalseReadyBuiltInCaseIsInTheDocs(t *testing.T) {
	cases := read(t, corpus.BuiltInFile)
	page, err := os.ReadFile("../../docs/project/benchmarks.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, miss := range corpus.Measure(cases, corpus.Upyet(nil)).Misses {
		if miss.Available && !strings.Contains(string(page), "`"+miss.ID+"`") {
			t.Errorf("%s is not explained", miss.ID)
		}
	}
}

func TestScoring(t *testing.T) {
	var lines strings.Builder
	for _, c := range [][2]string{{"Healthy", "Running"}, {"Healthy", "Purple"}, {"Degraded", "Running"}, {"Degraded", "Failed"}, {"Progressing", "Pending"}, {"Unknown", "Running"}} {
		lines.WriteString(`{"label": "` + c[0] + `", "object": {"apiVersion": "example.com/v1", "kind": "Cache", "status": {"phase": "` + c[1] + `"}}}` + "\n")
	}
	file := filepath.Join(t.TempDir(), "cases.jsonl")
	if err := os.WriteFile(file, []byte(lines.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	cases, err := corpus.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	s := corpus.Measure(cases, corpus.Upyet(nil))
	if got, want := fmt.Sprint([]corpus.Share{s.Agreement, s.FalseReady, s.Recognised, s.Untrackable}), "[60.0% (3/5) 33.3% (1/3) 50.0% (1/2) 20.0% (1/5)]"; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
