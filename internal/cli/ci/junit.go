package ci

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/upyet/upyet/internal/atomicfile"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/wait"
)

type counts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type suites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	counts
	Suites []*suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	counts
	Cases []testCase `xml:"testcase"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr,omitempty"`
	Line    int      `xml:"line,attr,omitempty"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit returns a JUnit XML report with a suite for each cluster and a test case for each finding.
func JUnit(o printer.Outcome) ([]byte, error) {
	empty := counts{Time: fmt.Sprintf("%.3f", o.Elapsed.Seconds())}
	all, byCluster := suites{Name: o.Command, counts: empty}, map[string]*suite{}
	for _, f := range findingsOf(o) {
		s := byCluster[f.Cluster]
		if s == nil {
			s = &suite{Name: cleanLine(cmp.Or(f.Cluster, o.Command)), counts: empty}
			byCluster[f.Cluster], all.Suites = s, append(all.Suites, s)
		}
		c := caseOf(f)
		s.Cases = append(s.Cases, c)
		s.add(c)
		all.add(c)
	}
	body, err := xml.MarshalIndent(all, "", "  ")
	return slices.Concat([]byte(xml.Header), body, []byte("\n")), err
}

func caseOf(f printer.Finding) testCase {
	// The class includes the cluster, because some readers merge cases with the same class and name across suites.
	c := testCase{Name: cleanLine(f.Name), Class: cleanLine(strings.Trim(f.Cluster+"."+f.Kind, "."))}
	if f.Source.Line > 0 && isFile(f.Source.File) {
		c.File, c.Line = cleanLine(filepath.ToSlash(f.Source.File)), f.Source.Line
	}
	text := cleanLines(append([]string{f.State + ": " + f.Message}, f.Details...)...)
	p := &problem{Message: cleanLine(f.Message), Type: cleanLine(f.Reason), Text: text}
	switch f.Severity {
	case printer.SeverityPassed:
		c.Output = text
	case printer.SeveritySkipped:
		c.Skipped, c.Output = &problem{Message: p.Message}, text
	case printer.SeverityFailed, printer.SeverityNotYet:
		c.Failure = p
	default:
		c.Error = p
	}
	return c
}

func (n *counts) add(c testCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// PrepareJUnit creates the file's directory and writes a report of an unfinished run. That report
// remains if the process is killed, and writing it shows early whether the path is usable.
func PrepareJUnit(path, command string) error {
	info, err := os.Stat(path)
	switch {
	case path == "" || strings.HasPrefix(path, "-"):
		return errors.New("name a file, such as report.xml")
	case err == nil && !info.Mode().IsRegular():
		return errors.New("it is not a regular file; name one, such as report.xml")
	case looksLikeInput(path):
		return errors.New("that looks like a manifest or a kubeconfig, and would be overwritten; name an .xml file")
	}
	if err := os.MkdirAll(filepath.Dir(resolveSymlinks(path)), 0o777); err != nil {
		return atomicfile.Cause(err)
	}
	return WriteJUnit(path, printer.Outcome{Command: command, ExitCode: wait.ExitInterrupted, Summary: "it was ended before it could report"})
}

// looksLikeInput reports whether the file seems to be a manifest or a kubeconfig.
func looksLikeInput(path string) bool {
	old, _ := os.ReadFile(path)
	old = bytes.ReplaceAll(old, []byte{0}, nil) // It may be UTF-16.
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) ||
		!bytes.Contains(old, []byte("<testsuite")) && bytes.Contains(old, []byte("apiVersion"))
}

// WriteJUnit writes the report atomically.
func WriteJUnit(path string, o printer.Outcome) error {
	data, err := JUnit(o)
	if err != nil {
		return err
	}
	return atomicfile.Write(resolveSymlinks(path), data, 0o644)
}

// resolveSymlinks returns the file that path refers to, so that writing does not replace a symbolic link.
func resolveSymlinks(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}
