package ci

import (
	"errors"
	"fmt"
	"html"
	"os"
	"strings"

	"github.com/upyet/upyet/internal/atomicfile"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/wait"
)

const (
	maxRows = 100
	// maxSummaryBytes leaves room for other commands in the 1 MiB that GitHub accepts from a step.
	maxSummaryBytes = 64 << 10
)

// Summary returns a GitHub job summary: the result, and a table of findings, the most severe first.
//
// It is HTML without blank lines, which Markdown leaves alone. Untrusted text goes in code
// elements, where GitHub creates no links or mentions.
func Summary(o printer.Outcome) string {
	mark := "❌"
	if o.ExitCode == wait.ExitOK {
		mark = "✅"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "\n<h3>%s %s</h3>\n<p>%s (exit code %d)</p>\n", mark, escape(cleanLine(o.Command)), code(o.Summary), o.ExitCode)
	all := sortBySeverity(findingsOf(o))
	if len(all) == 0 {
		return out.String() + "\n"
	}
	fleet, shown := spansClusters(all), 0
	out.WriteString("<table>\n<tr><th>Object</th><th>State</th><th>Why</th></tr>\n")
	for ; shown < min(len(all), maxRows) && out.Len() < maxSummaryBytes; shown++ {
		f := all[shown]
		name, reason := code(f.Name), code(f.Reason+": "+f.Message)
		if fleet {
			name += " on " + code(f.Cluster)
		}
		if len(f.Details) > 0 {
			reason += "<pre>" + escape(cleanLines(f.Details[:min(len(f.Details), maxDetails)]...)) + "</pre>"
		}
		fmt.Fprintf(&out, "<tr><td>%s</td><td>%s %s</td><td>%s</td></tr>\n", name, f.Mark, f.State, reason)
	}
	out.WriteString("</table>\n")
	if shown < len(all) {
		fmt.Fprintf(&out, "<p>%d more are not shown.</p>\n", len(all)-shown)
	}
	return out.String() + "\n"
}

func code(text string) string { return "<code>" + escape(cleanLine(text)) + "</code>" }

// markdownEscaper also escapes Markdown, in case an earlier command's output keeps the HTML from
// being parsed as a block.
var markdownEscaper = strings.NewReplacer("\n", "&#10;", "`", "&#96;", "[", "&#91;", "]", "&#93;", "|", "&#124;", "*", "&#42;", `\`, "&#92;")

func escape(text string) string { return markdownEscaper.Replace(html.EscapeString(text)) }

// AppendSummary appends the Summary to the file.
func AppendSummary(path string, o printer.Outcome) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return atomicfile.Cause(err)
	}
	_, err = file.WriteString(Summary(o))
	return atomicfile.Cause(errors.Join(err, file.Close()))
}
