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
	// maxColumns and maxDetails keep a fleet whose members all differ on a screen.
	maxColumns = 12
	maxDetails = 4

	noCell   = "·"
	darkCell = "?"
)

// A cell is what one member says of one row.
type cell struct {
	// row is clean already. Rows of one kind may be folded.
	row, kind string
	// text is shown. Members share a column only if their reasons are equal, too.
	text, reason string
	fine         bool
	// hides is set if the member may have more of this kind than it shows.
	hides bool
}

// A member is one cluster's part of a report.
type member struct {
	name string
	code wait.ExitCode
	// label is the word for how it ended.
	label string
	cells []cell
	// dark means that every cell is unknown, for one reason.
	dark bool
	// brief says in one line what is wrong, and details in full. Either may be empty.
	brief   string
	details func() string
}

// A column is the members that look the same.
type column struct {
	head    string
	members []member
	cells   map[string]cell
	hidden  map[string]bool
}

// matrix writes objects by cluster, with a legend before it, and after it what is wrong in each column.
func matrix(out *strings.Builder, members []member) {
	columns := fold(members, func(cell) bool { return true })
	if len(columns) > maxColumns {
		// Such as where the members have objects of their own.
		columns = fold(members, func(c cell) bool { return !c.fine })
	}
	shown := columns
	if len(columns) > maxColumns {
		slices.SortStableFunc(columns, worstFirst)
		shown = columns[:maxColumns]
	}
	rows := rowsOf(shown)
	lettered := name(shown, rows)
	for _, c := range shown {
		if lettered || len(c.members) > 1 {
			legend(out, c.head+": ", c.members)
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
		legend(out, "not shown, "+label+": ", rest[label])
	}
	grid(out, shown, rows)
	explainColumns(out, shown)
}

func worstFirst(a, b *column) int {
	return cmp.Compare(severity(b.members[0].code), severity(a.members[0].code))
}

func severity(code wait.ExitCode) int {
	return slices.Index([]wait.ExitCode{wait.ExitOK, wait.ExitNotYet, wait.ExitUnknown, wait.ExitFailed}, code)
}

// fold puts members together whose cells are equal, of those that count.
func fold(members []member, counts func(cell) bool) (columns []*column) {
	index := map[string]*column{}
	for _, m := range members {
		var parts []string
		for _, c := range m.cells {
			switch {
			case m.dark:
				parts = []string{c.reason}
			case counts(c):
				parts = append(parts, c.row+"\n"+c.text+"\n"+c.reason)
			}
		}
		slices.Sort(parts)
		key := m.label + "\n" + strings.Join(parts, "\n")
		col := index[key]
		if col == nil {
			col = &column{cells: map[string]cell{}, hidden: map[string]bool{}}
			index[key], columns = col, append(columns, col)
		}
		col.members = append(col.members, m)
		for _, c := range m.cells {
			if old, ok := col.cells[c.row]; !ok || old.fine && !c.fine {
				col.cells[c.row] = c
			} else if old.fine && old.text != c.text {
				old.text = "✓"
				col.cells[c.row] = old
			}
			col.hidden[c.kind] = col.hidden[c.kind] || c.hides
		}
	}
	return columns
}

// A gridRow stands for one object, or for several of a kind that have the same cells.
type gridRow struct {
	name  string
	more  int
	texts []string
}

func rowsOf(columns []*column) (rows []gridRow) {
	var firsts []cell
	seen := map[string]bool{}
	// A dark member knows the objects only as the user wrote them, so its rows count if there are no others.
	for _, dark := range []bool{false, true} {
		for _, col := range columns {
			for _, m := range col.members {
				for _, c := range m.cells {
					if m.dark == dark && !seen[c.row] {
						seen[c.row], firsts = true, append(firsts, c)
					}
				}
			}
		}
		if len(firsts) > 0 {
			break
		}
	}

	index, open := map[string]int{}, 0
	for _, first := range firsts {
		row, fine := gridRow{name: first.row}, true
		for _, col := range columns {
			c, ok := col.cells[first.row]
			switch {
			case col.members[0].dark, !ok && col.hidden[first.kind]:
				c.text = darkCell
			case !ok:
				c.text = noCell
			default:
				fine = fine && c.fine
			}
			row.texts = append(row.texts, c.text)
		}
		if !fine {
			open++
		}
		key := first.kind + "\n" + strings.Join(row.texts, "\n")
		if i, ok := index[key]; ok && len(firsts) > foldAbove && (fine || open > alwaysNamed) {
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

// name heads each column with its first member, or with a letter if that would be too wide.
func name(columns []*column, rows []gridRow) (lettered bool) {
	total := widest(rows, func(r gridRow) string { return r.name })
	for _, c := range columns {
		if c.head = sanitize.Line(c.members[0].name); len(c.members) > 1 {
			c.head += fmt.Sprintf(" +%d", len(c.members)-1)
		}
		total += 2 + utf8.RuneCountInString(c.head)
	}
	if total <= lineWidth {
		return false
	}
	for i, c := range columns {
		c.head = string(rune('A' + i))
	}
	return true
}

func widest[T any](list []T, text func(T) string) (width int) {
	for _, item := range list {
		width = max(width, utf8.RuneCountInString(text(item)))
	}
	return width
}

// legend names every member that is not up, and a line's worth of those that are.
func legend(out *strings.Builder, title string, members []member) {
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

func grid(out *strings.Builder, columns []*column, rows []gridRow) {
	if len(rows) == 0 {
		return
	}
	head := gridRow{}
	for _, c := range columns {
		head.texts = append(head.texts, c.head)
	}
	rows = append([]gridRow{head}, rows...)
	widths := []int{widest(rows, func(r gridRow) string { return r.name })}
	for i := range columns {
		widths = append(widths, widest(rows, func(r gridRow) string { return r.texts[i] }))
	}
	for _, row := range rows {
		line := fmt.Sprintf("%-*s", widths[0], row.name)
		for i, text := range row.texts {
			line += fmt.Sprintf("  %-*s", widths[i+1], text)
		}
		out.WriteString(sanitize.LineStart(strings.TrimRight(line, " ")) + "\n")
	}
}

// explainColumns lets each column's first member speak for it, the worst first.
func explainColumns(out *strings.Builder, columns []*column) {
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
		} else if m.brief != "" {
			out.WriteString(title + " " + sanitize.Line(m.brief) + "\n")
		}
	}
}
