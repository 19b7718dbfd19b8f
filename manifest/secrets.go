package manifest

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/util/validation"
)

// notShown ends an error about a key that may be a piece of a Secret's value.
const notShown = "it is not shown, as it may be part of a value"

// checkSecret finds the line where a slip has turned a Secret's value into a
// key. It accepts any other kind. Fields that a Secret lacks, such as sops, are
// left for apply to refuse, since a wait needs only the name.
func (f *file) checkSecret(secret Object, n *yaml.Node) error {
	if secret.GetAPIVersion() != "v1" || secret.GetKind() != "Secret" {
		return nil
	}
	metadata, _ := secret.Object["metadata"].(map[string]any)
	for _, key := range []string{"name", "generateName", "namespace"} {
		if name, _ := metadata[key].(string); strings.Contains(name, " ") {
			return errorAt(f.at(nodeAt(n, "metadata", key)), "metadata.%s of a Secret has a space, or runs on into the next line; check the indentation", key)
		}
	}
	return f.checkSecretKeys(strings.TrimSpace(secret.String()), n, "")
}

// checkSecretKeys checks the mapping at a dotted path in a Secret, and those below it.
func (f *file) checkSecretKeys(secret string, n *yaml.Node, path string) error {
	n = cmp.Or(n.Alias, n)
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		key, value := cmp.Or(n.Content[i].Alias, n.Content[i]), n.Content[i+1]
		at, where := f.at(n.Content[i]), cmp.Or(path, "the top level")
		var err error
		switch below := strings.TrimPrefix(path+"."+key.Value, "."); {
		case key.Value == "<<":
			err = f.checkMergedKeys(secret, value, path)
		case !validSecretKey(path, key.Value):
			err = errorAt(at, "%s: a key in %s is not valid; %s: put a space after each colon, quote each value, and check the indentation", secret, where, notShown)
		case n.Style&yaml.FlowStyle != 0 && f.lacksColon(key, value):
			err = errorAt(at, "%s: a key in %s has no colon and no value; %s: quote a value that holds a comma", secret, where, notShown)
		case below == "data", below == "stringData", below == "metadata", below == "metadata.labels", below == "metadata.annotations":
			err = f.checkSecretKeys(secret, value, below)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *file) checkMergedKeys(secret string, merged *yaml.Node, path string) error {
	for i := 0; merged.Kind == yaml.SequenceNode && i < len(merged.Content); i++ {
		if err := f.checkSecretKeys(secret, merged.Content[i], path); err != nil {
			return err
		}
	}
	return f.checkSecretKeys(secret, merged, path)
}

// patchDirective matches the keys that steer a strategic merge patch, as a kustomization may hold.
var patchDirective = regexp.MustCompile(`^\$(patch$|retainKeys$|setElementOrder/|deleteFromPrimitiveList/)`)

func validSecretKey(path, key string) bool {
	problems := validation.IsConfigMapKey(key)
	if strings.HasPrefix(path, "metadata.") {
		problems = validation.IsQualifiedName(strings.ToLower(key))
	}
	return len(problems) == 0 || patchDirective.MatchString(key)
}

// lacksColon tells the def of {a: abc,def} from that of {def: }, as a template
// renders an unset value. Only the text can, as the nodes are the same.
func (f *file) lacksColon(key, value *yaml.Node) bool {
	if value.Kind != yaml.ScalarNode || value.Style != 0 || value.Value != "" {
		return false
	}
	if f.lines == nil {
		f.lines = bytes.Split(f.text, []byte("\n"))
	}
	line := bytes.Runes(f.lines[min(key.Line, len(f.lines))-1])
	const quotes = `"' `
	rest := strings.TrimLeft(string(line[min(key.Column-1, len(line)):]), quotes)
	return !strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(rest, key.Value), quotes), ":")
}
