// Package chart loads a Helm chart and its values, and renders it for a release with Helm's own library.
//
//	c, err := chart.Load(ctx, chart.Input{Chart: "./chart", Values: []string{"prod.yaml"}, Set: []string{"image.tag=1.4"}})
//	report, err := release.ApplyChart(ctx, restConfig, c, release.Options{Name: "shop"})
//
// It is the only package that links Helm. No error of it quotes a value. Helm's library writes
// to the default loggers of log and log/slog, and may quote values there, so silence those.
package chart

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/cli"

	"github.com/upyet/upyet/internal/blocking"
	"github.com/upyet/upyet/manifest"
)

// Input names a chart and its values. Each field means what the flag of that name means in Helm.
type Input struct {
	// Chart is a directory, an archive, a URL, REPO/NAME or oci://…. With Repo it is only a name.
	Chart, Version, Repo string
	PlainHTTP            bool
	// Values are files, URLs, and "-" for Stdin.
	Values                                       []string
	Set, SetString, SetJSON, SetFile, SetLiteral []string
	Stdin                                        io.Reader
	// SkipCRDs leaves out the directory crds.
	SkipCRDs bool
}

// Chart is a chart with its values. It is a release.Chart, and is safe for concurrent use.
type Chart struct {
	// Warnings are about the chart itself.
	Warnings []string

	chart  *helmchart.Chart
	values map[string]any
	// crds reads the directory crds only once, as it is the same for every cluster, and may be megabytes.
	crds func() (manifest.Set, error)
}

// Load reads the chart, with Helm's configuration and credentials, and checks the values against its schemas. It never talks to a cluster.
func Load(ctx context.Context, in Input) (*Chart, error) {
	var loaded *Chart
	err := blocking.Call(ctx, func() (err error) {
		loaded, err = load(ctx, in)
		return err
	})
	if err != nil {
		return nil, err
	}
	return loaded, nil
}

func load(ctx context.Context, in Input) (*Chart, error) {
	settings := cli.New()
	values, err := readValues(in, settings)
	if err != nil {
		return nil, err
	}
	c := &Chart{values: values}
	if err := c.read(in, settings); err != nil {
		return nil, &manifest.Error{Source: manifest.Source{File: withoutCredentials(in.Chart)}, Err: errors.New(c.redact(withoutCredentials(err.Error()), nil))}
	}
	var files []manifest.File
	for _, crd := range c.chart.CRDObjects() {
		if !in.SkipCRDs {
			files = append(files, manifest.File{Name: crd.Filename, Data: crd.File.Data})
		}
	}
	c.crds = sync.OnceValues(func() (manifest.Set, error) { return parse(context.WithoutCancel(ctx), files, "") })
	go func() { _, _ = c.crds() }() // Render has the result.
	return c, nil
}

func (c *Chart) read(in Input, settings *cli.EnvSettings) error {
	path, err := locate(in, settings)
	if err != nil {
		return err
	}
	c.chart, err = loader.Load(path)
	if err != nil {
		return err
	}
	meta := c.chart.Metadata
	if meta.Type == "library" {
		return errors.New("a library chart cannot be deployed")
	}
	if meta.Deprecated {
		c.Warnings = append(c.Warnings, fmt.Sprintf("the chart %s is deprecated", meta.Name))
	}
	var missing []string
	for _, wanted := range meta.Dependencies {
		if !slices.ContainsFunc(c.chart.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == wanted.Name }) {
			missing = append(missing, wanted.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("its directory charts lacks %s; run helm dependency build, or use the packaged chart", strings.Join(missing, ", "))
	}
	if err := chartutil.ProcessDependencies(c.chart, c.values); err != nil {
		return err
	}
	all, err := util.CoalesceValues(c.chart, c.values)
	if err != nil {
		return err
	}
	if err := util.ValidateAgainstSchema(c.chart, all); err != nil {
		return fmt.Errorf("the values do not fit the schema of %w", err)
	}
	return nil
}
