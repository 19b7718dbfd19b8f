package release

import (
	"context"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Diff returns what Apply would create, change and prune. It takes no lock, and writes nothing.
func Diff(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (apply.DiffReport, error) {
	opts.Apply.DryRun = true
	s, in, err := prepare(ctx, cfg, objects, opts)
	if err != nil {
		return apply.DiffReport{ExitCode: wait.ExitUsage}, err
	}
	defer s.close()
	result := s.preview(in, applier.Diff)
	report, err := s.report(result.Report, wait.OutcomeNotApplied)
	for _, item := range report.Items[len(result.Changes):] {
		result.Changes = append(result.Changes, apply.Change{Item: item})
	}
	return applier.NewDiffReport(report, result.Changes), err
}

// A dryRun is applier.Run or applier.Diff.
type dryRun func(context.Context, *rest.Config, []manifest.Object, applier.Options, *applier.Release) (applier.Result, error)

func (s *session) preview(in input, run dryRun) applier.Result {
	s.opts.Apply.Wait.Once = true
	if !s.load() {
		return applier.Result{}
	}
	return s.newDeploy(in, nil).preview(run)
}

// preview is deploy.run in a dry run. The Result has what would be pruned too.
func (d *deploy) preview(run dryRun) applier.Result {
	result, err := run(d.ctx, d.conn.Config(), d.in.objects, d.applyOptions(), d.owner(nil))
	if err != nil {
		d.failInput(result.Report, err)
		return result
	}
	d.list(slices.Clone(result.Objects), 0)
	p := d.newPruning()
	items := p.run(d.left())
	for _, item := range items {
		change := apply.Change{Item: item}
		if live := p.whole(item); live != nil && result.Changes != nil {
			removal, _ := diff.Removal(live) // It was decoded from JSON.
			change.Diff = removal.Unified
		}
		if result.Changes != nil {
			result.Changes = append(result.Changes, change)
		}
	}
	result.Report = d.withPruned(result.Report, items)
	return result
}
