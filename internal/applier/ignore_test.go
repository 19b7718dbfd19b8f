package applier

import (
	"testing"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/object"
)

func TestFieldPatternSelects(t *testing.T) {
	const image = `.spec.template.spec.containers[name="app"].image`
	web := &node{Node: &plan.Node{Object: plan.Object{Ref: object.Ref{Name: "web"}}}, resource: apis.Resource{Group: "apps", Kind: "Deployment", Plural: "deployments"}}
	for _, c := range []struct {
		pattern, field string
		want           bool
	}{
		{"spec.replicas", ".spec.replicas", true},
		{".spec", ".spec.replicas", true},
		{"spec.replica", ".spec.replicas", false},
		{"spec.replicas.more", ".spec.replicas", false},
		{"deployments/web:spec.replicas", ".spec.replicas", true},
		{"deployments/api:spec.replicas", ".spec.replicas", false},
		{"jobs:spec", ".spec.replicas", false},
		{"spec.template.spec.containers.image", image, true},
		{"spec.template.spec.containers[*].image", image, true},
		{`spec.template.spec.containers[name="app"]`, image, true},
		{`spec.template.spec.containers[name="proxy"].image`, image, false},
		{"metadata.annotations.example.com/owner", ".metadata.annotations.example.com/owner", true},
	} {
		p, err := ParseFieldPattern(c.pattern)
		if err != nil || p.selects(web, c.field) != c.want {
			t.Errorf("%s on %s: got %v and not %t", c.pattern, c.field, err, c.want)
		}
	}
	for _, bad := range []string{"", "deploy:", "/spec/replicas", "spec replicas", "spec.containers[", "a/b/c:spec"} {
		if _, err := ParseFieldPattern(bad); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}
