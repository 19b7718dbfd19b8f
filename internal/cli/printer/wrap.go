package printer

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/upyet/upyet/internal/sanitize"
)

// minMessageWidth is the room below which a message goes under its object's name.
const minMessageWidth = 30

var (
	// rowStart matches the first column of a row, which is its indent, mark, name and padding.
	rowStart = regexp.MustCompile(`^( *)[-✓✗…~?└!] .*?\S  +`)
	logStart = regexp.MustCompile(`^ +│ `)
)

// Wrap breaks the lines of a report at spaces, with a hanging indent, to fit a terminal. It must
// come before Colorize. A word that is wider than the terminal stays whole, so that it can be copied.
func Wrap(report string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(report) {
		out.WriteString(wrapLine(strings.TrimSuffix(line, "\n"), width) + "\n")
	}
	return out.String()
}

func wrapLine(line string, width int) string {
	if ansi.StringWidth(line) <= width {
		return line
	}
	if bar := logStart.FindString(line); bar != "" {
		return hang(bar, bar, line[len(bar):], width)
	}
	if strings.HasPrefix(line, "next: ") {
		// The command can still be pasted into a shell.
		const continued = ` \`
		return strings.ReplaceAll(hang("", "      ", line, width-len(continued)), "\n", continued+"\n")
	}
	row := rowStart.FindStringSubmatch(line)
	if row == nil {
		return hang("", "  ", line, width)
	}
	name, text, column := row[0], line[len(row[0]):], ansi.StringWidth(row[0])
	if width-column >= max(minMessageWidth, maxWidth(strings.Fields(text), strings.TrimSpace)) {
		return hang(name, strings.Repeat(" ", column), text, width)
	}
	indent := row[1] + "    "
	return hang("", indent, strings.TrimRight(name, " "), width) + "\n" + hang(indent, indent, text, width)
}

// hang fills lines with the words of text. The first line begins with first, and the others with
// indent. ansi.Wordwrap will not do, as it also breaks names and flags at their hyphens.
func hang(first, indent, text string, width int) string {
	var lines []string
	prefix, line := first, ""
	for word := range strings.SplitAfterSeq(text, " ") {
		if strings.TrimSpace(line) != "" && word != " " && ansi.StringWidth(prefix+line+strings.TrimSuffix(word, " ")) > width {
			lines = append(lines, prefix+line)
			prefix, line = indent, ""
		}
		line += word
	}
	lines = append(lines, prefix+line)
	for i, line := range lines {
		lines[i] = sanitize.LineStart(strings.TrimRight(line, " "))
	}
	return strings.Join(lines, "\n")
}
