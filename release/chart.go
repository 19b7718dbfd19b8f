package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Chart is input that depends on the cluster and on the revision, such as a *chart.Chart.
type Chart interface {
	// Render only reads. A *manifest.Error is the input's fault. Any other error means that the cluster could not tell, and Render is called again.
	Render(context.Context, *rest.Config, Info) (Rendered, error)
}

// Info is the revision that a Chart is rendered for.
type Info struct {
	Name, Namespace string
	Revision        int
	// Upgrade is false until a revision has succeeded.
	Upgrade bool
}

// Rendered is what a Chart has rendered.
type Rendered struct {
	// Objects include the hooks.
	Objects []manifest.Object
	// CRDs are applied first. They belong to no release, and are never rolled back or pruned.
	CRDs []manifest.Object
	// Notes are for the user, after a success.
	Notes    string
	Warnings []string
}

// ApplyChart is Apply for what the chart renders under the release's lock. After an error in that, no object has been written.
func ApplyChart(ctx context.Context, cfg *rest.Config, chart Chart, opts Options) (wait.Report, error) {
	s, err := prepare(ctx, cfg, nil, chart, opts)
	if err != nil {
		return usageError(err)
	}
	defer s.close()
	return s.apply()
}

// DiffChart is Diff for what the chart renders.
func DiffChart(ctx context.Context, cfg *rest.Config, chart Chart, opts Options) (apply.DiffReport, error) {
	s, err := prepare(ctx, cfg, nil, chart, opts)
	if err != nil {
		return apply.DiffReport{ExitCode: wait.ExitUsage}, err
	}
	defer s.close()
	return s.diff()
}

func (s *session) nextRevision() int {
	number := s.index.HelmRevision
	if newest := s.index.Last(nil); newest != nil {
		number = max(number, newest.Number)
	}
	return number + 1
}

// render sets the session's input if it has a chart, and has not rendered that for the next revision yet.
func (s *session) render() bool {
	info := Info{Name: s.name.Name, Namespace: s.name.Namespace, Revision: s.nextRevision(), Upgrade: s.index.IsInstalled()}
	if s.chart == nil || info == s.renderedFor {
		return true
	}
	var rendered Rendered
	ok := s.tryRead("render the chart", func(ctx context.Context) (err error) {
		rendered, err = s.chart.Render(ctx, s.conn.Config(), info)
		if _, isInput := errors.AsType[*manifest.Error](err); isInput && ctx.Err() == nil {
			s.usageErr, err = err, nil
		}
		return err
	})
	if ok && s.usageErr == nil {
		s.renderedFor = info
		s.input, s.usageErr = checkedInput(rendered, s.opts)
	}
	if errors.Is(s.usageErr, manifest.ErrEmpty) {
		s.usageErr = fmt.Errorf("the chart with these values: %w; to remove the release, use upyet delete", s.usageErr)
	}
	return ok && s.usageErr == nil
}

// checkedInput checks all that needs no request.
func checkedInput(rendered Rendered, opts Options) (input, error) {
	in, err := newInput(rendered.Objects, opts.name())
	if err != nil {
		return input{}, err
	}
	in.crds, in.notes, in.warnings = rendered.CRDs, rendered.Notes, slices.Concat(rendered.Warnings, in.warnings)
	groups := [][]manifest.Object{in.objects, in.crds}
	for _, h := range in.hooks {
		groups = append(groups, []manifest.Object{h.Object})
	}
	groups = slices.DeleteFunc(groups, func(objects []manifest.Object) bool { return len(objects) == 0 })
	if len(groups) == 0 {
		return input{}, manifest.ErrEmpty
	}
	for _, objects := range groups {
		if err := applier.Validate(objects, applier.Options(opts.Apply)); err != nil {
			return input{}, err
		}
	}
	return in, nil
}
