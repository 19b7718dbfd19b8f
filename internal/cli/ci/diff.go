package ci

import (
	"fmt"
	"strings"

	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/phrase"
)

const (
	// maxCommentBytes stays below the 65,536 characters that GitHub accepts in a comment.
	maxCommentBytes = 60_000
	// maxObjectBytes keeps one large object from crowding out the others.
	maxObjectBytes = 20_000
)

// DiffComment returns a diff as Markdown, for a comment on a pull request. Untrusted text is in code elements and fenced blocks.
func DiffComment(groups []printer.DiffGroup, fleet bool) string {
	var out strings.Builder
	out.WriteString("### upyet diff\n")
	omitted := 0
	for _, group := range groups {
		heading := "\n<p><b>" + escape(group.Summary) + "</b></p>\n"
		if fleet {
			heading = "\n<p>On " + code(phrase.List(group.Clusters)) + ": <b>" + escape(group.Summary) + "</b></p>\n"
		}
		if out.Len() < maxCommentBytes {
			out.WriteString(heading)
		}
		for _, d := range group.Objects {
			section := objectSection(d, maxObjectBytes)
			if out.Len()+len(section) > maxCommentBytes*3/4 {
				section = objectSection(d, 0)
			}
			if out.Len()+len(section) > maxCommentBytes {
				omitted++
				continue
			}
			out.WriteString(section)
		}
	}
	if omitted > 0 {
		fmt.Fprintf(&out, "\n<p>%d more are not shown.</p>\n", omitted)
	}
	return out.String()
}

// objectSection shows at most limit bytes of the unified diff.
func objectSection(d printer.ObjectDiff, limit int) string {
	var out, diff strings.Builder
	fmt.Fprintf(&out, "\n<details open><summary>%s %s</summary>\n", code(d.Name), escape(d.Result))
	for _, note := range d.Notes {
		fmt.Fprintf(&out, "<p>%s</p>\n", code(note))
	}
	lines := d.Lines()
	for len(lines) > 0 && diff.Len()+len(lines[0]) < limit {
		diff.WriteString(lines[0] + "\n")
		lines = lines[1:]
	}
	if diff.Len() > 0 {
		// Only a fence that is at least as long ends the block.
		fence := "```"
		for strings.Contains(diff.String(), fence) {
			fence += fence
		}
		fmt.Fprintf(&out, "\n%[1]sdiff\n%s%[1]s\n\n", fence, diff.String())
	}
	if len(lines) > 0 {
		fmt.Fprintf(&out, "<p>%d lines of its diff are not shown.</p>\n", len(lines))
	}
	return out.String() + "</details>\n"
}
