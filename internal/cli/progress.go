package cli

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/cli/spool"
	"github.com/upyet/upyet/internal/cli/tty"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/wait"
)

// progress displays a running command on stderr, as a live tree or as lines. With -o jsonl it also
// streams verdicts to stdout.
type progress struct {
	view *printer.LiveView
	// stream is nil without -o jsonl.
	stream io.Writer
	// showObject and showAPI update stderr after a change has been recorded in view.
	showObject func(wait.Event)
	showAPI    func(rollout.APIItem)
	// stop ends the display. It does not wait for stderr.
	stop func()
}

// startProgress starts the display. For a fleet it also sets the runner's callbacks.
func (a *app) startProgress(ctx context.Context, runner *rollout.Runner, isFleet bool, text printer.Text, output format) *progress {
	p := &progress{view: &printer.LiveView{Text: text, Fleet: isFleet}}
	terminal := tty.Interactive(a.stderr.raw)
	if output == jsonlFormat {
		// Unless stdout is a file, its lines may appear on this terminal, in the middle of the tree.
		p.stream = a.stdout.Writer(spool.Result)
		if !isRegularFile(a.stdout.raw) {
			terminal = nil
		}
	}
	if terminal != nil {
		a.showTree(ctx, p, runner, terminal)
	} else {
		a.showLines(p, runner)
	}
	return p
}

func (a *app) showTree(ctx context.Context, p *progress, runner *rollout.Runner, terminal *os.File) {
	started, color := time.Now(), tty.SupportsColor(terminal)
	region := &tty.LiveRegion{Terminal: terminal, Draw: func(width, height int) string {
		tree := p.view.Tree(width, height, time.Since(started))
		if color {
			return printer.Colorize(tree)
		}
		return tree
	}}
	a.stderr.Redirect(region)
	p.showObject = func(wait.Event) { region.Start(ctx) }
	p.showAPI = func(rollout.APIItem) { region.Start(ctx) }
	p.stop = func() {
		region.Stop()
		a.stderr.Do(region.Wait)
	}
	runner.OnWave = p.view.StartWave
	// A credential plugin may need the terminal for a login, so drawing then starts with the first verdict.
	if !slices.ContainsFunc(runner.Members, func(m fleet.Member) bool { return m.Config != nil && m.Config.ExecProvider != nil }) {
		region.Start(ctx)
	}
}

func (a *app) showLines(p *progress, runner *rollout.Runner) {
	started := time.Now()
	out := printer.NewHeartbeatWriter(a.stderr.Writer(spool.Progress), started, p.view.Heartbeat)
	p.showObject, p.showAPI, p.stop = p.view.Text.Progress(out, started), printer.APIProgress(out, started), out.Stop
	if p.view.Fleet {
		lines := &printer.FleetProgress{Text: p.view.Text, Out: out, Started: started, Members: len(runner.Members)}
		p.showObject, p.showAPI, runner.OnWave, runner.OnFinish = lines.Update, lines.UpdateAPI, lines.StartWave, lines.FinishMember
	}
}

// objectChanged displays an object's new verdict. It never waits for a reader. A write error is
// reported with the summary line.
func (p *progress) objectChanged(e wait.Event) {
	p.view.Update(e)
	p.showObject(e)
	if p.stream != nil {
		_ = printer.VerdictLine(p.stream, e.Time, e.Item)
	}
}

// apiListener returns a callback that displays an API's status when it has changed.
func (p *progress) apiListener() func(rollout.APIItem) {
	shown := map[[2]string]string{}
	return func(item rollout.APIItem) {
		key, status := [2]string{item.Cluster, item.Key}, item.String()+" "+item.State.String()+" "+item.Message
		if shown[key] == status {
			return
		}
		shown[key] = status
		p.view.UpdateAPI(item)
		p.showAPI(item)
		if p.stream != nil {
			_ = printer.VerdictLine(p.stream, time.Now(), item)
		}
	}
}
