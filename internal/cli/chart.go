package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/chart"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/phrase"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

// chartFlags name a chart and its values.
type chartFlags struct {
	flags *pflag.FlagSet
	input chart.Input
}

func (f *chartFlags) bind(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.input.Chart, "chart", "", "A Helm `CHART` to render: a directory, an archive, a URL, REPO/NAME or oci://…")
	flags.StringVar(&f.input.Version, "version", "", "The chart's version, or a range (default the latest)")
	flags.StringVar(&f.input.Repo, "repo", "", "The `URL` of the repository that has the chart")
	flags.BoolVar(&f.input.PlainHTTP, "plain-http", false, "Talk to an OCI registry without TLS")
	flags.StringSliceVar(&f.input.Values, "values", nil, "A `FILE` or URL with the chart's values, or - for stdin; repeats")
	flags.StringArrayVar(&f.input.Set, "set", nil, "Set a value, as `KEY=VALUE`; repeats")
	flags.StringArrayVar(&f.input.SetString, "set-string", nil, "Set a value to a string, as `KEY=VALUE`; repeats")
	flags.StringArrayVar(&f.input.SetJSON, "set-json", nil, "Set a value, as `KEY=JSON`; repeats")
	flags.StringArrayVar(&f.input.SetFile, "set-file", nil, "Set a value to the text of a file, as `KEY=FILE`; repeats")
	flags.StringArrayVar(&f.input.SetLiteral, "set-literal", nil, "Set a value to a string as it is, commas included, as `KEY=VALUE`; repeats")
	flags.BoolVar(&f.input.SkipCRDs, "skip-crds", false, "Leave out the chart's directory crds")
}

func (f *chartFlags) isSet() bool { return f.flags.Changed("chart") }

func (f *chartFlags) check() error {
	for _, name := range []string{"version", "repo", "plain-http", "values", "set", "set-string", "set-json", "set-file", "set-literal", "skip-crds"} {
		if f.flags.Changed(name) && !f.isSet() {
			return fmt.Errorf("--%s needs --chart CHART", name)
		}
	}
	return nil
}

// A source is the input of apply or diff: a chart, or else objects.
type source struct {
	chart   *chart.Chart
	objects []manifest.Object
	// fromHelm means that the objects are helm template's.
	fromHelm bool
}

func (a *app) loadSource(ctx context.Context, f writeFlags, members []fleet.Member) (src source, err error) {
	if f.chart.isSet() {
		log.SetOutput(io.Discard) // Helm logs values. The default logger of slog writes there too.
		f.chart.input.Stdin = a.In
		err := a.timeout.read(ctx, func(ctx context.Context) (err error) {
			src.chart, err = chart.Load(ctx, f.chart.input)
			return err
		})
		if err == nil {
			a.warn(src.chart.Warnings)
		}
		return src, err
	}
	f.files.input.Hooks = f.release.isSet()
	set, err := a.loadSet(ctx, f.files, commonNamespace(members))
	var hooks []string
	for _, obj := range set.Objects {
		if object.IsHelmHook(obj) && !f.release.isSet() {
			hooks = append(hooks, obj.String())
		}
	}
	if len(hooks) > 0 {
		a.warn([]string{"Helm's hooks are applied as ordinary objects, with no regard to their events, order or delete policies: " + phrase.List(hooks) + "; add --release NAME to run them as hooks"})
	}
	return source{objects: set.Objects, fromHelm: set.FromHelm}, err
}

// crdHint returns a function that warns, once, if an item's kind is not served and helm template may have left its CRD out.
func (a *app) crdHint(src source) func(wait.Item) {
	var once sync.Once
	return func(item wait.Item) {
		if src.fromHelm && item.Reason == health.Reason(apis.KindNotServed) {
			once.Do(func() {
				a.warn([]string{"the kind " + item.Kind + " is not served, and helm template leaves out a chart's CRDs; add --include-crds to it, or use --chart"})
			})
		}
	}
}

// diffWithoutRelease compares what helm template would print, less its hooks.
func diffWithoutRelease(ctx context.Context, m fleet.Member, c *chart.Chart, opts apply.Options) (apply.DiffReport, error) {
	rendered, err := c.Render(ctx, m.Config, release.Info{Name: "release-name", Namespace: m.Namespace, Revision: 1})
	if _, isInput := errors.AsType[*manifest.Error](err); isInput {
		return apply.DiffReport{ExitCode: wait.ExitUsage}, err
	}
	if err != nil {
		item := wait.Item{Cluster: m.Name, Action: wait.NotApplied, Verdict: health.Verdict{Reason: health.Reason(kube.Classify(err)), Message: "render the chart: " + kube.Describe(err)}}
		return apply.DiffReport{ExitCode: wait.ExitUnknown, Items: []apply.Change{{Item: item}}}, nil
	}
	objects := slices.DeleteFunc(slices.Concat(rendered.CRDs, rendered.Objects), func(obj manifest.Object) bool { return object.IsHelmHook(obj) })
	report, err := apply.Diff(ctx, m.Config, objects, opts)
	report.Warnings = append(report.Warnings, "without --release NAME, the chart is rendered as an install of release-name, and nothing is pruned")
	return report, err
}
