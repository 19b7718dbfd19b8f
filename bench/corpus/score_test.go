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
	cases, err := corpus.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the corpus is outside data, and is not in %s; set %s", corpus.Dir(), corpus.Variable)
	} else if err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestFloors(t *testing.T) {
	builtIn, custom, conventions := filepath.Join(corpus.Dir(), corpus.BuiltInFile), filepath.Join(corpus.Dir(), corpus.CustomFile), &health.Rules{NoShipped: true}
	for name, floor := range map[string]struct {
		file                            string
		rules                           *health.Rules
		passing, falseReady, recognised float64
	}{
		"built-in kinds":    {builtIn, nil, 6, 6, 92},
		"custom kinds":      {custom, nil, 4, 2, 90},
		"conventions alone": {custom, conventions, 9, 6, 85},
		"the tuning cases":  {corpus.OwnFile(false), conventions, 4, 2, 90},
	} {
		t.Run(name, func(t *testing.T) {
			s := corpus.Measure(read(t, floor.file), corpus.Upyet(floor.rules))
			if s.Passing.Percent() > floor.passing || s.FalseReady.Percent() > floor.falseReady || s.Recognised.Percent() < floor.recognised {
				t.Errorf("passing %s, false-ready %s, healthy recognised %s; the bounds are %v%%, %v%% and %v%%",
					s.Passing, s.FalseReady, s.Recognised, floor.passing, floor.falseReady, floor.recognised)
			}
		})
	}
}

func TestEachFalseReadyBuiltInCaseIsInTheDocs(t *testing.T) {
	cases := read(t, filepath.Join(corpus.Dir(), corpus.BuiltInFile))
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
	for _, c := range [][3]string{
		{"Healthy", "Running", "a.example.com"}, {"Healthy", "Purple", "example.net"}, {"Degraded", "Running", "a.example.com"},
		{"Degraded", "Failed", "b.example.com"}, {"Progressing", "Purple", "example.org"}, {"Unknown", "Running", "example.org"},
	} {
		lines.WriteString(`{"label": "` + c[0] + `", "object": {"apiVersion": "` + c[2] + `/v1", "kind": "Cache", "status": {"phase": "` + c[1] + `"}}}` + "\n")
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
	if got, want := fmt.Sprint([]corpus.Share{s.Agreement, s.FalseReady, s.Recognised, s.Passing}), "[60.0% (3/5) 33.3% (1/3) 50.0% (1/2) 66.7% (2/3)]"; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := s.MeanPassing(); got != 75 {
		t.Errorf("the mean of one vendor's 50%% and another's 100%% is %v", got)
	}
}
