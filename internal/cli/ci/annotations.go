package ci

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

const (
	// maxAnnotations is how many of one level GitHub shows for a step.
	maxAnnotations = 10
	// maxDetails bounds the lines under one finding.
	maxDetails = 30
)

// These are the escapes of GitHub's workflow commands.
var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations are GitHub's workflow commands for what held the run up, the worst
// first. They are warnings if it succeeded anyway, as with --at-least. Files are
// named from the workspace, which is the working directory if it is empty.
func Annotations(o printer.Outcome, workspace string) string {
	level := "error"
	if o.ExitCode == wait.ExitOK {
		level = "warning"
	}
	all := findings(o)
	groups, fleet := acrossClusters(slices.DeleteFunc(worstFirst(all), func(f printer.Finding) bool { return !holdsUp(f) })), manyClusters(all)
	var out strings.Builder
	for i, group := range groups[:min(len(groups), maxAnnotations)] {
		f := group[0]
		title := f.Name + ": " + f.Reason
		if fleet {
			title += " on " + f.Cluster
		}
		if len(group) > 1 {
			title += fmt.Sprintf(" and %d more", len(group)-1)
		}
		// A log shows the message and not the title, so both name the object.
		text := append([]string{f.Name + ": " + f.Message}, f.Details[:min(len(f.Details), maxDetails)]...)
		if rest := len(groups) - maxAnnotations; i == maxAnnotations-1 && rest > 0 {
			text = append(text, fmt.Sprintf("%d more are not annotated", rest))
		}
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, place(f.Source, workspace), inProperty.Replace(line(title)), inMessage.Replace(lines(text...)))
	}
	return out.String()
}

// acrossClusters groups the findings that say the same of one object.
func acrossClusters(findings []printer.Finding) (groups [][]printer.Finding) {
	type key struct {
		name, reason string
		source       manifest.Source
	}
	index := map[key]int{}
	for _, f := range findings {
		k := key{f.Name, f.Reason, f.Source}
		if i, ok := index[k]; ok && groups[i][0].Cluster != f.Cluster {
			groups[i] = append(groups[i], f)
		} else {
			index[k], groups = len(groups), append(groups, []printer.Finding{f})
		}
	}
	return groups
}

// place is empty for what is in no file of the workspace, such as stdin, a URL or a kustomization.
func place(source manifest.Source, workspace string) string {
	if !isFile(source.File) {
		return ""
	}
	file, err := filepath.Rel(absolute(cmp.Or(workspace, ".")), absolute(source.File))
	if err != nil || !filepath.IsLocal(file) {
		return ""
	}
	where := "file=" + inProperty.Replace(line(filepath.ToSlash(file))) + ","
	if source.Line > 0 {
		where += fmt.Sprintf("line=%d,", source.Line)
	}
	return where
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return target(abs)
}
