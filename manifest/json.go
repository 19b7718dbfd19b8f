package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"
)

type jsonSyntaxError struct{ truncated bool }

func (e *jsonSyntaxError) Error() string {
	if e.truncated {
		return "not valid JSON: it ends too early"
	}
	return "not valid JSON: look for a missing or trailing comma, a comment, or a wrong quote"
}

// A jsonReader builds the same node tree as the YAML parser, with line numbers,
// so that one piece of code converts both formats.
type jsonReader struct {
	name    string
	text    []byte
	decoder *json.Decoder
	// line is the line number at offset. Both only move forward, which keeps the cost linear.
	offset, line int
	items        *skippedItems
}

// skippedItems is the array under a document's key items, of which only the
// syntax has been checked: the kind, which tells if it is a list, may come later.
type skippedItems struct {
	// text is the rest of the file from the array's bracket.
	text []byte
	// node stands in for the array, as a null.
	node *yaml.Node
}

func newJSONReader(name string, text []byte, line int) *jsonReader {
	r := &jsonReader{name: name, text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: line}
	r.decoder.UseNumber()
	return r
}

// json parses a stream of JSON values, as jq writes them.
func (f *file) json(text []byte) error {
	r := newJSONReader(f.name, text, 1)
	for len(bytes.TrimLeft(text[r.decoder.InputOffset():], " \t\r\n")) > 0 {
		r.items = nil
		root, err := r.node(0, false)
		if err != nil {
			return err
		}
		if err := f.jsonDocument(root, r.items); err != nil {
			return err
		}
	}
	return nil
}

// jsonDocument reads a document whose items, if it has any, were skipped. It reads those of a list one at a time.
func (f *file) jsonDocument(root *yaml.Node, items *skippedItems) error {
	if items == nil {
		return f.document(root)
	}
	list, isList := f.envelope(root)
	r := newJSONReader(f.name, items.text, items.node.Line)
	if _, err := r.token(); err != nil {
		return err
	}
	for r.decoder.More() {
		n, err := r.node(itemDepth, false)
		if err != nil {
			return err
		}
		if !isList {
			items.node.Content = append(items.node.Content, n)
			continue
		}
		if err := f.item(list, n); err != nil {
			return err
		}
	}
	if isList {
		return nil
	}
	items.node.Kind = yaml.SequenceNode
	return f.document(root)
}

// node reads the next value. isItems says that it follows the key items of a document.
func (r *jsonReader) node(depth int, isItems bool) (*yaml.Node, error) {
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case nil:
	case string:
		n.Value, n.Style = token, yaml.DoubleQuotedStyle
	case json.Delim:
		if depth >= maxDepth {
			return nil, tooDeepError(Source{r.name, r.line})
		}
		switch {
		case token == '{':
			n.Kind = yaml.MappingNode
		case isItems && r.items == nil:
			r.items = &skippedItems{text: r.text[r.offset-1:], node: n}
		default:
			n.Kind = yaml.SequenceNode
		}
		for r.decoder.More() {
			child, err := r.node(depth+1, depth == 0 && awaitsItems(n))
			if err != nil {
				return nil, err
			}
			if n.Kind != yaml.ScalarNode {
				n.Content = append(n.Content, child)
			}
		}
		_, err = r.token()
	default:
		n.Value = fmt.Sprint(token)
	}
	return n, err
}

// awaitsItems reports whether the last node that was read of a mapping is the key items.
func awaitsItems(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && len(n.Content)%2 == 1 && n.Content[len(n.Content)-1].Value == "items"
}

func (r *jsonReader) token() (json.Token, error) {
	token, err := r.decoder.Token()
	offset := int(r.decoder.InputOffset())
	r.line, r.offset = r.line+bytes.Count(r.text[r.offset:offset], []byte("\n")), offset
	if err != nil {
		truncated := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		return nil, &Error{Source: Source{r.name, r.line}, Err: &jsonSyntaxError{truncated}}
	}
	return token, nil
}
