// Package corpus scores health classifiers on labelled Kubernetes objects.
// Argo CD's objects are not part of this repository, and it never fetches them.
package corpus

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/upyet/upyet/internal/testing/cluster"
)

// Variable names the directory with the corpus files.
const Variable = "UPYET_CORPUS"

// The corpus files.
const (
	BuiltInFile = "builtin.jsonl"
	CustomFile  = "custom.jsonl"
)

// maxLine is above the largest object that an API server stores.
const maxLine = 16 << 20

// Dir returns the corpus directory: the value of Variable, or else shared/corpus beside the checkout.
func Dir() string {
	root, _ := cluster.Root()
	return cmp.Or(os.Getenv(Variable), filepath.Join(root, "..", "shared", "corpus"))
}

// Label is a case's expected health.
type Label string

// The labels that scoring tells apart. Any other is not healthy.
const (
	Healthy Label = "Healthy"
	Unknown Label = "Unknown"
	Missing Label = "Missing"
)

// Case is one line of a corpus file.
type Case struct {
	ID     string                     `json:"id"`
	Group  string                     `json:"group"`
	Label  Label                      `json:"label"`
	Object *unstructured.Unstructured `json:"object"`
}

// vendor returns the last two labels of the API group.
func (c Case) vendor() string {
	labels := strings.Split(c.Object.GroupVersionKind().Group, ".")
	return strings.Join(labels[max(len(labels)-2, 0):], ".")
}

// OwnFile returns the path of the project's own cases: those that the conventions were tuned on, or those that were held out.
func OwnFile(heldOut bool) string {
	root, _ := cluster.Root()
	if heldOut {
		return filepath.Join(root, "bench", "corpus", "testdata", "held-out.jsonl")
	}
	return filepath.Join(root, "bench", "corpus", "testdata", "tuning.jsonl")
}

// Read returns the cases of a file, except those labelled Unknown or Missing.
func Read(path string) ([]Case, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	var cases []Case
	lines := bufio.NewScanner(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\uFEFF")) // Joined files keep their marks.
		if line == "" {
			continue
		}
		var c Case
		if err := json.Unmarshal([]byte(line), &c); err != nil || c.Object == nil || c.Label == "" {
			return nil, fmt.Errorf("%s:%d: expected JSON in UTF-8, with a label and an object", path, number)
		}
		if c.Label != Unknown && c.Label != Missing {
			cases = append(cases, c)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cases, nil
}
