package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// pages reads the files of the checkout that match, by path.
func pages(t *testing.T, patterns ...string) map[string]string {
	root, err := tc.Root()
	tc.Must(t, err)
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Fatalf("no file is %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			tc.Must(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

func joined(pages map[string]string) (all string) {
	for _, text := range pages {
		all += text
	}
	return all
}

func captured(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	all, unspoken := pages(t, "*.md", "docs/*.md", "examples/*/README.md"), regexp.MustCompile(`[^-\w ]`)
	for path, text := range all {
		for _, link := range captured(`\]\(([^):]+)\)`, text) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(path), file)
			if file == "" {
				target = path
			}
			isAnchor := func(heading string) bool {
				return strings.ReplaceAll(unspoken.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.ContainsFunc(captured(`(?m)^#+ (.*)`, all[target]), isAnchor) {
				t.Errorf("%s links to %s", path, link)
			}
		}
	}
}

func TestEveryReasonIsInTheReference(t *testing.T) {
	reference := joined(pages(t, "docs/reasons.md"))
	reasons := captured(`(?:Reason|Failure) += "(\w+)"\n`, joined(pages(t, "health/*.go", "route/*.go", "wait/*.go", "apply/*.go", "apis/*.go", "internal/kube/*.go", "internal/kube/discovery/*.go")))
	if len(reasons) == 0 {
		t.Fatal("the code has no reasons")
	}
	for _, reason := range reasons {
		if !strings.Contains(reference, "`"+reason+"`") {
			t.Errorf("docs/reasons.md lacks %s", reason)
		}
	}
}

func TestEveryFlagIsInTheDocs(t *testing.T) {
	docs := joined(pages(t, "docs/*.md"))
	for _, command := range []string{"apply", "wait", "status", "apis", "get", "serve", "agent", "rules"} {
		help, err := exec.CommandContext(t.Context(), "upyet", command, "--help").Output()
		tc.Must(t, err)
		own, _, _ := strings.Cut(string(help), "Global Flags:")
		for _, flag := range captured(`(?m)^      (--[-\w]+)`, own) {
			if !strings.Contains(docs, flag) {
				t.Errorf("the docs lack %s %s", command, flag)
			}
		}
	}
}
