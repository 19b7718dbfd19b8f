package tty

import (
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

const redrawEvery = 100 * time.Millisecond

// A picture is drawn again and again until it is erased.
type picture struct {
	program *tea.Program
	ended   chan struct{}
}

func show(terminal *os.File, draw func(width, height int) string) *picture {
	p := &picture{ended: make(chan struct{}), program: tea.NewProgram(model{draw: draw},
		tea.WithInput(nil), tea.WithOutput(terminal), tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))}
	go func() {
		defer close(p.ended)
		defer muteEcho(terminal)() // An echoed Enter would move the cursor from under the picture.
		_, _ = p.program.Run()     // The report follows, with or without the picture.
	}()
	return p
}

func (p *picture) erase() {
	p.program.Send(erase{})
	<-p.ended
}

// printAbove reports false if the picture could not be drawn.
func (p *picture) printAbove(lines string) bool {
	p.program.Send(tea.Println(strings.TrimSuffix(lines, "\n"))())
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

type (
	redraw struct{}
	erase  struct{}
)

type model struct {
	draw          func(width, height int) string
	width, height int
	erased        bool
}

func (m model) Init() tea.Cmd {
	return tea.Tick(redrawEvery, func(time.Time) tea.Msg { return redraw{} })
}

func (m model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case redraw:
		return m, m.Init()
	case erase:
		m.erased = true
		return m, tea.Quit
	}
	return m, nil
}

func (m model) View() tea.View {
	view := tea.View{DisableBracketedPasteMode: true}
	if !m.erased && m.width > 0 {
		view.SetContent(m.draw(m.width, m.height))
	}
	return view
}
