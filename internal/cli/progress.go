package cli

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/cli/tty"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/wait"
)

// A progress shows a run while it goes on: as a live tree or as lines on stderr, and with -o jsonl on stdout.
type progress struct {
	board *printer.Board
	// stream is nil without -o jsonl.
	stream io.Writer
	// These tell stderr of a change that the board has taken.
	object func(wait.Event)
	api    func(rollout.APIItem)
	// end returns once stderr is free for the report.
	end func()
}

// showProgress also listens to the plan's waves and members, if it is for a fleet.
func (a *app) showProgress(ctx context.Context, plan *rollout.Plan, isFleet bool, text printer.Text, output format) *progress {
	p := &progress{board: &printer.Board{Text: text, Fleet: isFleet}}
	terminal := a.stderr.terminal()
	if output == jsonlFormat {
		// Unless they go to a file, the lines may well come out on this terminal, in the middle of a tree.
		if p.stream = a.Out; !isRegularFile(a.Out) {
			terminal = nil
		}
	}
	if terminal != nil {
		a.showTree(ctx, p, plan, terminal)
	} else {
		a.showLines(p, plan)
	}
	return p
}

func isRegularFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (a *app) showTree(ctx context.Context, p *progress, plan *rollout.Plan, terminal *os.File) {
	began, colours := time.Now(), tty.Colours(terminal)
	s := &tty.Screen{Terminal: terminal, Draw: func(width, height int) string {
		tree := p.board.Tree(width, height, time.Since(began))
		if colours {
			return printer.Paint(tree)
		}
		return tree
	}}
	a.stderr.divert(s)
	p.object, p.api, p.end = func(wait.Event) { s.Show(ctx) }, func(rollout.APIItem) { s.Show(ctx) }, s.Erase
	plan.OnWave = p.board.Wave
	// A credential plugin may need the terminal for a login, which is over by the first verdict.
	if !slices.ContainsFunc(plan.Members, func(m fleet.Member) bool { return m.Config != nil && m.Config.ExecProvider != nil }) {
		s.Show(ctx)
	}
}

func (a *app) showLines(p *progress, plan *rollout.Plan) {
	began := time.Now()
	pulse := printer.StartPulse(a.Err, began, p.board.Heartbeat)
	p.object, p.api, p.end = p.board.Text.Progress(pulse, began), printer.APIProgress(pulse, began), pulse.Stop
	if p.board.Fleet {
		lines := &printer.FleetProgress{Text: p.board.Text, Out: pulse, Began: began, Members: len(plan.Members)}
		p.object, p.api, plan.OnWave, plan.OnEnd = lines.Change, lines.APIChange, lines.Wave, lines.End
	}
}

// A line that cannot be written is no reason to stop. The last line then fails too, and that is reported.
func (p *progress) objectChanged(e wait.Event) {
	p.board.Change(e)
	if p.object(e); p.stream != nil {
		_ = printer.VerdictLine(p.stream, e.Time, e.Item)
	}
}

// apiListener passes on only what is news.
func (p *progress) apiListener() func(rollout.APIItem) {
	said := map[[2]string]string{}
	return func(item rollout.APIItem) {
		key, gist := [2]string{item.Cluster, item.Key}, item.String()+" "+item.State.String()+" "+item.Message
		if said[key] == gist {
			return
		}
		said[key] = gist
		p.board.APIChange(item)
		if p.api(item); p.stream != nil {
			_ = printer.VerdictLine(p.stream, time.Now(), item)
		}
	}
}
