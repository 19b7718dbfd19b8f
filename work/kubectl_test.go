package work_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestWhatOnlyKubectlApplyAcceptsIsAppliedAndRepaired(t *testing.T) {
	withAgent(t, func(s *fixture) {
		d := tc.NewCRD("Widget")
		d.Schema = "{type: object, properties: {spec: {type: object, properties: {tls: {type: object, properties: {secret: {type: string}}}}}}}"
		s.member.Install(s.t, d)
		web := tc.Deployment("web", "ready")
		repeated := strings.Replace(tc.Deployment("repeated", "ready"), "name: app,", "name: app, env: [{name: A, value: a}, {name: A, value: b}],", 1)
		policy := "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: none}, spec: {podSelector: {}, ingress: []}}"
		s.putWork("", tc.ConfigMap("a", "k: v", "empty: v"), web, repeated, d.Object("w", "tls: {secret: a}"), policy)
		s.awaitMessage("AllManifestsApplied")
		s.putWork("", tc.ConfigMap("a", "k: v", "empty: "), tc.Deployment("web", "ready", "strategy: {type: Recreate}"), repeated, d.Object("w", "tls: {}"), policy)
		s.awaitMessage("AllManifestsApplied")

		awaitStoredAndQuiet := func() {
			s.awaitConfigMaps("a[k:v]")
			tc.Eventually(s.t, func() error {
				field := func(document string, path ...string) any {
					found, _, _ := unstructured.NestedFieldNoCopy(s.live(document).Object, path...)
					return found
				}
				container := field(repeated, "spec", "template", "spec", "containers").([]any)[0].(map[string]any)
				got := fmt.Sprint(field(web, "spec", "strategy"), container["env"], field(d.Object("w"), "spec"), field(policy, "spec", "ingress"))
				if got != "map[type:Recreate] [map[name:A value:a] map[name:A value:b]] map[tls:map[]] <nil>" {
					return fmt.Errorf("the member has %s", got)
				}
				return nil
			})
			s.toMember.Quiet(s.t, time.Second, isWrite)
		}
		awaitStoredAndQuiet()

		s.member.Patch(s.t, s.ns, tc.ConfigMap("a"), "{data: {k: edited}}")
		s.member.Patch(s.t, s.ns, web, "{spec: {strategy: {type: RollingUpdate}}}")
		s.member.Patch(s.t, s.ns, repeated, "{spec: {template: {spec: {containers: [{name: app, image: ready, env: [{name: A, value: edited}]}]}}}}")
		s.member.Patch(s.t, s.ns, d.Object("w"), "{spec: {tls: null}}")
		s.member.Patch(s.t, s.ns, policy, "{spec: {ingress: [{}]}}")
		awaitStoredAndQuiet()
	})
}
