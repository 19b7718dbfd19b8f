package printer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/sanitize"
)

// Objects prints the table of upyet get. Its columns never shrink, so that a watch can append rows.
type Objects struct {
	Out io.Writer
	// Namespaces, Kinds and Events add those columns.
	Namespaces, Kinds, Events bool
	// Clusters are the members' names, used to size the cluster column in advance.
	Clusters []string

	widths []int
}

// Write prints a row for each event, after a header the first time.
func (t *Objects) Write(events []fleet.Event, now time.Time) error {
	if len(events) == 0 {
		return nil
	}
	var rows [][]string
	if t.widths == nil {
		rows = append(rows, t.row("EVENT", "CLUSTER", "NAMESPACE", "KIND", "NAME", "APIVERSION", "AGE"))
		t.widths = make([]int, len(rows[0]))
		if t.Events {
			t.widths[0], t.widths[1] = len("MODIFIED"), maxWidth(t.Clusters, sanitize.Line)
		}
	}
	for _, e := range events {
		rows = append(rows, t.row(string(e.Type), e.Cluster(), e.Namespace, e.GroupKind.Kind, e.Name,
			e.Annotations[fleet.APIVersionAnnotation], duration.HumanDuration(now.Sub(e.CreationTimestamp.Time))))
	}
	for _, row := range rows {
		for i, text := range row {
			t.widths[i] = max(t.widths[i], utf8.RuneCountInString(text))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		line := ""
		for i, text := range row {
			line += fmt.Sprintf("%-*s", t.widths[i]+3, text)
		}
		out.WriteString(sanitize.LineStart(strings.TrimRight(line, " ")) + "\n")
	}
	_, err := io.WriteString(t.Out, out.String())
	return err
}

func (t *Objects) row(texts ...string) []string {
	for i, shown := range []bool{t.Events, true, t.Namespaces, t.Kinds, true, true, true} {
		if shown {
			texts[i] = sanitize.Line(cmp.Or(texts[i], "-"))
		} else {
			texts[i] = ""
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
