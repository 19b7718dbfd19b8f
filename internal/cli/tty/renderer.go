package tty

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

const redrawInterval = 100 * time.Millisecond

// A renderer is a Bubble Tea program that redraws the region until it is stopped.
type renderer struct {
	program *tea.Program
	done    chan struct{}
}

func startRenderer(ctx context.Context, terminal *os.File, draw func(width, height int) string) *renderer {
	r := &renderer{done: make(chan struct{}), program: tea.NewProgram(model{draw: draw},
		tea.WithInput(nil), tea.WithOutput(screen{terminal}), tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))}
	go func() {
		defer close(r.done)
		restoreEcho := sync.OnceFunc(disableEcho(terminal)) // An echoed Enter would move the cursor away from the region.
		defer restoreEcho()
		defer context.AfterFunc(ctx, restoreEcho)() // On a terminal that is stopped, Run may never return.
		_, _ = r.program.Run()                      // The report is printed even if drawing fails.
	}()
	return r
}

func (r *renderer) stop() {
	r.program.Send(eraseMsg{})
	<-r.done
}

// printAbove prints lines above the region. It returns false if the program has exited.
func (r *renderer) printAbove(lines string) bool {
	r.program.Send(tea.Println(strings.TrimSuffix(lines, "\n"))())
	select {
	case <-r.done:
		return false
	default:
		return true
	}
}

type (
	redrawMsg struct{}
	eraseMsg  struct{}
)

type model struct {
	draw          func(width, height int) string
	width, height int
	erased        bool
}

func (m model) Init() tea.Cmd {
	return tea.Tick(redrawInterval, func(time.Time) tea.Msg { return redrawMsg{} })
}

func (m model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case redrawMsg:
		return m, m.Init()
	case eraseMsg:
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
