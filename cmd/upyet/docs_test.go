package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// checkout returns the files of the repository.
func checkout(t *testing.T) fs.FS {
	t.Helper()
	root, err := tc.Root()
	tc.Must(t, err)
	return os.DirFS(root)
}

// readFiles returns the text of each file in the repository whose path matches
// the regular expression, by path. It fails the test if there is none.
func readFiles(t *testing.T, pattern string) map[string]string {
	t.Helper()
	files, wanted, texts := checkout(t), regexp.MustCompile(pattern), map[string]string{}
	tc.Must(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist", "vendor"}, name):
			return fs.SkipDir
		case entry.IsDir() || !wanted.MatchString(name):
			return nil
		}
		text, err := fs.ReadFile(files, name)
		texts[name] = string(text)
		return err
	}))
	if len(texts) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return texts
}

func joined(texts map[string]string) string {
	return strings.Join(slices.Collect(maps.Values(texts)), "\n")
}

// captured returns the first group of each match.
func captured(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// anchors returns the anchor that GitHub makes for each heading of a page.
func anchors(page string) (found []string) {
	prose := regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(page, "")
	punctuation := regexp.MustCompile(`[^-\w ]`)
	for _, heading := range captured(`(?m)^#+ (.*)`, prose) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return found
}

// checkLink fails the test unless the file exists, and has a heading for the anchor if one is given.
func checkLink(t *testing.T, files fs.FS, from, file, anchor string) {
	t.Helper()
	if _, err := fs.Stat(files, file); err != nil {
		t.Errorf("%s refers to %s, which does not exist", from, file)
		return
	}
	if anchor == "" {
		return
	}
	page, err := fs.ReadFile(files, file)
	tc.Must(t, err)
	if !slices.Contains(anchors(string(page)), anchor) {
		t.Errorf("%s refers to %s#%s, and that page has no such heading", from, file, anchor)
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	files := checkout(t)
	for name, text := range readFiles(t, `\.md$`) {
		for _, link := range captured(`\]\(([^):]+)\)`, text) {
			file, anchor, _ := strings.Cut(link, "#")
			if file == "" {
				file = path.Base(name)
			}
			checkLink(t, files, name, path.Join(path.Dir(name), file), anchor)
		}
	}
}

// Code has to write such a path in one piece, as this test does not see through filepath.Join.
func TestDocsPathsInTheCodeExist(t *testing.T) {
	files := checkout(t)
	for name, text := range readFiles(t, `\.(go|txtar)$|^(scripts|\.ci)/|^[^/]+\.yaml$`) {
		for _, link := range captured(`(?:^|[^/\w]|\.\./)(docs/[-\w/]+\.\w+(?:#[-\w]+)?)`, text) {
			file, anchor, _ := strings.Cut(link, "#")
			checkLink(t, files, name, file, anchor)
		}
	}
}

func TestEveryPageIsLinkedFromTheREADME(t *testing.T) {
	readme := joined(readFiles(t, `^README\.md$`))
	for name := range readFiles(t, `^docs/.*\.md$`) {
		if !strings.Contains(readme, "]("+name+")") {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}

func TestEveryReasonIsInTheReference(t *testing.T) {
	const page = "docs/reference/reasons.md"
	reference := joined(readFiles(t, page))
	code := joined(readFiles(t, `^(apis|apply|health|operand|release|route|wait|internal/(applier|deploy|kube|status))/.*\.go$`))
	reasons := captured(`(?:Reason|Failure) += "(\w+)"\n`, code)
	if len(reasons) == 0 {
		t.Fatal("the code has no reasons")
	}
	for _, reason := range reasons {
		if !strings.Contains(reference, "`"+reason+"`") {
			t.Errorf("%s lacks %s", page, reason)
		}
	}
}

func TestEveryFlagIsInTheDocs(t *testing.T) {
	docs := joined(readFiles(t, `^docs/.*\.md$`))
	for _, command := range []string{"apply", "diff", "rollback", "delete", "wait", "status", "apis", "get", "serve", "agent", "rules"} {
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
