package manifest

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// kustomize builds as kubectl apply -k does: with no plugins and no Helm.
func (l *loader) kustomize(target string) error {
	at := Source{File: withoutCredentials(target)}
	files := &checkedFiles{FileSystem: filesys.MakeFsOnDisk(), budget: l.budget}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, target)
	switch {
	case files.fatal != nil:
		return files.fatal
	case err != nil && files.suspect != nil && strings.Contains(strings.ToLower(err.Error()), "yaml:"):
		return files.suspect
	case err != nil:
		return errorAt(at, "kustomize: %s", discreet(err.Error()))
	}
	text, err := built.AsYaml()
	if err != nil {
		return errorAt(at, "kustomize: %s", discreet(err.Error()))
	}

	// Lines of the built text would mislead, as they are in no file.
	first := len(l.objects)
	err = l.read(at.File, bytes.NewReader(text))
	for i := range l.objects[first:] {
		l.objects[first+i].Source = at
	}
	if located := (*Error)(nil); errors.As(err, &located) {
		located.Source = at
	}
	return err
}

var (
	urlCredentials = regexp.MustCompile(`://[^/@\s]*@`)
	// envFileLine is a complaint about what is in a generator's env file.
	envFileLine = regexp.MustCompile(`(?s)(env source files: \[[^]]*]: )(line \[|").*`)
	// patchConfig repeats a patch before the cause, which is kept where it is known to quote nothing more of it.
	patchConfig = regexp.MustCompile("(?s)trouble configuring builtin \\w+ with config: `\n.*?\n`: (unable to parse SM or JSON patch|failed to get the patch file)")
	// quotedInput is where kustomize's messages begin to repeat an object, a patch or a literal.
	quotedInput = regexp.MustCompile(`(?s)(map\[|\{"|\n|\\n|literal source|\[patch: ).*`)
)

func discreet(message string) string {
	message = envFileLine.ReplaceAllString(message, "${1}a line is not NAME=value in UTF-8")
	message = patchConfig.ReplaceAllString(message, "$1")
	return quotedInput.ReplaceAllString(urlCredentials.ReplaceAllString(message, "://"), "…")
}

// checkedFiles holds the YAML that kustomize reads to this package's limits,
// and converts UTF-16, of which kustomize would read only the first document.
type checkedFiles struct {
	filesys.FileSystem
	budget budget
	// fatal is kept here because kustomize drops some errors from reading.
	fatal error
	// suspect is the last syntax error. The file may be mere data for a
	// generator, so it only serves to put a line to kustomize's own complaint.
	suspect error
}

func (c *checkedFiles) ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		c.fatal = tooLarge(path)
		return nil, c.fatal
	}
	data, err := c.FileSystem.ReadFile(path)
	if err != nil || !hasManifestExtension(path) && filepath.Base(path) != "Kustomization" {
		return data, err
	}
	text, err := toUTF8(path, data)
	if err == nil {
		err = (&file{name: path, budget: &c.budget}).yaml(text)
	}
	switch {
	case errors.Is(err, errLimit):
		c.fatal = err
		return nil, err
	case err != nil:
		c.suspect = err
	}
	if text != nil && !utf8.Valid(data) {
		return text, nil // It was UTF-16. Any other file may be a generator's data, and keeps its bytes.
	}
	return data, nil
}
