package release

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Apply deploys the objects as the release's next revision. The Report has them in
// input order, followed by the hooks, and by those that were pruned or kept. A run that changes nothing adds no revision.
//
// An error other than the context's means that the input is unusable, and nothing was sent.
func Apply(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (wait.Report, error) {
	s, err := prepare(ctx, cfg, objects, nil, opts)
	if err != nil {
		return usageError(err)
	}
	defer s.close()
	return s.apply()
}

// prepare checks all that needs no request. It ignores the objects if there is a chart.
func prepare(ctx context.Context, cfg *rest.Config, objects []manifest.Object, chart Chart, opts Options) (*session, error) {
	err := opts.complete()
	var in input
	if err == nil && chart == nil {
		in, err = checkedInput(Rendered{Objects: objects}, opts)
	}
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, cfg, opts)
	if err == nil {
		s.input, s.chart = in, chart
	}
	return s, err
}

func (s *session) apply() (wait.Report, error) {
	if s.opts.Apply.DryRun {
		return s.report(s.preview(applier.Run).Report, wait.OutcomeNotApplied)
	}
	early := applier.Discover(s.ctx, s.newClient(), s.input.objects, s.applyOptions())
	defer early.Stop()
	var namespace wait.Report
	state := s.lock()
	if state == noNamespace {
		if !s.render() {
			return s.report(wait.Report{}, wait.OutcomeNotApplied)
		}
		namespace = s.createNamespace(&s.input)
		if namespace.ExitCode != wait.ExitOK {
			return s.report(namespace, wait.OutcomeNotApplied)
		}
		state = s.lock()
	}
	if state == noNamespace {
		s.fail(s.missingNamespace())
	}
	if state != locked || !s.loadWithHelm(true) || !s.render() {
		return s.report(wait.Report{}, wait.OutcomeNotApplied)
	}

	d := s.newDeploy(s.input, nil)
	if !s.waited { // The run before may have changed what is served.
		d.discovery = early
	}
	report, outcome := d.run()
	report = withCreatedNamespace(report, namespace)
	if report.ExitCode == wait.ExitOK {
		report.Release.Notes = s.input.notes
	}
	if s.opts.RollbackOnFailure && outcome != wait.OutcomeAvailable {
		outcome = d.rollBack(&report, outcome)
	}
	return s.report(report, outcome)
}

// createNamespace creates the release's own namespace, which its lock and its record need, if the input or the options provide for that.
func (s *session) createNamespace(in *input) wait.Report {
	i := slices.IndexFunc(in.objects, func(obj manifest.Object) bool {
		return obj.GroupVersionKind().GroupKind() == namespaceKind && obj.GetName() == s.name.Namespace
	})
	if i < 0 && !s.opts.Apply.CreateNamespace {
		return wait.Report{}
	}
	// The deploy writes the rest of its manifest, after the preflight.
	namespace := applier.NewNamespace(s.name.Namespace)
	if i >= 0 {
		namespace.SetLabels(memberLabels(s.name))
	}
	opts := s.applyOptions()
	opts.NoWait, opts.CreateNamespace, opts.Recreate, opts.Wait.Skip, opts.Wait.Strict = true, false, nil, nil, false
	result, _ := applier.Run(s.ctx, s.direct.Config(), []manifest.Object{namespace}, opts, nil) // The context's error is the session's.
	for i := range result.Report.Items {
		if item := &result.Report.Items[i]; item.Reason == apply.NotAwaited {
			item.Verdict = exists()
			s.notify(*item)
		}
	}
	return result.Report
}

// exists is the verdict on an object that is not waited for, as nothing more is asked of it.
func exists() health.Verdict {
	return health.Verdict{State: health.Available, Reason: health.Exists, Message: "exists"}
}

func (s *session) missingNamespace() wait.Item {
	return s.lockItem(health.Verdict{
		State: health.Failed, Reason: apply.NamespaceNotFound,
		Message: "the release's namespace " + s.name.Namespace + " does not exist; add it to the input, or use --create-namespace",
	})
}

// withCreatedNamespace makes the report say that the run has created the release's namespace, if it has.
func withCreatedNamespace(report, namespace wait.Report) wait.Report {
	if len(namespace.Items) == 0 {
		return report
	}
	created := namespace.Items[0]
	i := slices.IndexFunc(report.Items, func(item wait.Item) bool { return item.String() == created.String() })
	switch {
	case i < 0:
		report.Items = slices.Insert(report.Items, 0, created)
	case report.Items[i].Action == wait.Configured, report.Items[i].Action == wait.Unchanged:
		report.Items[i].Action = cmp.Or(created.Action, wait.Created)
	}
	return report
}
