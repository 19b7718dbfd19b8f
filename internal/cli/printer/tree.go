package printer

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	// maxTreeHeight keeps the tree readable in a tall window.
	maxTreeHeight = 30
	// minTwoColumnWidth is the width below which a message goes under its object's name.
	minTwoColumnWidth = 70
	// maxTreeCauses is how many causes are shown for one object.
	maxTreeCauses = 2
	spinInterval  = 100 * time.Millisecond
	spinner       = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
)

// Tree renders the view to fit a window: a header with a spinner, the time and the counts, and then
// the objects in priority order.
func (v *LiveView) Tree(width, height int, elapsed time.Duration) string {
	summary, entries := v.snapshot()
	frames := []rune(spinner)
	header := fmt.Sprintf("%c %s  %s", frames[int(elapsed/spinInterval)%len(frames)], elapsed.Truncate(time.Second), summary)
	// Leave the last column and line empty, or the terminal would wrap or scroll.
	width, height = max(width-1, 1), max(min(height-1, maxTreeHeight), 1)
	lines := strings.Split(ansi.Wrap(header, width, ""), "\n")
	lines = lines[:min(len(lines), height, 3)]

	l := layout{width: width, maxLines: height - len(lines)}
	rows, omitted := l.fit(ungrouped(entries, l.maxLines))
	if omitted > 0 || len(entries) > l.maxLines {
		rows, omitted = l.fit(grouped(entries))
	}
	lines = append(lines, l.lines(rows)...)
	if omitted > 0 && l.maxLines > 0 {
		lines = append(lines, ansi.Truncate(fmt.Sprintf("  and %d more", omitted), width, "…"))
	}
	return strings.Join(lines, "\n")
}

// A group is one entry that represents count similar ones.
type group struct {
	*entry
	count int
}

func ungrouped(entries []*entry, limit int) (groups []group) {
	for _, e := range entries[:min(len(entries), limit)] {
		groups = append(groups, group{e, 1})
	}
	return groups
}

func grouped(entries []*entry) (groups []group) {
	index := map[string]int{}
	for _, e := range entries {
		if i, ok := index[e.groupKey]; ok {
			groups[i].count++
		} else {
			index[e.groupKey], groups = len(groups), append(groups, group{e, 1})
		}
	}
	return groups
}

type layout struct{ width, maxLines int }

func (l layout) stacked() bool { return l.width < minTwoColumnWidth }

// fit returns the rows that fit, and the number of objects that are left out.
func (l layout) fit(groups []group) (rows []row, omitted int) {
	used := 0
	for i, g := range groups {
		groupRows := []row{{name: g.mark + " " + g.name + more(g.count-1), text: g.text}}
		if g.priority == priorityDone && (l.stacked() || g.count > 1) {
			groupRows[0].text = ""
		}
		groupRows = append(groupRows, g.causes[:min(len(g.causes), maxTreeCauses)]...)
		maxLines := l.maxLines - min(len(groups)-1-i, 1) // One line is reserved for "and N more".
		for i == 0 && len(groupRows) > 1 && l.height(groupRows) > maxLines {
			groupRows = groupRows[:len(groupRows)-1]
		}
		used += l.height(groupRows)
		if used > maxLines {
			for _, rest := range groups[i:] {
				omitted += rest.count
			}
			break
		}
		rows = append(rows, groupRows...)
	}
	return rows, omitted
}

func (l layout) height(rows []row) int {
	lines := len(rows)
	for _, r := range rows {
		if l.stacked() && r.text != "" {
			lines++
		}
	}
	return lines
}

func (l layout) lines(rows []row) (lines []string) {
	column := l.width
	if !l.stacked() {
		column = 0
		for _, r := range rows {
			column = max(column, min(ansi.StringWidth(r.name), l.width*11/20))
		}
	}
	for _, r := range rows {
		name := shorten(r.name, column)
		switch {
		case r.text == "":
			lines = append(lines, name)
		case l.stacked():
			lines = append(lines, name, ansi.Truncate("    "+r.text, l.width, "…"))
		default:
			lines = append(lines, ansi.Truncate(name+strings.Repeat(" ", max(column-ansi.StringWidth(name), 0)+2)+r.text, l.width, "…"))
		}
	}
	return lines
}

// shorten removes the middle of a name, because its end distinguishes it from its siblings.
func shorten(name string, width int) string {
	full := ansi.StringWidth(name)
	if full <= width {
		return name
	}
	start := width / 3
	return ansi.Truncate(ansi.Truncate(name, start, "")+"…"+ansi.TruncateLeft(name, full-(width-start-1), ""), width, "")
}
