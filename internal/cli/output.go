package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/cli/spool"
	"github.com/upyet/upyet/internal/cli/tty"
	"github.com/upyet/upyet/wait"
)

// format is the value of -o.
type format string

const (
	textFormat  format = "text"
	jsonFormat  format = "json"
	jsonlFormat format = "jsonl"
)

// A formatFlag is the -o flag, limited to the formats that one command supports.
type formatFlag struct {
	value   *format
	choices []string
}

func (f *format) bind(flags *pflag.FlagSet, more ...format) {
	*f = textFormat
	flag := formatFlag{f, []string{string(textFormat), string(jsonFormat)}}
	for _, other := range more {
		flag.choices = append(flag.choices, string(other))
	}
	flags.VarP(flag, "output", "o", "Output format: "+flag.list())
}

func (f formatFlag) list() string {
	last := len(f.choices) - 1
	return strings.Join(f.choices[:last], ", ") + " or " + f.choices[last]
}

func (f formatFlag) String() string { return string(*f.value) }
func (f formatFlag) Type() string   { return "format" }

func (f formatFlag) Set(value string) error {
	*f.value = format(value)
	if !slices.Contains(f.choices, value) {
		return errors.New("use " + f.list())
	}
	return nil
}

// A result is the outcome of a command: a report of type R, with items of type T.
type result[R any, T printer.Item] struct {
	report R
	items  []T
	code   wait.ExitCode
	text   func(io.Writer, R) error
	// findings is called only if a CI report is written.
	findings func() []printer.Finding
	// streamed is true if -o jsonl has already printed the verdicts as they arrived.
	streamed bool
}

// write prints the result in the given format, sets the exit code, and reports to CI.
func (r result[R, T]) write(a *app, output format) {
	var text bytes.Buffer
	err := r.text(&text, r.report)
	a.awaitStderr()
	switch {
	case output == jsonFormat:
		err = printer.JSON(a.Out, r.report)
	case output == jsonlFormat:
		err = r.finishStream(a.Out)
	case err == nil:
		_, err = io.WriteString(a.Out, forTerminal(a.Out, text.String()))
	}
	a.setExitCode(r.code, err)
	if a.ciEnabled() {
		all := strings.TrimSpace(text.String())
		a.reportToCI(all[strings.LastIndexByte(all, '\n')+1:], r.findings())
	}
}

// forTerminal wraps and colors a report, if w is a terminal.
func forTerminal(w io.Writer, report string) string {
	if width := tty.Width(w); width > 0 {
		report = printer.Wrap(report, width)
	}
	if tty.SupportsColor(w) {
		return printer.Colorize(report)
	}
	return report
}

// finishStream ends the output of -o jsonl with any verdicts not yet printed, and the summary.
func (r result[R, T]) finishStream(w io.Writer) error {
	now := time.Now()
	for i := 0; i < len(r.items) && !r.streamed; i++ {
		if err := printer.VerdictLine(w, now, r.items[i]); err != nil {
			return err
		}
	}
	return printer.SummaryLine(w, now, r.report)
}

// setExitCode records a report's exit code. err is the error from writing that report, and turns a
// success into ExitUnknown.
func (a *app) setExitCode(code wait.ExitCode, err error) {
	a.code = code
	if errors.Is(err, spool.ErrStalled) {
		a.code = wait.ExitInterrupted // Nothing else ends the wait for stdout.
	}
	if err != nil {
		// Not exit 2, which promises that nothing was sent.
		a.log(fmt.Sprintf("error: write the report: %v", err))
		if a.code == wait.ExitOK {
			a.code = wait.ExitUnknown
		}
	}
}
