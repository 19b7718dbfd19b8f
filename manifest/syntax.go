package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
)

// yamlError rewords an error from parsing a part of the file.
func (f *file) yamlError(p part, err error) error {
	var loadErr *yaml.LoadError
	if !errors.As(err, &loadErr) {
		return errorAt(Source{File: f.name}, "not valid YAML")
	}
	at, message := Source{File: f.name, Line: p.linesBefore + loadErr.Mark.Line}, loadErr.Message
	if loadErr.Mark.Line == 0 {
		at.Line += lineAt(p.text, loadErr.Mark.Index)
	}
	// The parser's message is kept unless it quotes the input.
	switch hint := syntaxHint(f.text, at.Line); {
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
	case loadErr.ContextMark.Line > 0 && loadErr.ContextMark.Line != loadErr.Mark.Line:
		return errorAt(at, "not valid YAML: %s, %s that begins on line %d", message, loadErr.ContextMsg, p.linesBefore+loadErr.ContextMark.Line)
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
