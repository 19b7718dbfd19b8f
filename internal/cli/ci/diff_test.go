package ci_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/upyet/upyet/internal/cli/ci"
	"github.com/upyet/upyet/internal/cli/printer"
)

func TestDiffCommentKeepsTextAsText(t *testing.T) {
	const hostile = "<img src=x> [a](b) @all"
	groups := []printer.DiffGroup{{Clusters: []string{hostile}, Summary: "1 to change", Objects: []printer.ObjectDiff{
		{Name: hostile, Result: "to change", Notes: []string{"\n\n" + hostile}, Unified: " ```\n ``````\n+" + hostile + "\n"},
	}}}
	var page bytes.Buffer
	if err := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(ci.DiffComment(groups, true)), &page); err != nil {
		t.Fatal(err)
	}
	if got := page.String(); strings.Contains(got, "<img") || strings.Contains(got, "<a ") || strings.Count(got, `<code class="language-diff">`) != 1 {
		t.Error(got)
	}
}

func TestDiffCommentFitsAPullRequest(t *testing.T) {
	group := printer.DiffGroup{Summary: "2000 to create"}
	for i := range 2000 {
		group.Objects = append(group.Objects, printer.ObjectDiff{Name: fmt.Sprint("ConfigMap c", i), Result: "to create", Unified: "+a line\n"})
	}
	group.Objects[0].Unified = strings.Repeat("+a line\n", 10_000)
	comment := ci.DiffComment([]printer.DiffGroup{group}, false)
	if len(comment) > 65_536 || !strings.Contains(comment, "lines of its diff are not shown") || !strings.Contains(comment, "more are not shown") {
		t.Errorf("%d bytes, which end in %q", len(comment), comment[len(comment)-200:])
	}
}
