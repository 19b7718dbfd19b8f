package printer

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	// tallest keeps a tall window's tree short enough to take in.
	tallest = 30
	// stackBelow is the width under which a message goes below its object's name.
	stackBelow = 70
	// liveCauses is how many causes an object gets while others need the room.
	liveCauses = 2
	spinStep   = 100 * time.Millisecond
	spinner    = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
)

// Tree is the board as it fits in a window: a spinner, the time and the counts, and then the most urgent objects.
func (b *Board) Tree(width, height int, elapsed time.Duration) string {
	tally, slots := b.look()
	frames := []rune(spinner)
	head := fmt.Sprintf("%c %s  %s", frames[int(elapsed/spinStep)%len(frames)], elapsed.Truncate(time.Second), tally)
	// The last column and line stay free, where a terminal would wrap or scroll.
	width, height = max(width-1, 1), max(min(height-1, tallest), 1)
	lines := strings.Split(ansi.Wrap(head, width, ""), "\n")
	lines = lines[:min(len(lines), height, 3)]

	l := layout{width: width, room: height - len(lines)}
	rows, left := l.choose(singly(slots, l.room))
	if left > 0 || len(slots) > l.room {
		rows, left = l.choose(folded(slots))
	}
	lines = append(lines, l.lines(rows)...)
	if left > 0 && l.room > 0 {
		lines = append(lines, ansi.Truncate(fmt.Sprintf("  and %d more", left), width, "…"))
	}
	return strings.Join(lines, "\n")
}

// A bunch is a slot, and how many it stands for.
type bunch struct {
	*slot
	count int
}

func singly(slots []*slot, most int) (bunches []bunch) {
	for _, s := range slots[:min(len(slots), most)] {
		bunches = append(bunches, bunch{s, 1})
	}
	return bunches
}

func folded(slots []*slot) (bunches []bunch) {
	index := map[string]int{}
	for _, s := range slots {
		if i, ok := index[s.gist]; ok {
			bunches[i].count++
		} else {
			index[s.gist], bunches = len(bunches), append(bunches, bunch{s, 1})
		}
	}
	return bunches
}

type layout struct{ width, room int }

func (l layout) stacked() bool { return l.width < stackBelow }

// choose gives the rows that fit, and the number of objects that do not.
func (l layout) choose(bunches []bunch) (rows []row, left int) {
	used := 0
	for i, b := range bunches {
		own := []row{{name: b.mark + " " + b.name + more(b.count-1), text: b.text}}
		if b.urgency == finished && (l.stacked() || b.count > 1) {
			own[0].text = ""
		}
		own = append(own, b.causes[:min(len(b.causes), liveCauses)]...)
		room := l.room - min(len(bunches)-1-i, 1) // One line is for the count of the rest.
		for i == 0 && len(own) > 1 && l.height(own) > room {
			own = own[:len(own)-1]
		}
		if used += l.height(own); used > room {
			for _, rest := range bunches[i:] {
				left += rest.count
			}
			break
		}
		rows = append(rows, own...)
	}
	return rows, left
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

// shorten cuts the middle out of a name, whose end tells it from its siblings.
func shorten(name string, width int) string {
	full := ansi.StringWidth(name)
	if full <= width {
		return name
	}
	start := width / 3
	return ansi.Truncate(ansi.Truncate(name, start, "")+"…"+ansi.TruncateLeft(name, full-(width-start-1), ""), width, "")
}
