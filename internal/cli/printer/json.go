package printer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/upyet/upyet/internal/sanitize"
)

// JSON writes one indented document. It escapes whatever sanitize.Line would change, so the output
// decodes to the original text and is still safe in a log.
func JSON[T any](w io.Writer, document T) error { return encode(w, document, "  ") }

// JSONLine is like JSON, but writes a single line.
func JSONLine[T any](w io.Writer, document T) error { return encode(w, document, "") }

func encode[T any](w io.Writer, document T, indent string) error {
	var raw bytes.Buffer
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	var out strings.Builder
	for _, r := range strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`).Replace(raw.String()) {
		if r != '\n' && sanitize.IsControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
