package cli

import (
	"context"
	"io"
	"math"
	"os"
	"time"

	"github.com/upyet/upyet/internal/cli/spool"
)

// stderrPatience is how long a finished run waits for a reader to take more of its warnings and errors.
const stderrPatience = 30 * time.Second

// A stream is stdout or stderr. Everything is written through its spool.
type stream struct {
	*spool.Spool
	// raw is only for asking what the stream is, and for drawing on a terminal.
	raw io.Writer
}

// openStreams sets a.Err to a writer that never blocks, and a.Out to one that blocks only until ctx is done.
func (a *app) openStreams(ctx context.Context, s Streams) {
	a.stdout, a.stderr = stream{spool.New(s.Out), s.Out}, stream{spool.New(s.Err), s.Err}
	if isSameFile(s.Out, s.Err) {
		a.stderr.Spool = a.stdout.Spool // One queue keeps the order, however long the reader pauses.
	}
	a.Streams = Streams{In: s.In, Out: &resultWriter{ctx: ctx, to: a.stdout}, Err: a.stderr.Writer(spool.Message)}
}

// awaitStderr briefly waits for stderr, so that the report comes last where both streams reach one screen.
func (a *app) awaitStderr() {
	if a.stderr.Spool != a.stdout.Spool {
		_ = a.stderr.Flush(context.Background(), spool.Grace)
	}
}

// closeStreams writes what is left of stderr, for as long as somebody reads it.
func (a *app) closeStreams(ctx context.Context) {
	if a.timeout.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, a.timeout.started.Add(a.timeout.limit))
		defer cancel()
	}
	_ = a.stderr.Flush(ctx, stderrPatience) // There is nowhere to report it.
}

// A resultWriter waits for its reader, which may be a pager, until the run is interrupted.
type resultWriter struct {
	ctx context.Context
	to  stream
	err error
}

func (w *resultWriter) Write(p []byte) (int, error) {
	if w.err == nil {
		_, _ = w.to.Writer(spool.Result).Write(p)
		w.err = w.to.Flush(w.ctx, math.MaxInt64)
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// Unwrap lets package tty see the terminal.
func (w *resultWriter) Unwrap() io.Writer { return w.to.raw }

func isSameFile(a, b io.Writer) bool { return os.SameFile(stat(a), stat(b)) }

func isRegularFile(w io.Writer) bool {
	info := stat(w)
	return info != nil && info.Mode().IsRegular()
}

// stat returns nil if w is not an open file.
func stat(w io.Writer) os.FileInfo {
	file, ok := w.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}
