package manifest

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A file holds the state of parsing one source.
type file struct {
	name string
	text []byte
	// lines are those of text, if they were needed.
	lines    [][]byte
	budget   *budget
	objects  []Object
	warnings []string
	// visit is called for each document, or for each item of a list.
	visit visitFunc
	// saved is Input.Saved: objects are accepted with any metadata.
	saved bool
	// rendered means that Helm wrote the document that is being read.
	rendered bool
	// allRendered is known beforehand, and anyRendered afterwards.
	allRendered, anyRendered bool
	strings                  stringTable
	pacer                    pacer
}

func newFile(name string, b *budget, visit visitFunc) *file {
	return &file{name: name, budget: b, visit: visit, strings: stringTable{}}
}

// A visitFunc collects objects or rules from a document's value. n is only used for line numbers.
type visitFunc func(f *file, value any, n *yaml.Node) error

func (f *file) at(n *yaml.Node) Source { return Source{File: f.name, Line: n.Line} }

func (f *file) warn(n *yaml.Node, message string) {
	f.warnings = append(f.warnings, f.at(n).String()+": "+message)
}

func (f *file) parse(data []byte) error {
	name, b := f.name, f.budget
	text, err := toUTF8(name, data)
	if err != nil {
		return err
	}
	f.pacer.fileBytes = uint64(len(text))
	start := bytes.TrimSpace(text)
	switch {
	case bytes.HasPrefix(start, []byte("<")) && !bytes.HasPrefix(start, []byte("<<")):
		return errorAt(Source{File: name}, "this is HTML or XML, not YAML or JSON; for a file on the web, use its raw address")
	case !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")):
		return f.yaml(text)
	}

	// JSON is not quite a subset of YAML, and YAML can begin like JSON.
	before := *b
	var syntax *jsonSyntaxError
	err = f.json(text)
	if !errors.As(err, &syntax) {
		return err
	}
	f.objects, *b = nil, before
	if strings.EqualFold(filepath.Ext(name), ".json") && !bytes.Contains(text, []byte("\n---")) {
		return err
	}
	return f.yaml(text)
}

func (f *file) document(root *yaml.Node) error {
	f.pacer.pace()
	value, err := f.value(root, position{})
	if err != nil {
		return err
	}
	return f.visit(f, value, root)
}

func tooDeepError(at Source) error {
	return errorAt(at, "values nest %w of %d levels", errLimit, maxDepth)
}
