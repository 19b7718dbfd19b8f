package printer

import (
	"fmt"
	"strings"

	"github.com/upyet/upyet/wait"
)

// changeMarks follow the mark in a fleet's matrix.
var changeMarks = map[wait.Action]string{wait.Created: "+", wait.Configured: "*"}

// changeLegend explains changeMarks.
func (t Text) changeLegend() string {
	return "+ " + t.tense("created") + ", * " + t.tense("changed")
}

// changes counts what an apply did, as in "2 created, 1 changed". It is empty if it did nothing.
// With noun, the first count says that it is of objects.
func (t Text) changes(items []wait.Item, noun bool) string {
	counts := map[wait.Action]int{}
	for _, item := range items {
		if item.Hook == "" {
			counts[item.Action]++
		}
	}
	var parts []string
	add := func(count int, verb string) {
		if count == 0 {
			return
		}
		words := t.tense(verb)
		switch first := noun && len(parts) == 0; {
		case first && count == 1:
			words = "object " + words
		case first:
			words = "objects " + words
		}
		parts = append(parts, fmt.Sprintf("%d %s", count, words))
	}
	add(counts[wait.Created], "created")
	add(counts[wait.Configured], "changed")
	if !t.Deleted {
		add(counts[wait.Pruned], "pruned")
	}
	add(counts[wait.Kept], "kept")
	return strings.Join(parts, ", ")
}

func (t Text) tense(verb string) string {
	if t.DryRun {
		return "would be " + verb
	}
	return verb
}

// withChanges puts the changes after the last count of a summary.
func withChanges(parts []string, changes string) []string {
	if changes != "" {
		parts[len(parts)-1] += " (" + changes + ")"
	}
	return parts
}
