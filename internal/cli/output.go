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

// A formatFlag is -o with the formats that one command has.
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
	if *f.value = format(value); !slices.Contains(f.choices, value) {
		return errors.New("use " + f.list())
	}
	return nil
}

// A result is the end of a run: a report of type R, on items of type T.
type result[R any, T printer.Item] struct {
	report R
	items  []T
	code   wait.ExitCode
	text   func(io.Writer, R) error
	// findings is called only if CI wants them.
	findings func() []printer.Finding
	// streamed means that -o jsonl has had its verdicts as they came.
	streamed bool
}

// deliver prints the result in the format, tells CI, and takes the exit code.
func (r result[R, T]) deliver(a *app, output format) {
	var text bytes.Buffer
	err := r.text(&text, r.report)
	switch {
	case output == jsonFormat:
		err = printer.JSON(a.Out, r.report)
	case output == jsonlFormat:
		err = r.endStream(a.Out)
	case err == nil && tty.Colours(a.Out):
		_, err = io.WriteString(a.Out, printer.Paint(text.String()))
	case err == nil:
		_, err = a.Out.Write(text.Bytes())
	}
	if a.exit(r.code, err); a.ciWanted() {
		all := strings.TrimSpace(text.String())
		a.tellCI(all[strings.LastIndexByte(all, '\n')+1:], r.findings())
	}
}

func (r result[R, T]) endStream(w io.Writer) error {
	now := time.Now()
	for i := 0; i < len(r.items) && !r.streamed; i++ {
		if err := printer.VerdictLine(w, now, r.items[i]); err != nil {
			return err
		}
	}
	return printer.SummaryLine(w, now, r.report)
}

// exit takes a report's exit code, and the error of writing that report.
func (a *app) exit(code wait.ExitCode, err error) {
	a.code = code
	if err != nil {
		// Not exit 2, which promises that nothing was sent.
		a.say(fmt.Sprintf("error: write the report: %v", err))
		if a.code == wait.ExitOK {
			a.code = wait.ExitUnknown
		}
	}
}
