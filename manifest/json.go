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
}

// json parses a stream of JSON values, as jq writes them.
func (f *file) json(text []byte) error {
	r := &jsonReader{name: f.name, text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: 1}
	r.decoder.UseNumber()
	for len(bytes.TrimLeft(text[r.decoder.InputOffset():], " \t\r\n")) > 0 {
		root, err := r.node(0)
		if err != nil {
			return err
		}
		if err := f.document(root); err != nil {
			return err
		}
	}
	return nil
}

func (r *jsonReader) node(depth int) (*yaml.Node, error) {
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
		n.Kind = yaml.SequenceNode
		if token == '{' {
			n.Kind = yaml.MappingNode
		}
		for r.decoder.More() {
			child, err := r.node(depth + 1)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = r.token()
	default:
		n.Value = fmt.Sprint(token)
	}
	return n, err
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
