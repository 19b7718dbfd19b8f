package manifest

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// kustomize builds the target as kubectl apply -k does: with no plugins and no Helm.
func (l *loader) kustomize(ctx context.Context, target string) error {
	at := Source{File: withoutCredentials(target)}
	files := &checkedFS{FileSystem: filesys.MakeFsOnDisk(), ctx: ctx, budget: l.budget}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, target)
	switch {
	case files.limitErr != nil:
		return files.limitErr
	case err != nil && files.syntaxErr != nil && strings.Contains(strings.ToLower(err.Error()), "yaml:"):
		return files.syntaxErr
	case err != nil:
		return errorAt(at, "kustomize: %s", redact(err.Error()))
	}
	text, err := built.AsYaml()
	if err != nil {
		return errorAt(at, "kustomize: %s", redact(err.Error()))
	}

	// Line numbers in the built text would mislead, as they belong to no file.
	first := len(l.objects)
	err = l.read(at.File, bytes.NewReader(text))
	for i := range l.objects[first:] {
		l.objects[first+i].Source = at
	}
	if sourceErr, ok := errors.AsType[*Error](err); ok {
		sourceErr.Source = at
	}
	return err
}

var (
	urlCredentials = regexp.MustCompile(`://[^/@\s]*@`)
	// envFileLine matches an error that quotes a line of a generator's env file.
	envFileLine = regexp.MustCompile(`(?s)(env source files: \[[^]]*]: )(line \[|").*`)
	// patchConfig matches an error that quotes a patch before its cause. Only
	// causes that are known to quote nothing more are kept.
	patchConfig = regexp.MustCompile("(?s)trouble configuring builtin \\w+ with config: `\n.*?\n`: (unable to parse SM or JSON patch|failed to get the patch file)")
	// quotedInput matches from where a message begins to quote an object, a patch or a literal.
	quotedInput = regexp.MustCompile(`(?s)(map\[|\{"|\n|\\n|literal source|\[patch: ).*`)
)

// redact removes credentials and quoted input from one of kustomize's error messages.
func redact(message string) string {
	message = envFileLine.ReplaceAllString(message, "${1}a line is not NAME=value in UTF-8")
	message = patchConfig.ReplaceAllString(message, "$1")
	return quotedInput.ReplaceAllString(urlCredentials.ReplaceAllString(message, "://"), "…")
}

// checkedFS enforces this package's limits on the YAML that kustomize reads. It
// also converts UTF-16, of which kustomize would read only the first document.
type checkedFS struct {
	filesys.FileSystem
	ctx    context.Context
	budget budget
	// limitErr is kept here because kustomize drops some read errors.
	limitErr error
	// syntaxErr is the last syntax or encoding error. The file may be only a
	// generator's data, so it is reported only in place of a YAML error of
	// kustomize's own, which has no line.
	syntaxErr error
}

func (c *checkedFS) ReadFile(path string) ([]byte, error) {
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		c.limitErr = tooLargeError(path)
		return nil, c.limitErr
	}
	data, err := c.FileSystem.ReadFile(path)
	if err != nil || !hasManifestExtension(path) && filepath.Base(path) != "Kustomization" {
		return data, err
	}
	text, err := toUTF8(path, data)
	if err == nil {
		err = newFile(path, &c.budget, func(*file, any, *yaml.Node) error { return nil }).yaml(text)
	}
	switch {
	case errors.Is(err, errLimit):
		c.limitErr = err
		return nil, err
	case err != nil:
		c.syntaxErr = err
	}
	if text != nil && !utf8.Valid(data) {
		return text, nil // It was UTF-16. Any other file may be a generator's data, and keeps its bytes.
	}
	return data, nil
}
