package manifest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// checkedFS enforces this package's limits on the files that kustomize reads,
// and refuses what it would misread in silence. It also converts UTF-16, of
// which kustomize would read only the first document.
type checkedFS struct {
	filesys.FileSystem
	ctx        context.Context
	budget     budget
	generators generators
	// refusal is kept here because kustomize drops some read errors.
	refusal error
	// syntaxErr is the last syntax or encoding error. The file may be only a
	// generator's data, so it is reported only in place of a YAML error of
	// kustomize's own, which has no line.
	syntaxErr error
}

func newCheckedFS(ctx context.Context, b budget) *checkedFS {
	return &checkedFS{
		FileSystem: filesys.MakeFsOnDisk(), ctx: ctx, budget: b,
		generators: generators{data: map[string]bool{}, secretOf: map[string]string{}},
	}
}

func (c *checkedFS) ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		c.refuse(tooLargeError(path))
	}
	if err := cmp.Or(c.refusal, c.ctx.Err()); err != nil {
		return nil, err
	}
	data, err := c.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c.refuse(c.generators.checkEnvFile(path, data))
	if hasManifestExtension(path) || isKustomizationFile(path) {
		data = c.checkYAML(path, data)
	}
	return data, c.refusal
}

// refuse keeps the first error that is not nil.
func (c *checkedFS) refuse(err error) { c.refusal = cmp.Or(c.refusal, err) }

// checkYAML returns the bytes that kustomize is to read.
func (c *checkedFS) checkYAML(path string, data []byte) []byte {
	text, err := toUTF8(path, data)
	if err == nil {
		err = newFile(path, &c.budget, c.visit).yaml(text)
	}
	switch {
	case errors.Is(err, errLimit), errors.Is(err, errTwoMerges) && !c.generators.data[path]:
		c.refuse(err)
	case err != nil:
		c.syntaxErr = err
	}
	if text != nil && !utf8.Valid(data) {
		return text // It was UTF-16. Any other file may be a generator's data, and keeps its bytes.
	}
	return data
}

// visit checks only what a patch, too, must get right.
func (c *checkedFS) visit(f *file, value any, n *yaml.Node) error {
	items, _ := value.([]any)
	for i, item := range items {
		c.refuse(c.visit(f, item, itemNode(n, i)))
	}
	switch fields, isMap := value.(map[string]any); {
	case !isMap || c.generators.data[f.name]:
	case isKustomizationFile(f.name):
		c.refuse(c.generators.add(f, fields, n))
	case isList(fields):
		c.refuse(f.visitItems(fields, n))
	default:
		c.refuse(f.checkSecret(Object{Unstructured: &unstructured.Unstructured{Object: fields}}, n))
	}
	return c.refusal
}

func isKustomizationFile(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}
