package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A file holds the state of parsing one source.
type file struct {
	name    string
	budget  *budget
	objects []Object
	// visit is called for each document. If it is nil, only the syntax and the limits are checked.
	visit visitFunc
	// saved is Input.Saved: objects are accepted with any metadata.
	saved bool
}

// A visitFunc collects objects or rules from a document's value. n is only used for line numbers.
type visitFunc func(f *file, value any, n *yaml.Node) error

func (f *file) at(n *yaml.Node) Source { return Source{File: f.name, Line: n.Line} }

func (f *file) parse(data []byte) ([]Object, error) {
	name, b := f.name, f.budget
	text, err := toUTF8(name, data)
	if err != nil {
		return nil, err
	}
	start := bytes.TrimSpace(text)
	switch {
	case bytes.HasPrefix(start, []byte("<")) && !bytes.HasPrefix(start, []byte("<<")):
		return nil, errorAt(Source{File: name}, "this is HTML or XML, not YAML or JSON; for a file on the web, use its raw address")
	case !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")):
		err = f.yaml(text)
		return f.objects, err
	}

	// JSON is not quite a subset of YAML, and YAML can begin like JSON.
	before := *b
	var syntax *jsonSyntaxError
	err = f.json(text)
	if !errors.As(err, &syntax) {
		return f.objects, err
	}
	f.objects, *b = nil, before
	if strings.EqualFold(filepath.Ext(name), ".json") && !bytes.Contains(text, []byte("\n---")) {
		return nil, err
	}
	err = f.yaml(text)
	return f.objects, err
}

func (f *file) yaml(text []byte) error {
	documents, err := yaml.NewLoader(bytes.NewReader(text))
	if err != nil {
		return err
	}
	for {
		var document yaml.Node
		err := documents.Load(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return f.yamlError(text, err)
		}
		root := &document
		if root.Kind == yaml.DocumentNode && len(root.Content) == 1 {
			root = root.Content[0]
		}
		if err := f.document(root); err != nil {
			return err
		}
	}
}

func (f *file) yamlError(text []byte, err error) error {
	var loadErr *yaml.LoadError
	if !errors.As(err, &loadErr) {
		return errorAt(Source{File: f.name}, "not valid YAML")
	}
	at, message := Source{File: f.name, Line: loadErr.Mark.Line}, loadErr.Message
	if at.Line == 0 {
		at.Line = lineAt(text, loadErr.Mark.Index)
	}
	// The parser's message is kept unless it quotes the input.
	switch hint := syntaxHint(text, at.Line); {
	case strings.Contains(message, "max depth"):
		return tooDeepError(at)
	case strings.Contains(message, "anchor '"):
		message = "an alias names no anchor; quote a value that begins with *"
	case strings.Contains(message, "cannot construct"):
		message = "a value does not fit its tag"
	case strings.Contains(message, "in a YAML tag"):
		message = "a tag is malformed; quote a value that begins with !"
	case hint != "":
		message = hint
	case loadErr.ContextMark.Line > 0 && loadErr.ContextMark.Line != at.Line:
		return errorAt(at, "not valid YAML: %s, %s that begins on line %d", message, loadErr.ContextMsg, loadErr.ContextMark.Line)
	}
	return errorAt(at, "not valid YAML: %s", message)
}

// syntaxHint describes a common mistake on the line where parsing failed, or on the one before.
func syntaxHint(text []byte, failedAt int) (hint string) {
	number := 0
	for raw := range bytes.Lines(text) {
		number++
		if number < failedAt-1 {
			continue
		}
		if number > failedAt {
			break
		}
		switch line := strings.TrimLeft(string(raw), " "); {
		case strings.HasPrefix(line, "\t") && strings.TrimSpace(line) != "":
			hint = fmt.Sprintf("a tab indents line %d; use spaces", number)
		case strings.HasPrefix(line, "```"):
			hint = fmt.Sprintf("line %d is a Markdown fence; remove it", number)
		case strings.HasPrefix(line, "//"):
			hint = fmt.Sprintf("line %d is a // comment; YAML uses #, and JSON has none", number)
		case strings.Contains(line, "\u00a0"):
			hint = fmt.Sprintf("line %d has a no-break space, as text from a web page does; use a plain one", number)
		case strings.Contains(line, "{{"):
			hint = fmt.Sprintf("line %d has a {{ template }}; render it first", number)
		}
	}
	return hint
}

func tooDeepError(at Source) error {
	return errorAt(at, "values nest %w of %d levels", errLimit, maxDepth)
}
