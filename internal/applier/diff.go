package applier

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// DiffReport is what a Run would do.
type DiffReport struct {
	// ExitCode is ExitOK if it would change nothing, and ExitNotYet if it would change something.
	// It is ExitFailed if it would be refused, and ExitUnknown if the server could not be asked.
	ExitCode wait.ExitCode `json:"exitCode"`
	// Items are in input order.
	Items []Change `json:"items"`
	// Release is set by package release.
	Release *wait.Release `json:"release,omitempty"`
	// Warnings concern the run, not an item.
	Warnings []string `json:"-"`
}

// Change is what a Run would do to one object. It never has a Secret's values.
type Change struct {
	// Item has the Action. Its Verdict is that of a dry run, and says why an object is Rejected or NotApplied.
	// For an object that the server has refused or could not validate, the rest is worked out locally.
	wait.Item
	// Recreated means that Options.Recreate would delete the object and create it again.
	Recreated bool `json:"recreated,omitempty"`
	// RestartsPods means that running pods would be replaced.
	RestartsPods bool `json:"restartsPods,omitempty"`
	// Fields are those that would change in an object that exists.
	Fields []FieldChange `json:"fields,omitempty"`
	// Diff has the hunks of a unified diff of the object's YAML, without defaults and managed fields.
	Diff string `json:"diff,omitempty"`
}

// FieldChange is one field. A value is the field's text, or else its JSON. It is empty on the side that lacks the field.
type FieldChange struct {
	// Path is a JSON pointer.
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Diff is a dry Run whose Result has Changes.
func Diff(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options, release *Release) (Result, error) {
	opts.DryRun, opts.Wait.Strict = true, false
	r, result, err := execute(ctx, cfg, objects, opts, release)
	for i, item := range result.Report.Items {
		result.Changes = append(result.Changes, r.describe(r.nodes[i], item))
	}
	return result, err
}

// NewDiffReport returns the report on the changes of a dry run.
func NewDiffReport(dryRun wait.Report, changes []Change) DiffReport {
	report := DiffReport{ExitCode: dryRun.ExitCode, Items: append([]Change{}, changes...), Warnings: dryRun.Warnings, Release: dryRun.Release}
	if report.ExitCode != wait.ExitUsage && report.ExitCode != wait.ExitInterrupted {
		report.ExitCode = diffExitCode(changes)
	}
	return report
}

func diffExitCode(changes []Change) wait.ExitCode {
	some := func(matches func(Change) bool) bool { return slices.ContainsFunc(changes, matches) }
	switch {
	case some(func(c Change) bool { return c.State == health.Failed }):
		return wait.ExitFailed
	case some(func(c Change) bool {
		return c.State == health.Unknown || c.Action == wait.NotApplied && c.State != health.Missing && c.Reason != NotValidated
	}):
		return wait.ExitUnknown
	case some(func(c Change) bool {
		return c.Action == wait.Created || c.Action == wait.Configured || c.State == health.Missing
	}):
		return wait.ExitNotYet
	case some(func(c Change) bool { return c.Action != wait.Unchanged && c.Action != wait.Kept }):
		return wait.ExitUnknown
	}
	return wait.ExitOK
}

func (r *run) describe(n *node, item wait.Item) Change {
	c, change := n.check, Change{Item: item, Recreated: n.check.recreates}
	w := &writer{run: r, n: n, before: c.before, body: cmp.Or(c.body, n.body())}
	var found diff.Change
	var err error
	switch {
	case item.Action == wait.Unchanged, !c.isNew && c.before == nil:
		return change
	case c.state == accepted && !c.recreates:
		found, err = diff.Describe(c.before, c.body, c.stored)
	case c.isNew:
		found, err = diff.Predict(w.body, w.writeOptions(nil))
	default:
		found, err = diff.Predict(w.body, w.writeOptions(c.before))
	}
	if err != nil {
		change.Warnings = append(change.Warnings, err.Error())
	}
	change.Diff = found.Unified
	for _, d := range found.Fields {
		change.Fields = append(change.Fields, FieldChange{Path: d.Path, Before: d.Live, After: d.Desired})
		change.RestartsPods = change.RestartsPods || strings.HasPrefix(d.Path+"/", "/spec/template/") && rollsOut(w.body)
	}
	change.RestartsPods = change.RestartsPods || c.recreates && w.deletesPods()
	if item.Reason == NotValidated && c.isNew || item.State == health.Terminating {
		change.Action = wait.Created
	} else if item.Reason == NotValidated && found.Unified != "" {
		change.Action = wait.Configured
	}
	return change
}
