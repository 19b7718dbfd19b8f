package release

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Diff returns what Apply would create, change and prune. It takes no lock, and writes nothing.
func Diff(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (apply.DiffReport, error) {
	s, err := prepare(ctx, cfg, objects, nil, opts)
	if err != nil {
		return apply.DiffReport{ExitCode: wait.ExitUsage}, err
	}
	defer s.close()
	return s.diff()
}

func (s *session) diff() (apply.DiffReport, error) {
	s.opts.Apply.DryRun = true
	result := s.preview(applier.Diff)
	report, err := s.report(result.Report, wait.OutcomeNotApplied)
	for _, item := range report.Items[len(result.Changes):] {
		result.Changes = append(result.Changes, apply.Change{Item: item})
	}
	return applier.NewDiffReport(report, result.Changes), err
}

// A dryRun is applier.Run or applier.Diff.
type dryRun func(context.Context, *rest.Config, []manifest.Object, applier.Options, *applier.Release) (applier.Result, error)

func (s *session) preview(run dryRun) applier.Result {
	s.opts.Apply.Wait.Once = true
	if !s.loadWithHelm(true) || !s.render() {
		return applier.Result{}
	}
	return s.newDeploy(s.input, nil).preview(run)
}

// preview is deploy.run in a dry run. The Result also has the hooks that would run, and what would be pruned.
func (d *deploy) preview(run dryRun) (result applier.Result) {
	owner, crds := d.owner(), d.crdsToSend()
	owner.Foreign = sets.New[*unstructured.Unstructured]()
	for _, obj := range crds {
		owner.Foreign.Insert(obj.Unstructured)
	}
	if objects := slices.Concat(crds, d.in.objects); len(objects) > 0 {
		var err error
		if result, err = run(d.ctx, d.conn.Config(), objects, d.applyOptions(), owner); err != nil {
			d.failInput(result.Report, err)
			return result
		}
	}
	_, changes := d.list(slices.Clone(result.Objects), 0)
	if d.planHooks(changes || slices.ContainsFunc(result.Objects, func(obj applier.Object) bool { return obj.Changes })); result.Report.ExitCode == wait.ExitOK {
		d.hooks.check(d.events()...)
	}
	p := d.newPruning()
	items := slices.Concat(d.crds, d.hooks.items, p.run(d.left()))
	for _, item := range items {
		change := apply.Change{Item: item}
		if live := p.whole(item); live != nil {
			removal, _ := diff.Removal(live) // It was decoded from JSON.
			change.Diff = removal.Unified
		}
		result.Changes = append(result.Changes, change)
	}
	result.Report = d.withItems(result.Report, items)
	result.Report.Release = &wait.Release{HooksSkipped: d.hooksSkipped}
	if d.adoptsHelm {
		d.warnOfHelm()
	}
	return result
}
