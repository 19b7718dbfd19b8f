package manifest

import (
	"bytes"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/util/validation"
)

// generators knows the files that the generators of the kustomizations read so far will read.
type generators struct {
	// data are the files that become values, whatever they hold.
	data map[string]bool
	// secretOf names the Secret that an env file is for.
	secretOf map[string]string
}

// add notes the files of a kustomization's generators, and checks the literals
// of its Secrets. kustomize takes any text before an = for a key.
func (g generators) add(f *file, kustomization map[string]any, n *yaml.Node) error {
	dir := filepath.Dir(f.name)
	for _, field := range []string{"configMapGenerator", "secretGenerator"} {
		entries, _ := kustomization[field].([]any)
		for i, entry := range entries {
			generator, _ := entry.(map[string]any)
			for _, source := range texts(generator["files"]) {
				g.data[filepath.Join(dir, source[strings.Index(source, "=")+1:])] = true
			}
			if field != "secretGenerator" {
				continue
			}
			name, _ := generator["name"].(string)
			for _, env := range append(texts(generator["envs"]), texts([]any{generator["env"]})...) {
				g.secretOf[filepath.Join(dir, env)] = name
			}
			if err := checkLiterals(f, name, texts(generator["literals"]), itemNode(nodeAt(n, field), i)); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkLiterals(f *file, secret string, literals []string, generator *yaml.Node) error {
	for i, literal := range literals {
		if !isAssignment(literal) {
			return errorAt(f.at(itemNode(nodeAt(generator, "literals"), i)),
				"Secret %s: a literal is not KEY=value with a valid key; %s: quote a literal that holds a comma or a colon, and put a value of several lines under files", secret, notShown)
		}
	}
	return f.checkSecretKeys("Secret "+secret, generator, "secretGenerator")
}

// checkEnvFile checks a file if it is a Secret's env file. kustomize makes a key of each line.
func (g generators) checkEnvFile(path string, data []byte) error {
	secret, found := g.secretOf[path]
	if !found {
		return nil
	}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte(byteOrderMark))) {
		number++
		if !isBlank(line) && !isAssignment(string(bytes.TrimSpace(line))) {
			return errorAt(Source{path, number}, "Secret %s: this line is not KEY=value with a valid key; %s: put a value of several lines under files", secret, notShown)
		}
	}
	return nil
}

// isAssignment reports whether text is KEY=value, and not a line of base64 that ends in ==.
func isAssignment(text string) bool {
	key, value, found := strings.Cut(text, "=")
	return found && value != "=" && len(validation.IsConfigMapKey(key)) == 0
}

// texts returns the items of a sequence. One that is no text is empty.
func texts(sequence any) []string {
	items, _ := sequence.([]any)
	out := make([]string, len(items))
	for i, item := range items {
		out[i], _ = item.(string)
	}
	return out
}
