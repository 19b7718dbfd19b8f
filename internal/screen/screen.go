// Package screen keeps a picture that changes at the bottom of a terminal. It
// never reads the terminal, so stdin stays free and keys keep their meaning.
package screen

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"
)

const redrawEvery = 100 * time.Millisecond

// Of gives the terminal that w is, or nil if it is none that can move its cursor.
func Of(w io.Writer) *os.File {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	lipgloss.EnableLegacyWindowsANSI(file)
	return file
}

// Colours reports whether w shows them, and NO_COLOR allows them.
func Colours(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && Of(w) != nil }

// Screen is safe for concurrent use.
type Screen struct {
	Terminal *os.File
	// Draw gives the picture for a window of that size.
	Draw func(width, height int) string

	mu      sync.Mutex
	program *tea.Program
	ended   chan struct{}
	over    bool
}

// Show begins to draw, unless it has done so before. It stops when the context ends.
func (s *Screen) Show(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program != nil || s.over {
		return
	}
	program := tea.NewProgram(model{draw: s.Draw}, tea.WithInput(nil), tea.WithOutput(s.Terminal),
		tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))
	s.program, s.ended = program, make(chan struct{})
	go func() {
		defer close(s.ended)
		// A second interrupt ends the process at once, so the first gives the cursor back.
		defer context.AfterFunc(ctx, s.Erase)()
		_, _ = program.Run() // The report follows, with or without the picture.
	}()
}

// Erase removes the picture for good.
func (s *Screen) Erase() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.over = true; s.program != nil {
		s.program.Send(erase{})
		<-s.ended
		s.program = nil
	}
}

// Write puts whole lines above the picture.
func (s *Screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.ended:
		s.program, s.over = nil, true
	default:
	}
	if s.program == nil {
		return s.Terminal.Write(p)
	}
	s.program.Send(tea.Println(strings.TrimSuffix(string(p), "\n"))())
	return len(p), nil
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
