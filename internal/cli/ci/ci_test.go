package ci_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/cli/ci"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/sanitize"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

func item(name string, state health.State, reason health.Reason) wait.Item {
	return wait.Item{Cluster: "eu", APIVersion: "v1", Kind: "Pod", Namespace: "shop", Name: name, Verdict: health.Verdict{State: state, Reason: reason, Message: "why"}}
}

func outcome(opts wait.Options, input []manifest.Object, items ...wait.Item) printer.Outcome {
	text := printer.Text{Done: opts.Done, Strict: opts.Strict, Deleted: opts.Deleted}
	return printer.Outcome{Command: "upyet apply", ExitCode: opts.Summarize(items).ExitCode, Summary: "summary", Findings: text.Findings(items, input)}
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

func junit(t rapid.TB, o printer.Outcome) (data []byte, counts junitCounts) {
	data, err := ci.JUnit(o)
	if err == nil {
		err = xml.Unmarshal(data, &counts)
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	return data, counts
}

func TestJUnitPassesOnlyWhatIsUp(t *testing.T) {
	passed, failure, errored, skipped := junitCounts{Tests: 1}, junitCounts{Tests: 1, Failures: 1}, junitCounts{Tests: 1, Errors: 1}, junitCounts{Tests: 1, Skipped: 1}
	for name, c := range map[string]struct {
		opts wait.Options
		item wait.Item
		want junitCounts
	}{
		"available":            {item: item("a", health.Available, ""), want: passed},
		"failed":               {item: item("a", health.Failed, ""), want: failure},
		"not yet":              {item: item("a", health.NotYet, ""), want: failure},
		"missing":              {item: item("a", health.Missing, ""), want: failure},
		"suspended":            {item: item("a", health.Suspended, ""), want: failure},
		"unknown":              {item: item("a", health.Unknown, ""), want: errored},
		"untrackable":          {item: item("a", health.Untrackable, ""), want: skipped},
		"strictly untrackable": {wait.Options{Strict: true}, item("a", health.Untrackable, ""), errored},
		"suspended, allowed":   {wait.Options{AllowSuspended: true}, item("a", health.Suspended, ""), skipped},
		"deleted":              {wait.Options{Deleted: true}, item("a", health.Missing, ""), passed},
		"dry run":              {item: item("a", health.Untrackable, apply.DryRun), want: passed},
		// No item explains the failure, so the run gets a test case of its own.
		"not applied": {item: item("a", health.NotYet, apply.NotApplied), want: junitCounts{Tests: 2, Errors: 1, Skipped: 1}},
	} {
		if _, got := junit(t, outcome(c.opts, nil, c.item)); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAnnotationsAreLimitedSortedAndPointAtTheirSource(t *testing.T) {
	workspace := t.TempDir()
	file, outside := filepath.Join(workspace, "a,b.yaml"), filepath.Join(t.TempDir(), "c.yaml")
	tc.Must(t, os.WriteFile(file, nil, 0o600))
	tc.Must(t, os.WriteFile(outside, nil, 0o600))
	at := func(metadata, file string, line int) manifest.Object {
		return manifest.Object{Unstructured: tc.Parse(t, "{apiVersion: v1, kind: Pod, metadata: {"+metadata+"}}"), Source: manifest.Source{File: file, Line: line}}
	}
	input := []manifest.Object{
		at("name: web, namespace: other", file, 1), at("name: web", file, 7), at("generateName: run-", file, 15), at("generateName: run-", file, 20),
		at("name: p0", outside, 3), at("name: p1", "<stdin>", 3),
	}
	items := []wait.Item{item("run-b4d9q", health.Available, "")}
	for i := range 20 {
		items = append(items, item(fmt.Sprint("p", i), health.NotYet, "Starting"))
	}
	sameOnUS := item("web", health.Failed, "Crash")
	sameOnUS.Cluster = "us"
	items = append(items, item("run-x7k2p", health.Unknown, "Forbidden"), item("web", health.Failed, "Crash"), sameOnUS)

	got := strings.Split(strings.TrimSpace(ci.Annotations(outcome(wait.Options{}, input, items...), workspace)), "\n")
	if diff := cmp.Diff([]string{
		"::error file=a%2Cb.yaml,line=7,title=Pod shop/web%3A Crash on eu and 1 more::Pod shop/web: why",
		"::error file=a%2Cb.yaml,line=20,title=Pod shop/run-x7k2p%3A Forbidden on eu::Pod shop/run-x7k2p: why",
		"::error title=Pod shop/p0%3A Starting on eu::Pod shop/p0: why",
		"::error title=Pod shop/p1%3A Starting on eu::Pod shop/p1: why",
		"::error title=Pod shop/p7%3A Starting on eu::Pod shop/p7: why%0A12 more are not annotated",
	}, slices.Delete(got, 4, 9)); diff != "" {
		t.Error(diff)
	}
}

var tags = regexp.MustCompile(`<[^>]*>`)

func elements(t rapid.TB, markdown string) []string {
	var page bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return tags.FindAllString(page.String(), -1)
}

func TestHostileTextStaysText(t *testing.T) {
	outcomeWith := func(text string) printer.Outcome {
		it := item(text, health.Failed, health.Reason(text))
		it.Cluster, it.Message, it.Warnings = text, text, []string{text}
		it.Causes = []health.Cause{{Kind: "Pod", Name: "x" + text, Message: text, Log: []string{text, "", text}}}
		o := outcome(wait.Options{}, nil, it)
		o.Summary = text
		return o
	}
	harmless := elements(t, ci.Summary(outcomeWith("a")))
	pieces := []string{
		"\n", "\n\n", "\r", "\x00", "\x1b[2J", "\xff", "\uffff", "\u2028", "::", "::error::x", "%0A", ",file=x", "##[error]", "]]>", "</failure>", `"`, "&", "&lt;",
		"</pre></table>", "<img src=x>", "<!--", "[a](https://example.com)", "![a](b)", "https://example.com", "`", "```", "|", "**a**", "# a",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), "")
		o := outcomeWith(text)
		if data, got := junit(t, o); got != (junitCounts{Tests: 1, Failures: 1}) || len(tags.FindAll(data, -1)) != 9 {
			t.Fatalf("JUnit:\n%s", data)
		}
		command := strings.TrimSuffix(ci.Annotations(o, ""), "\n")
		properties, _, _ := strings.Cut(strings.TrimPrefix(command, "::error "), "::")
		if command != sanitize.Line(command) || strings.ContainsAny(properties, ",:") || strings.Count(command, "%0A") != 5 {
			t.Fatalf("annotation: %q", command)
		}
		if diff := cmp.Diff(harmless, elements(t, ci.Summary(o))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestSummaryStaysUnderGitHubsLimit(t *testing.T) {
	huge := item("a", health.Failed, "Crash")
	huge.Message = strings.Repeat("\x1b&", 5000)
	huge.Warnings = slices.Repeat([]string{huge.Message}, 100)
	summary := ci.Summary(outcome(wait.Options{}, nil, slices.Repeat([]wait.Item{huge}, 200)...))
	if len(summary) > 1<<19 || !strings.Contains(summary, "199 more are not shown") {
		t.Errorf("%d bytes, which end with %q", len(summary), summary[len(summary)-100:])
	}
}
