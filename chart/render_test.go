package chart_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/chart"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

func render(t *testing.T, in chart.Input) (release.Rendered, error) {
	c, err := chart.Load(t.Context(), in)
	if err != nil {
		return release.Rendered{}, err
	}
	return c.Render(t.Context(), shared(t).Config(), release.Info{Name: "shop", Namespace: "default", Revision: 1})
}

func TestNotesShowNothingOfASecret(t *testing.T) {
	t.Parallel()
	rendered, err := render(t, chart.Input{Set: []string{"password=hunter2,host=example.com"}, Chart: writeChart(t,
		"templates/a.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {user: admin, url: 'db://app:{{ .Values.password }}@db'}}",
		"templates/NOTES.txt", "admin {{ .Values.password }} {{ .Values.host }}")})
	if err != nil || rendered.Notes != "admin *** example.com" {
		t.Errorf("got %q and %v", rendered.Notes, err)
	}
}

func TestErrorsNameThePlaceAndNoValue(t *testing.T) {
	t.Parallel()
	const secret = "Hunter!2"
	template := func(text string) chart.Input {
		return chart.Input{Chart: writeChart(t, "templates/_h.tpl", `{{ define "h" }}{{ fail .Values.password }}{{ end }}`, "templates/a.yaml", text), Set: []string{"password=" + secret}}
	}
	values := func(text string) chart.Input {
		return chart.Input{Chart: all, Values: []string{writeChart(t, "v.yaml", text) + "/v.yaml"}}
	}
	for says, in := range map[string]chart.Input{
		"shop/templates/a.yaml:2: bad ***":                template("\n{{ fail (print \"bad \" .Values.password) }}"),
		"shop/templates/a.yaml:1: ***":                    template(`{{ include "h" . }}`),
		`shop/templates/a.yaml:3: function "nope"`:        template("\n\n{{ nope }}"),
		"shop/templates/a.yaml:1: executing":              template("{{ .Values.absent.field }}"),
		"shop/templates/a.yaml (as rendered):2":           template("a: 1\nb: c: {{ .Values.password }}"),
		`a.yaml:1: "***" ***`:                             {Chart: writeChart(t, "templates/a.yaml", `{{ fail (printf "%q %s" .Values.a (b64enc .Values.a)) }}`), SetLiteral: []string{"a=a,\"b\n" + secret}},
		`function "***" not defined`:                      {Chart: writeChart(t, "templates/a.yaml", `{{ tpl .Values.a . }}`), SetLiteral: []string{"a={{correcthorse"}},
		`'***' does not match`:                            {Chart: writeChart(t, "values.schema.json", `{"properties": {"a": {"pattern": "^x"}}}`), SetLiteral: []string{"a=it's\n\"" + secret}},
		"got ***, want 9":                                 {Chart: writeChart(t, "values.schema.json", `{"properties": {"a": {"maximum": 9}}}`), Set: []string{"a=8675309"}},
		"/password':":                                     withSet("password=" + secret),
		"--set number 2":                                  withSet("a=1", "password=a,"+secret),
		"--set-json number 1":                             {Chart: all, SetJSON: []string{"password=" + secret}},
		"absent.txt: no such file":                        {Chart: all, SetFile: []string{"a=absent.txt"}},
		"v.yaml:2: this is not a YAML mapping":            values("a: 1\nb: c: " + secret),
		"v.yaml: this is not a YAML mapping":              values(secret),
		"./absent: no such file":                          {Chart: "./absent"},
		"it needs Kubernetes <1.0":                        {Chart: writeChart(t, "Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0, kubeVersion: <1.0}")},
		"lacks db; run helm dependency build":             {Chart: writeChart(t, "Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: db}]}")},
		"a library chart cannot be deployed":              {Chart: writeChart(t, "Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0, type: library}")},
		"ConfigMap a is also defined, differently, at sh": template(tc.ConfigMap("a", "a: b") + "\n---\n" + tc.ConfigMap("a")),
	} {
		_, err := render(t, in)
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), secret) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %q, want %s", err, says)
		}
	}
}

func TestValuesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const clean = "a: grüß\nb: |\n  x\n  y\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	tc.Must(t, err)
	dir := writeChart(t, "templates/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {{ toJson .Values }} }")
	for _, text := range []string{clean, windows, "\uFEFF" + clean, utf16, "---\n---\n" + clean + "---\n"} {
		rendered, err := render(t, chart.Input{Chart: dir, Values: []string{"-"}, Stdin: strings.NewReader(text)})
		if err != nil || fmt.Sprint(rendered.Objects[0].Object["data"]) != "map[a:grüß b:x\ny\n]" {
			t.Errorf("%q: got %v and %v", text, rendered.Objects, err)
		}
	}
}

func TestWhatTheClusterCannotTellIsNotRenderedAsAbsent(t *testing.T) {
	t.Parallel()
	s := newSite(t, tc.Start(t, tc.Options{NoNode: true}))
	s.Apply(t, "", tc.BrokenAPI("broken.example.com"))
	when := func(condition string) chart.Input {
		return chart.Input{Chart: writeChart(t, "templates/a.yaml", tc.ConfigMap("always")+"\n{{ if "+condition+" }}\n---\n"+tc.ConfigMap("optional")+"\n{{ end }}")}
	}
	// A chart that does not ask about the broken API is not held up by it.
	apps, given := when(`.Capabilities.APIVersions.Has "apps/v1/Deployment"`), when(`lookup "v1" "ConfigMap" .Release.Namespace "given"`)
	s.apply(release.Options{}, apps).Ends(wait.ExitOK)
	broken := when(`.Capabilities.APIVersions.Has "broken.example.com/v1/Thing"`)
	tc.Await(t, "discovery to list the broken API", func() bool {
		_, err := s.load(broken).Render(t.Context(), s.Config(), release.Info{Name: "shop"})
		return err != nil && !errors.As(err, new(*manifest.Error))
	})

	briefly := release.Options{Apply: apply.Options{Wait: wait.Options{Timeout: 2 * time.Second}}}
	s.apply(briefly, broken).Ends(wait.ExitUnknown, want{Says: "broken.example.com/v1"})
	s.apply(briefly, when(`lookup "broken.example.com/v1" "Thing" "" "a"`)).Ends(wait.ExitUnknown)
	s.proxy.Set(tc.Status(http.StatusServiceUnavailable).When(func(r tc.Request) bool { return r.Path == "/apis" || strings.HasSuffix(r.Path, "/given") }))
	outage := s.apply(release.Options{}, given)
	outage.Await(want{Says: "render the chart"})
	s.proxy.Set(tc.Status(http.StatusNotFound).When(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/given") }).Times(2))
	outage.Ends(wait.ExitOK, want{Name: "optional", State: health.Available, Action: wait.Unchanged})
}

func TestCRDsAreUpgradedAndNeverPruned(t *testing.T) {
	t.Parallel()
	s, d := newSite(t, shared(t)), tc.NewCRD("Cache")
	name := d.Plural() + "." + d.Group
	with := func(templates ...string) chart.Input {
		return chart.Input{Chart: writeChart(t, "crds/a.yaml", d.String(), "templates/a.yaml", strings.Join(templates, "\n---\n"))}
	}
	only := with()
	s.apply(release.Options{}, only).Ends(wait.ExitOK, want{Name: name, State: health.Available, Action: wait.Created})
	sent := func() int {
		return len(s.proxy.Requests(func(r tc.Request) bool { return r.Method == http.MethodPatch && strings.HasSuffix(r.Path, name) }))
	}
	before := sent()
	s.apply(release.Options{}, with(d.Object("a"))).Ends(wait.ExitOK, want{Name: name, State: health.Available, Action: wait.Unchanged})

	d.Versions = []string{"v1", "v2"}
	skipped := with(d.Object("a"))
	skipped.SkipCRDs = true
	s.apply(release.Options{}, skipped).Ends(wait.ExitOK)
	if sent() != before {
		t.Error("a CRD was sent that is unchanged or skipped")
	}
	s.apply(release.Options{RollbackOnFailure: true, DeleteData: true}, with(tc.Deployment("web", "INVALID"))).Ends(wait.ExitFailed, want{Name: name, State: health.Available, Action: wait.Configured})
	if report, err := release.Delete(t.Context(), s.Config(), s.options(release.Options{DeleteData: true})); err != nil || len(report.Items) != 1 {
		t.Errorf("%v and %v", report, err)
	}
	live, err := s.Get(t, "", d.String())
	if err != nil || !strings.Contains(fmt.Sprint(live.Object["spec"]), "v2") || len(live.GetLabels()) > 0 {
		t.Errorf("%v and %v", live, err)
	}
}
