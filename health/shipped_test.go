package health_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/health"
)

// byName is a health.Related that has every kind in full.
type byName []*unstructured.Unstructured

func (all byName) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	return slices.DeleteFunc(slices.Clone(all), func(obj *unstructured.Unstructured) bool {
		return obj.GetKind() != q.Kind.Kind || obj.GetNamespace() != q.Namespace || obj.GetName() != q.Name
	}), nil
}

func TestShippedRules(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join("testdata", "shipped", "*.yaml"))
	var rules *health.Rules
	passes := map[string]bool{}
	for _, file := range files {
		var cases []struct {
			Name   string          `json:"name"`
			State  health.State    `json:"state"`
			Object json.RawMessage `json:"object"`
			// Final means that it fails with no grace period.
			Final bool `json:"final"`
			// Related, if set, is all else that the cluster has.
			Related []*unstructured.Unstructured `json:"related"`
		}
		data, err := os.ReadFile(file)
		if err == nil {
			err = yaml.UnmarshalStrict(data, &cases)
		}
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, c := range cases {
			obj := &unstructured.Unstructured{}
			if err := obj.UnmarshalJSON(c.Object); err != nil {
				t.Fatalf("%s: %s: %v", file, c.Name, err)
			}
			env := health.Env{Now: time.Now(), Grace: -1}
			if c.Related != nil {
				env.Related = byName(c.Related)
			}
			got := health.Judge(obj, env)
			if got.State != c.State || got.DecidedBy != health.ShippedRule {
				t.Errorf("%s: %s %s: got %+v, want %s", file, obj.GetKind(), c.Name, got, c.State)
			}
			env.Grace, env.History = time.Minute, &health.History{}
			if final := health.Judge(obj, env).State == health.Failed; final != c.Final {
				t.Errorf("%s: %s %s: final is %t", file, obj.GetKind(), c.Name, final)
			}
			if c.State == health.Available {
				passes[rules.Method(obj.GroupVersionKind().GroupKind()).String()] = true
			}
		}
	}
	for _, m := range rules.Methods() {
		if m.DecidedBy == health.ShippedRule && !passes[m.String()] {
			t.Errorf("no case shows the rule for %s passing", m)
		}
	}
}

func TestKindsWhoseStatusIsOptionalAreAvailableWithoutOne(t *testing.T) {
	for kind, fields := range map[string]string{
		"monitoring.coreos.com/v1 ServiceMonitor": "", "monitoring.coreos.com/v1 PodMonitor": "", "monitoring.coreos.com/v1 PrometheusRule": "",
		"source.toolkit.fluxcd.io/v1 HelmRepository": "spec: {type: oci}",
	} {
		want{health.Available, health.Exists, ""}.check(t, health.Judge(object(kind, fields), health.Env{}))
	}
	want{health.NotYet, health.NoStatus, "--skip"}.check(t, health.Judge(object("source.toolkit.fluxcd.io/v1 HelmRepository", ""), health.Env{}))
}

func TestShippedRuleReadsAnUnquotedTrue(t *testing.T) {
	obj := object("cert-manager.io/v1 Certificate", "status: {conditions: [{type: Ready, status: True}]}")
	want{health.Available, health.Ready, ""}.check(t, health.Judge(obj, health.Env{}))
}
