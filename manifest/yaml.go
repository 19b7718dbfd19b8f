package manifest

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A part is a run of whole lines of a file.
type part struct {
	text        []byte
	linesBefore int
}

// cut splits the part at an offset where a line begins.
func (p part) cut(offset int) (before, after part) {
	return part{p.text[:offset], p.linesBefore}, part{p.text[offset:], p.linesBefore + bytes.Count(p.text[:offset], []byte("\n"))}
}

// helmSource matches the comment that Helm puts before what it renders from a chart's file.
var helmSource = regexp.MustCompile(`(?m)^# Source: [^\s:]+?/(templates|crds)/\S`)

func (f *file) yaml(text []byte) error {
	f.text = text
	inCRDs := false
	for header, document := range documents(text) {
		// Helm repeats the comment for each document of a template, but not of a file in crds.
		source := helmSource.FindSubmatch(header)
		if source != nil {
			inCRDs = string(source[1]) == "crds"
		}
		f.rendered = source != nil || inCRDs || f.allRendered
		f.anyRendered = f.anyRendered || f.rendered
		if err := f.yamlDocument(document); err != nil {
			return err
		}
	}
	return nil
}

// documents splits the text before each ---, and yields the comments that a
// document begins with, and all of the document.
func documents(text []byte) iter.Seq2[[]byte, part] {
	return func(yield func([]byte, part) bool) {
		rest := part{text: text}
		for len(rest.text) > 0 {
			header, end := documentEnds(rest.text)
			var document part
			document, rest = rest.cut(end)
			if !yield(document.text[:header], document) {
				return
			}
		}
	}
}

// documentEnds returns the offsets at which the first document's opening comments end, and the document itself.
func documentEnds(text []byte) (header, end int) {
	inHeader, afterDirective := true, false
	for line := range bytes.Lines(text) {
		separates := hasIndicator(line, "---")
		if separates && !inHeader && !afterDirective {
			break
		}
		end += len(line)
		if !isBlank(line) {
			afterDirective = line[0] == '%'
			inHeader = inHeader && (afterDirective || separates && isBlank(line[len("---"):]))
		}
		if inHeader {
			header = end
		}
	}
	return header, end
}

// hasIndicator reports whether a line begins with the indicator, and white space or nothing follows.
func hasIndicator(line []byte, indicator string) bool {
	rest, found := bytes.CutPrefix(line, []byte(indicator))
	return found && (len(rest) == 0 || strings.IndexByte(" \t\r\n", rest[0]) >= 0)
}

// isBlank reports whether a line holds at most a comment.
func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\r\n")
	return len(line) == 0 || line[0] == '#'
}

// whole reads a part at once, with the anchors that earlier items of its list have defined.
func (f *file) whole(p part, earlier map[string]*yaml.Node) error {
	for root, err := range p.roots(newAnchors(earlier)) {
		if err != nil {
			return f.yamlError(p, err)
		}
		if err := f.document(root); err != nil {
			return err
		}
	}
	return nil
}

// roots parses the part, and yields the root of each document, with the file's line numbers.
func (p part) roots(known anchors) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		var text io.Reader = bytes.NewReader(p.text)
		if !bytes.HasSuffix(p.text, []byte("\n")) {
			// kubectl ends the last line, which gives a block scalar there its newline.
			text = io.MultiReader(text, strings.NewReader("\n"))
		}
		loader, err := yaml.NewLoader(text, yaml.WithPlugin(known))
		for err == nil {
			var document yaml.Node
			err = loader.Load(&document)
			shiftLines(&document, p.linesBefore)
			if len(document.Content) == 1 && !yield(document.Content[0], nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, err)
		}
	}
}

func shiftLines(n *yaml.Node, by int) {
	n.Line += by
	for _, child := range n.Content {
		shiftLines(child, by)
	}
}
