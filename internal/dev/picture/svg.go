package main

import (
	"fmt"
	"html"
	"math"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

const (
	cellWidth, cellHeight, margin = 7.8, 17, 14
	// rest is how long the last frame stays.
	rest = 8 * time.Second
)

var palette = map[ansi.BasicColor]string{ansi.Red: "#ff7b72", ansi.Green: "#56d364", ansi.Yellow: "#e3b341", ansi.Magenta: "#d2a8ff", ansi.Cyan: "#56d4dd"}

// frame places each run of text by itself, so that columns line up in any font.
func frame(e *vt.Emulator) string {
	var out strings.Builder
	for y := range e.Height() {
		content := func(x int) string {
			if cell := e.CellAt(x, y); cell != nil && cell.Content != "" {
				return cell.Content
			}
			return " "
		}
		for x := 0; x < e.Width(); x++ {
			start, text := x, content(x)
			if text == " " {
				continue
			}
			for len(text) == x-start+1 && len(content(x+1)) == 1 && content(x+1)+content(x+2) != "  " {
				x++
				text += content(x)
			}
			colour, _ := e.CellAt(start, y).Style.Fg.(ansi.BasicColor)
			out.WriteString(label(start, y, text, palette[colour]))
		}
	}
	return out.String()
}

func label(x, y int, text, colour string) string {
	if colour != "" {
		colour = fmt.Sprintf(` fill=%q`, colour)
	}
	return fmt.Sprintf(`<text x="%.1f" y="%d"%s>%s</text>`, margin+float64(x)*cellWidth, margin+(y+1)*cellHeight-4, colour, html.EscapeString(text))
}

// animation plays the frames in a loop. A viewer that plays nothing shows the last.
func animation(frames []string) []byte {
	width, height := int(math.Ceil(2*margin+columns*cellWidth)), 2*margin+rows*cellHeight
	last := len(frames) - 1
	total := time.Duration(last)*frameTime + rest
	percent := func(frames int) float64 { return 100 * float64(time.Duration(frames)*frameTime) / float64(total) }

	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" fill="#e6edf3" font-size="13" font-family="ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace">
<style>
.live{opacity:0}
@keyframes live{0%%{opacity:1}%.3f%%,100%%{opacity:0}}
@keyframes end{0%%{opacity:0}%.3f%%,100%%{opacity:1}}
@media (prefers-reduced-motion:no-preference){.live{animation:live %[5]gs step-end infinite}.end{animation:end %[5]gs step-end infinite}}
</style>
<rect width="100%%" height="100%%" rx="8" fill="#0d1117"/>
`, width, height, percent(1), percent(last), total.Seconds())
	for i, frame := range frames[:last] {
		fmt.Fprintf(&out, "<g class=\"live\" style=\"animation-delay:%s\">%s</g>\n", fmt.Sprint((time.Duration(i)*frameTime).Milliseconds(), "ms"), frame)
	}
	fmt.Fprintf(&out, "<g class=\"end\">%s</g>\n</svg>\n", frames[last])
	return []byte(out.String())
}
