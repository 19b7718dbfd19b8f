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
	// maxAnnotations is how many annotations of one level GitHub shows for a step.
	maxAnnotations = 10
	// maxDetails bounds the lines under one finding.
	maxDetails = 30
)

// The escaping rules of GitHub's workflow commands.
var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations returns GitHub workflow commands for the blocking findings, the most severe first.
// They are warnings if the run succeeded anyway, as it can with --at-least. Paths are relative to
// workspace, or to the working directory if that is empty.
func Annotations(o printer.Outcome, workspace string) string {
	level := "error"
	if o.ExitCode == wait.ExitOK {
		level = "warning"
	}
	all := findingsOf(o)
	blocking := slices.DeleteFunc(sortBySeverity(all), func(f printer.Finding) bool { return !isBlocking(f) })
	groups, fleet := groupAcrossClusters(blocking), spansClusters(all)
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
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, fileProperties(f.Source, workspace), propertyEscaper.Replace(cleanLine(title)), messageEscaper.Replace(cleanLines(text...)))
	}
	return out.String()
}

// groupAcrossClusters groups the findings of different clusters that have the same object and reason.
func groupAcrossClusters(findings []printer.Finding) (groups [][]printer.Finding) {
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

// fileProperties returns an annotation's file and line properties. It returns "" for a source that
// is not a file in the workspace, such as stdin, a URL or a kustomization.
func fileProperties(source manifest.Source, workspace string) string {
	if !isFile(source.File) {
		return ""
	}
	file, err := filepath.Rel(absolute(cmp.Or(workspace, ".")), absolute(source.File))
	if err != nil || !filepath.IsLocal(file) {
		return ""
	}
	properties := "file=" + propertyEscaper.Replace(cleanLine(filepath.ToSlash(file))) + ","
	if source.Line > 0 {
		properties += fmt.Sprintf("line=%d,", source.Line)
	}
	return properties
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return resolveSymlinks(abs)
}
