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
// input order, followed by those that were pruned or kept. A run that changes nothing adds no revision.
//
// An error other than the context's means that the input is unusable, and nothing was sent.
func Apply(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (wait.Report, error) {
	s, in, err := prepare(ctx, cfg, objects, opts)
	if err != nil {
		return usageError(err)
	}
	defer s.close()
	if opts.Apply.DryRun {
		result := s.preview(in, applier.Run)
		return s.report(result.Report, wait.OutcomeNotApplied)
	}

	early := applier.Discover(s.ctx, s.newClient(), in.objects, s.applyOptions())
	defer early.Stop()
	var namespace wait.Report
	state := s.lock()
	if state == noNamespace {
		namespace = s.createNamespace(&in)
		if namespace.ExitCode != wait.ExitOK {
			return s.report(namespace, wait.OutcomeNotApplied)
		}
		state = s.lock()
	}
	if state == noNamespace {
		s.fail(s.missingNamespace())
	}
	if state != locked || !s.load() {
		return s.report(wait.Report{}, wait.OutcomeNotApplied)
	}

	d := s.newDeploy(in, nil)
	if !s.waited { // The run before may have changed what is served.
		d.discovery = early
	}
	report, outcome := d.run()
	report = withCreatedNamespace(report, namespace)
	if s.opts.RollbackOnFailure && outcome != wait.OutcomeAvailable {
		outcome = d.rollBack(&report, outcome)
	}
	return s.report(report, outcome)
}

// prepare checks all that needs no request.
func prepare(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (*session, input, error) {
	if err := opts.complete(); err != nil {
		return nil, input{}, err
	}
	if err := applier.Validate(objects, applier.Options(opts.Apply)); err != nil {
		return nil, input{}, err
	}
	in, err := newInput(objects, opts.name())
	if err != nil {
		return nil, input{}, err
	}
	s, err := open(ctx, cfg, opts)
	return s, in, err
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
			item.Verdict = health.Verdict{State: health.Available, Reason: health.Exists, Message: "exists"}
			s.notify(*item)
		}
	}
	return result.Report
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
