package manifest

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
)

// kustomize builds the target as kubectl apply -k does: with no plugins and no Helm.
func (l *loader) kustomize(ctx context.Context, target string) error {
	at := Source{File: withoutCredentials(target)}
	files := newCheckedFS(ctx, l.budget)
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, target)
	var text []byte
	if err == nil {
		text, err = built.AsYaml()
	}
	switch {
	case files.refusal != nil:
		return files.refusal
	case err != nil && files.syntaxErr != nil && strings.Contains(strings.ToLower(err.Error()), "yaml:"):
		return files.syntaxErr
	case err != nil:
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
	// quotedKey matches from where a message quotes a key. An unknown field is kept if it is one word.
	quotedKey = regexp.MustCompile(`(?s)(repeats the key|mapping key|map key|unknown anchor|cannot unmarshal !!\w+).*|(unknown field) "[a-zA-Z]*[^a-zA-Z"].*`)
	// quotedInput matches from where a message begins to quote an object, a patch or a literal.
	quotedInput = regexp.MustCompile(`(?s)(map\[|\{"|\n|\\n|literal source|\[patch: ).*`)
)

// redact removes credentials and quoted input from one of kustomize's error messages.
func redact(message string) string {
	message = envFileLine.ReplaceAllString(message, "${1}a line is not NAME=value in UTF-8")
	message = patchConfig.ReplaceAllString(message, "$1")
	message = quotedKey.ReplaceAllString(message, "$1$2 …")
	return quotedInput.ReplaceAllString(urlCredentials.ReplaceAllString(message, "://"), "…")
}
