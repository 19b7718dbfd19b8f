// Command score prints how upyet and kstatus do on the health corpus.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	builtIn, err := corpus.Read(filepath.Join(dir, corpus.BuiltInFile))
	if err != nil {
		return err
	}
	custom, err := corpus.Read(filepath.Join(dir, corpus.CustomFile))
	if err != nil {
		return err
	}
	half := func(heldOut bool) []corpus.Case {
		return slices.DeleteFunc(slices.Clone(custom), func(c corpus.Case) bool { return c.HeldOut() != heldOut })
	}
	upyet, conventions := corpus.Upyet(nil), corpus.Upyet(&health.Rules{NoShipped: true})

	var misses strings.Builder
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "CASES\tJUDGE\tAGREEMENT\tFALSE-READY\tHEALTHY RECOGNISED\tUNTRACKABLE")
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
		{"  first half of vendors", "upyet, shipped rules off", half(false), conventions, false},
		{"  second half", "upyet, shipped rules off", half(true), conventions, false},
	} {
		s := corpus.Measure(row.cases, row.classify)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", row.set, row.judge, s.Agreement, s.FalseReady, s.Recognised, s.Untrackable)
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
	_, err = io.WriteString(out, misses.String())
	return err
}
