// Command score prints how upyet and kstatus do on the health corpus.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/upyet/upyet/bench/corpus"
	"github.com/upyet/upyet/health"
)

func main() {
	dir := flag.String("corpus", corpus.Dir(), "`directory` with "+corpus.BuiltInFile+" and "+corpus.CustomFile)
	misses := flag.Bool("misses", false, "also list the cases on which upyet and the label disagree")
	flag.Parse()
	if err := run(os.Stdout, *dir, *misses); err != nil {
		fmt.Fprintf(os.Stderr, "score: %v; name the corpus with -corpus or %s\n", err, corpus.Variable)
		os.Exit(2)
	}
}

func run(out io.Writer, dir string, listMisses bool) error {
	var sets [4][]corpus.Case
	for i, path := range []string{filepath.Join(dir, corpus.BuiltInFile), filepath.Join(dir, corpus.CustomFile), corpus.OwnFile(false), corpus.OwnFile(true)} {
		cases, err := corpus.Read(path)
		if err != nil {
			return err
		}
		sets[i] = cases
	}
	builtIn, custom, tuning, heldOut := sets[0], sets[1], sets[2], sets[3]
	upyet, conventions := corpus.Upyet(nil), corpus.Upyet(&health.Rules{NoShipped: true})

	var misses strings.Builder
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "CASES\tJUDGE\tUNHEALTHY, EXIT 0\tMEAN OVER VENDORS\tUNHEALTHY, AVAILABLE\tHEALTHY, AVAILABLE\tAGREEMENT")
	for _, row := range []struct {
		set, judge string
		cases      []corpus.Case
		classify   corpus.Classifier
		listed     bool
	}{
		{corpus.BuiltInFile, "upyet", builtIn, upyet, true},
		{corpus.BuiltInFile, "kstatus", builtIn, corpus.Kstatus, false},
		{corpus.CustomFile, "upyet", custom, upyet, true},
		{corpus.CustomFile, "upyet, shipped rules off", custom, conventions, true},
		{corpus.CustomFile, "kstatus", custom, corpus.Kstatus, false},
		{"tuning", "upyet, shipped rules off", tuning, conventions, true},
		{"tuning", "kstatus", tuning, corpus.Kstatus, false},
		{"held out", "upyet, shipped rules off", heldOut, conventions, false},
		{"held out", "kstatus", heldOut, corpus.Kstatus, false},
	} {
		s := corpus.Measure(row.cases, row.classify)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%.1f%%\t%s\t%s\t%s\n", row.set, row.judge, s.Passing, s.MeanPassing(), s.FalseReady, s.Recognised, s.Agreement)
		if listMisses && row.listed {
			fmt.Fprintf(&misses, "\n%s, %s:\n", row.set, row.judge)
			for _, m := range s.Misses {
				fmt.Fprintf(&misses, "  %s is labelled %s; %.160q\n", m.ID, m.Label, m.Text)
			}
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(out, misses.String())
	return err
}
