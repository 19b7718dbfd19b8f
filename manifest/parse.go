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

// A file is one source being turned into objects.
type file struct {
	name    string
	budget  *budget
	objects []Object
	// take gets each document. If it is nil, only the syntax and the limits are checked.
	take takeFunc
	// saved takes objects as they are, with any metadata.
	saved bool
}

// A takeFunc finds what is wanted in a value. n is only used to find lines.
type takeFunc func(f *file, value any, n *yaml.Node) error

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
	if err = f.json(text); !errors.As(err, &syntax) {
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
		if err := documents.Load(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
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
	var problem *yaml.LoadError
	if !errors.As(err, &problem) {
		return errorAt(Source{File: f.name}, "not valid YAML")
	}
	at, message := Source{File: f.name, Line: problem.Mark.Line}, problem.Message
	if at.Line == 0 {
		at.Line = lineAt(text, problem.Mark.Index)
	}
	// The parser's own words are kept unless they quote the input.
	switch hint := slip(text, at.Line); {
	case strings.Contains(message, "max depth"):
		return tooDeep(at)
	case strings.Contains(message, "anchor '"):
		message = "an alias names no anchor; quote a value that begins with *"
	case strings.Contains(message, "cannot construct"):
		message = "a value does not fit its tag"
	case strings.Contains(message, "in a YAML tag"):
		message = "a tag is malformed; quote a value that begins with !"
	case hint != "":
		message = hint
	case problem.ContextMark.Line > 0 && problem.ContextMark.Line != at.Line:
		return errorAt(at, "not valid YAML: %s, %s that begins on line %d", message, problem.ContextMsg, problem.ContextMark.Line)
	}
	return errorAt(at, "not valid YAML: %s", message)
}

// slip names a common mistake on the line where parsing failed, or on the one before.
func slip(text []byte, failedAt int) (hint string) {
	number := 0
	for raw := range bytes.Lines(text) {
		if number++; number < failedAt-1 {
			continue
		} else if number > failedAt {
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

func tooDeep(at Source) error {
	return errorAt(at, "values nest %w of %d levels", errLimit, maxDepth)
}
