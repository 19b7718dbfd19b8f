package chart

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/blocking"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release"
)

// Render renders the chart for one cluster, which it only reads. Its error is a *manifest.Error
// if the chart or the values are at fault. Any other means that the cluster could not tell.
func (c *Chart) Render(ctx context.Context, cfg *rest.Config, info release.Info) (release.Rendered, error) {
	conn, err := kube.Connect(cfg)
	if err != nil {
		return release.Rendered{}, err
	}
	defer conn.Close()
	cl, err := readCluster(ctx, conn, info.Namespace)
	if err != nil {
		return release.Rendered{}, err
	}
	crds, err := c.crds()
	if err != nil {
		return release.Rendered{}, err
	}
	var texts map[string]string
	err = blocking.Call(ctx, func() (err error) { // A template may loop for a long time.
		texts, err = c.execute(cl, crds.Objects, info)
		return err
	})
	if err != nil {
		return release.Rendered{}, err
	}

	var files []manifest.File
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			files = append(files, manifest.File{Name: name + " (as rendered)", Data: []byte(separate(texts[name]))})
		}
	}
	set, err := parse(ctx, files, info.Namespace)
	if err != nil {
		return release.Rendered{}, err
	}
	notes := c.redactNotes(texts[path.Join(c.chart.Name(), "templates", "NOTES.txt")], set.Objects, cl.secrets)
	return release.Rendered{Objects: set.Objects, CRDs: crds.Objects, Notes: strings.TrimSpace(notes), Warnings: slices.Concat(crds.Warnings, set.Warnings)}, nil
}

func (c *Chart) execute(cl *cluster, crds []manifest.Object, info release.Info) (map[string]string, error) {
	if wanted := c.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, cl.kubeVersion.Version) {
		return nil, &manifest.Error{
			Source: manifest.Source{File: c.chart.Name() + "/Chart.yaml"}, Err: fmt.Errorf("it needs Kubernetes %s, and the cluster has %s", wanted, cl.kubeVersion.Version),
		}
	}
	caps := cl.capabilities(crds)
	options := common.ReleaseOptions{Name: info.Name, Namespace: info.Namespace, Revision: info.Revision, IsInstall: !info.Upgrade, IsUpgrade: info.Upgrade}
	top, err := util.ToRenderValuesWithSchemaValidation(c.chart, c.values, options, caps.Capabilities, true) // Load has checked the schemas.
	if err != nil {
		return nil, c.templateError(err, cl)
	}
	top["Capabilities"] = caps
	texts, err := engine.Engine{CustomTemplateFuncs: template.FuncMap{"lookup": cl.lookup}}.RenderWithContext(cl.ctx, c.chart, top)
	if err == nil {
		return texts, nil
	}
	if unknown := cl.whyUnknown(err); unknown != nil {
		return nil, unknown
	}
	return nil, c.templateError(err, cl)
}

// location is a place in a template, in each of the ways in which Helm writes one.
var location = regexp.MustCompile(`(?:(?:parse|execution) error at \(|template: )?([^\s():"]+/templates/[^():"\n]+):(\d+)(?::\d+)?(?:\):|:)?`)

// templateError has the first place that Helm names as its Source. It redacts only the text between the places.
func (c *Chart) templateError(err error, cl *cluster) error {
	message, at := err.Error(), manifest.Source{File: c.chart.Name()}
	texts := location.Split(message, -1)
	parts := []string{c.redact(texts[0], cl.secrets)}
	for i, match := range location.FindAllStringSubmatch(message, -1) {
		if i == 0 {
			at.File = match[1]
			at.Line, _ = strconv.Atoi(match[2])
		} else {
			parts = append(parts, match[1]+":"+match[2]+":")
		}
		parts = append(parts, c.redact(texts[i+1], cl.secrets))
	}
	return &manifest.Error{Source: at, Err: errors.New(strings.TrimSpace(strings.Join(parts, " ")))}
}

// documentStart is where Helm splits a file, and the space that it then trims. YAML needs a line break after the dashes.
var documentStart = regexp.MustCompile(`(?m)\A\s+|^---\s*`)

// separate makes the documents those that Helm sees, and keeps their lines as far as it can.
func separate(text string) string {
	return documentStart.ReplaceAllStringFunc(text, func(start string) string {
		breaks := strings.Count(start, "\n")
		if strings.HasPrefix(start, "---") {
			return "---" + strings.Repeat("\n", max(breaks, 1))
		}
		return strings.Repeat("\n", breaks)
	}) + "\n"
}

// parse allows files with no object.
func parse(ctx context.Context, files []manifest.File, namespace string) (manifest.Set, error) {
	set, err := manifest.Load(ctx, manifest.Input{Rendered: files, Hooks: true, Namespace: namespace})
	if errors.Is(err, manifest.ErrEmpty) {
		return manifest.Set{}, nil
	}
	return set, err
}
