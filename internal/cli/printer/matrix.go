package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

const (
	lineWidth = 100
	// maxColumns and maxDetails keep the report on one screen even if all members differ.
	maxColumns = 12
	maxDetails = 4

	noCell      = "·"
	unknownCell = "?"
)

// A cell is one member's status for one row.
type cell struct {
	// row is the row's sanitized name. Rows of the same kind may be grouped.
	row, kind string
	// text is displayed. reason is not, but members share a column only if both are equal.
	text, reason string
	// change is one of changeMarks, or empty. It is displayed after text.
	change string
	done   bool
	// incomplete is true if the member may have more objects of this kind than it reported.
	incomplete bool
}

// A member is one cluster's part of a report.
type member struct {
	name string
	code wait.ExitCode
	// label is the word for the member's result, such as "failed".
	label string
	cells []cell
	// allUnknown is true if every cell is unknown for the same reason, as for an unreachable member.
	allUnknown bool
	// problem describes what is wrong in one line, and details does so in full. Either may be unset.
	problem string
	details func() string
}

// A column is a group of members with equal cells.
type column struct {
	header     string
	members    []member
	cells      map[string]cell
	incomplete map[string]bool
}

// writeMatrix writes a legend, a grid of objects by cluster, and what is wrong in each column.
func writeMatrix(out *strings.Builder, members []member, changeLegend string) {
	columns := groupMembers(members, func(cell) bool { return true })
	if len(columns) > maxColumns {
		// This happens when members have different objects. Compare only the cells that are not done.
		columns = groupMembers(members, func(c cell) bool { return !c.done })
	}
	shown := columns
	if len(columns) > maxColumns {
		slices.SortStableFunc(columns, worstFirst)
		shown = columns[:maxColumns]
	}
	rows := rowsOf(shown)
	lettered := setHeaders(shown, rows)
	for _, c := range shown {
		if lettered || len(c.members) > 1 {
			writeLegend(out, c.header+": ", c.members)
		}
	}
	rest := map[string][]member{}
	var labels []string
	for _, c := range columns[len(shown):] {
		label := c.members[0].label
		if rest[label] == nil {
			labels = append(labels, label)
		}
		rest[label] = append(rest[label], c.members...)
	}
	for _, label := range labels {
		writeLegend(out, "not shown, "+label+": ", rest[label])
	}
	writeGrid(out, shown, rows)
	if slices.ContainsFunc(rows, func(r gridRow) bool { return r.changed }) {
		out.WriteString("(" + changeLegend + ")\n")
	}
	writeDetails(out, shown)
}

func worstFirst(a, b *column) int {
	return cmp.Compare(exitCodeRank(b.members[0].code), exitCodeRank(a.members[0].code))
}

// exitCodeRank ranks exit codes, the worst highest.
func exitCodeRank(code wait.ExitCode) int {
	return slices.Index([]wait.ExitCode{wait.ExitOK, wait.ExitNotYet, wait.ExitUnknown, wait.ExitFailed}, code)
}

// groupMembers puts members in one column if their relevant cells are equal.
func groupMembers(members []member, relevant func(cell) bool) (columns []*column) {
	index := map[string]*column{}
	for _, m := range members {
		var parts []string
		for _, c := range m.cells {
			switch {
			case m.allUnknown:
				parts = []string{c.reason}
			case relevant(c):
				parts = append(parts, c.row+"\n"+c.text+c.change+"\n"+c.reason)
			}
		}
		slices.Sort(parts)
		key := m.label + "\n" + strings.Join(parts, "\n")
		col := index[key]
		if col == nil {
			col = &column{cells: map[string]cell{}, incomplete: map[string]bool{}}
			index[key], columns = col, append(columns, col)
		}
		col.members = append(col.members, m)
		for _, c := range m.cells {
			old, ok := col.cells[c.row]
			merged := old
			if !ok || old.done && !c.done {
				merged = c
			} else if old.done && old.text != c.text {
				merged.text = "✓"
			}
			merged.change = cmp.Or(old.change, c.change) // A change on any member shows.
			col.cells[c.row] = merged
			col.incomplete[c.kind] = col.incomplete[c.kind] || c.incomplete
		}
	}
	return columns
}

// A gridRow is one object, or several objects of one kind that have the same cells.
type gridRow struct {
	name  string
	more  int
	texts []string
	// changed is true if a cell has one of changeMarks.
	changed bool
}

func rowsOf(columns []*column) (rows []gridRow) {
	var firstCells []cell
	seen := map[string]bool{}
	// An unreachable member names objects as the user wrote them, so its rows are used only if there are no others.
	for _, allUnknown := range []bool{false, true} {
		for _, col := range columns {
			for _, m := range col.members {
				for _, c := range m.cells {
					if m.allUnknown == allUnknown && !seen[c.row] {
						seen[c.row], firstCells = true, append(firstCells, c)
					}
				}
			}
		}
		if len(firstCells) > 0 {
			break
		}
	}

	index, pending := map[string]int{}, 0
	for _, first := range firstCells {
		row, done := gridRow{name: first.row}, true
		for _, col := range columns {
			c, ok := col.cells[first.row]
			switch {
			case col.members[0].allUnknown, !ok && col.incomplete[first.kind]:
				c.text = unknownCell
			case !ok:
				c.text = noCell
			default:
				done = done && c.done
			}
			row.texts, row.changed = append(row.texts, c.text+c.change), row.changed || c.change != ""
		}
		if !done {
			pending++
		}
		key := first.kind + "\n" + strings.Join(row.texts, "\n")
		if i, ok := index[key]; ok && len(firstCells) > groupAbove && (done || pending > neverGrouped) {
			rows[i].more++
		} else {
			index[key], rows = len(rows), append(rows, row)
		}
	}
	for i, row := range rows {
		rows[i].name += more(row.more)
	}
	return rows
}

// setHeaders names each column after its first member, or with a letter if the grid would be too wide.
func setHeaders(columns []*column, rows []gridRow) (lettered bool) {
	total := maxWidth(rows, func(r gridRow) string { return r.name })
	for _, c := range columns {
		c.header = sanitize.Line(c.members[0].name)
		if len(c.members) > 1 {
			c.header += fmt.Sprintf(" +%d", len(c.members)-1)
		}
		total += 2 + utf8.RuneCountInString(c.header)
	}
	if total <= lineWidth {
		return false
	}
	for i, c := range columns {
		c.header = string(rune('A' + i))
	}
	return true
}

func maxWidth[T any](list []T, text func(T) string) (width int) {
	for _, item := range list {
		width = max(width, utf8.RuneCountInString(text(item)))
	}
	return width
}

// writeLegend names every member that is not up, and as many of the others as fit on one line.
func writeLegend(out *strings.Builder, title string, members []member) {
	line := title
	for i, m := range members {
		name := sanitize.Line(m.name)
		switch full := utf8.RuneCountInString(line+name) > lineWidth-len(", and 1000 more"); {
		case i == 0:
		case full && m.code == wait.ExitOK && i < len(members)-1:
			fmt.Fprintf(out, "%s and %d more\n", sanitize.LineStart(line), len(members)-i)
			return
		case full && m.code != wait.ExitOK:
			out.WriteString(sanitize.LineStart(line) + ",\n")
			line = "  "
		default:
			line += ", "
		}
		line += name
	}
	out.WriteString(sanitize.LineStart(line) + "\n")
}

func writeGrid(out *strings.Builder, columns []*column, rows []gridRow) {
	if len(rows) == 0 {
		return
	}
	header := gridRow{}
	for _, c := range columns {
		header.texts = append(header.texts, c.header)
	}
	rows = append([]gridRow{header}, rows...)
	widths := []int{maxWidth(rows, func(r gridRow) string { return r.name })}
	for i := range columns {
		widths = append(widths, maxWidth(rows, func(r gridRow) string { return r.texts[i] }))
	}
	for _, row := range rows {
		line := fmt.Sprintf("%-*s", widths[0], row.name)
		for i, text := range row.texts {
			line += fmt.Sprintf("  %-*s", widths[i+1], text)
		}
		out.WriteString(sanitize.LineStart(strings.TrimRight(line, " ")) + "\n")
	}
}

// writeDetails explains what is wrong with the first member of each column, the worst first.
func writeDetails(out *strings.Builder, columns []*column) {
	columns = slices.Clone(columns)
	slices.SortStableFunc(columns, worstFirst)
	detailed := 0
	for _, c := range columns {
		m := c.members[0]
		title := "on " + sanitize.Line(m.name) + more(len(c.members)-1) + ":"
		details := ""
		if m.details != nil && detailed < maxDetails {
			details = m.details()
		}
		if details != "" {
			detailed++
			out.WriteString(title + "\n" + details)
		} else if m.problem != "" {
			out.WriteString(title + " " + sanitize.Line(m.problem) + "\n")
		}
	}
}
