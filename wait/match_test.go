package wait_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

const matchedPod = `{hostNetwork: false, nodeSelector: {disk: ssd, zone: a, unset: null}, securityContext: {}, serviceAccountName: default,
	initContainers: [{name: first, image: ready}, {name: second, image: ready}],
	containers: [{name: app, image: "ready:1", imagePullPolicy: Always, args: [--a, --b], resources: {requests: {cpu: 0.5, memory: 1024Mi}}, securityContext: {runAsNonRoot: true},
		ports: [{containerPort: 80}], readinessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0},
		env: [{name: A, value: "1.0"}, {name: EMPTY, value: ""}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}],
	volumes: [{name: a, emptyDir: {}}, {name: b, projected: {sources: [{serviceAccountToken: {path: token}}]}}, {name: c, hostPath: {path: /tmp}}]}`

// matchedDocuments leave many fields to their defaults, and spell others differently than the server does.
func matchedDocuments(d tc.CRD) map[string]string {
	template := "selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: " + matchedPod + "}"
	return map[string]string{
		"Deployment":  tc.Annotate(tc.Workload("Deployment", "a", "replicas: 0", template), "note", "old"),
		"StatefulSet": tc.Workload("StatefulSet", "a", "replicas: 0", template, "volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"),
		"DaemonSet":   tc.DaemonSet("a", "ready"),
		"Pod":         tc.Pod("a", "ready", "tolerations: [{key: a, operator: Exists}]"),
		"Job":         tc.Job("a", "complete"),
		"CronJob": "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: '0 0 1 1 *', " +
			"jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: complete}]}}}}}}",
		"Service":       tc.Service("a", "type: NodePort, clusterIP: '', selector: {app: a, track: stable}, ports: [{name: a, port: 80, targetPort: 90}, {name: b, port: 80, protocol: UDP}]"),
		"Claim":         tc.Claim("a"),
		"ConfigMap":     tc.ConfigMap("a", "one: a", "empty: ''", "unset: null"),
		"Secret":        "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {one: hunter2, two: b}}",
		"NetworkPolicy": "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}}",
		"RoleBinding":   "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: {kind: Role, name: a}, subjects: [{kind: User, name: a}]}",
		"Custom":        d.Object("a", "size: 1, members: [{name: a}], peers: [{name: a}]"),
	}
}

// deliver creates the object as a deploy tool would.
func (f *fixture) deliver(tool, document string) {
	obj := tc.Parse(f.t, document)
	manifest, err := json.Marshal(obj)
	tc.Must(f.t, err)
	resource := f.Resource(obj.GroupVersionKind(), f.ns)
	switch tool {
	case "server-side apply":
		tc.Must(f.t, unstructured.SetNestedField(obj.Object, "apps", "metadata", "labels", "kustomize.toolkit.fluxcd.io/name"))
		_, err = resource.Apply(f.t.Context(), obj.GetName(), obj, metav1.ApplyOptions{FieldManager: "kustomize-controller"})
	case "client-side apply":
		tc.Must(f.t, unstructured.SetNestedField(obj.Object, "shop:a", "metadata", "annotations", "argocd.argoproj.io/tracking-id"))
		tc.Must(f.t, unstructured.SetNestedField(obj.Object, string(manifest), "metadata", "annotations", corev1.LastAppliedConfigAnnotation))
		_, err = resource.Create(f.t.Context(), obj, metav1.CreateOptions{FieldManager: "argocd-controller"})
	default:
		tc.Must(f.t, unstructured.SetNestedField(obj.Object, "shop", "metadata", "annotations", "meta.helm.sh/release-name"))
		_, err = resource.Create(f.t.Context(), obj, metav1.CreateOptions{FieldManager: "helm"})
	}
	tc.Must(f.t, err)
}

func (f *fixture) matching(documents ...string) (targets []wait.Target) {
	for _, document := range documents {
		targets = append(targets, wait.Matching(tc.Parse(f.t, document), f.ns))
	}
	return targets
}

func TestMatchFindsEveryChangeAndNoDefault(t *testing.T) {
	// Each edit gives a manifest that the live object does not match, and the field that says so.
	edits := []struct{ kind, old, replacement, field string }{
		{"Deployment", "ready:1", "ready:2", `containers[name="app"].image`},
		{"Deployment", "cpu: 0.5", "cpu: 0.6", "requests.cpu"},
		{"Deployment", `"1.0"`, `"1.00"`, `env[name="A"].value`},
		{"Deployment", `{name: A, value: "1.0"}, `, "", `env[name="A"]`},
		{"Deployment", `{name: A, value: "1.0"}`, `{name: A, value: ""}`, `env[name="A"].value`},
		{"Deployment", "--a, --b", "--a", "args"},
		{"Deployment", ", zone: a", "", "nodeSelector.zone"},
		{"Deployment", "runAsNonRoot: true", "runAsNonRoot: true, allowPrivilegeEscalation: false", "allowPrivilegeEscalation"},
		{"Deployment", ", securityContext: {runAsNonRoot: true}", "", "securityContext"},
		{"Deployment", "first, image: ready}, {name: second", "second, image: ready}, {name: first", "initContainers"},
		{"Deployment", `note: "old"`, "", "annotations.note"},
		{"Deployment", "args: [--a, --b]", "args: []", "args"},
		{"Deployment", "replicas: 0", "replicas: 1", "spec.replicas"},
		{"StatefulSet", "storage: 1Gi", "storage: 2Gi", "storage"},
		{"Service", ", targetPort: 90", "", "targetPort"},
		{"Deployment", "imagePullPolicy: Always, ", "", "imagePullPolicy"},
		{"Service", ", track: stable", "", "selector.track"},
		{"Service", ", {name: b, port: 80, protocol: UDP}", "", `protocol="UDP"`},
		{"ConfigMap", "one: a, ", "", "data.one"},
		{"ConfigMap", "one: a", "one: a, more: ''", "data.more"},
		{"Secret", "hunter2", "hunter3", "data.one"},
		{"Secret", ", two: b", "", "data.two"},
		{"NetworkPolicy", "{ports: [{port: 80}]}", "{}", "ports"},
		{"Custom", "size: 1", "size: 2", "spec.size"},
		{"Custom", "size: 1, ", "", "spec.size"},
	}
	d := tc.NewCRD("Cache")
	d.Schema = "{type: object, properties: {spec: {type: object, properties: {size: {type: integer}, mode: {type: string, default: a}, " +
		"members: {type: array, items: {type: object, properties: {name: {type: string}, weight: {type: integer, default: 1}}}}, " +
		"peers: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name, zone], " +
		"items: {type: object, required: [name], properties: {name: {type: string}, zone: {type: string, default: a}}}}}}}}"
	shared(t).Install(t, d)
	documents := matchedDocuments(d)
	for _, tool := range []string{"server-side apply", "client-side apply", "a plain create"} {
		t.Run(tool, func(t *testing.T) {
			f := newFixture(t)
			var all []string
			for _, document := range documents {
				f.deliver(tool, document)
				all = append(all, document)
			}
			f.Patch(t, f.ns, documents["ConfigMap"], "{metadata: {labels: {added: by-another}}, data: {theirs: a}}")
			look := func(documents ...string) []wait.Item {
				report, err := f.look(wait.Options{NoLogs: true}, f.matching(documents...)...).Result()
				tc.Must(t, err)
				return report.Items
			}
			for _, item := range look(all...) {
				if item.Reason == wait.Outdated || item.State == health.Unknown {
					t.Errorf("%s: %s", item, item.Message)
				}
			}
			for _, edit := range edits {
				// With no record of the manifest, a custom kind's field cannot be told from its default.
				undetectable := tool == "a plain create" && edit.kind == "Custom" && edit.replacement == ""
				item := look(strings.Replace(documents[edit.kind], edit.old, edit.replacement, 1))[0]
				found := item.State == health.NotYet && item.Reason == wait.Outdated && strings.Contains(item.Message, edit.field)
				if found == undetectable || strings.Contains(fmt.Sprint(item), "hunter") {
					t.Errorf("%+v: %s %s", edit, item.Reason, item.Message)
				}
			}
		})
	}
}

func TestMatchWaitsForTheContentAndThenForItsRollout(t *testing.T) {
	f := newFixture(t)
	f.cfg = f.User(t, f.ns, tc.Rule("list watch", "deployments.apps"), tc.Rule("list watch", "replicasets.apps"), tc.Rule("list watch", "pods"))
	f.apply(tc.Deployment("web", "unpullable"))
	next := tc.Deployment("web", "ready:2")
	r := f.until(wait.Options{Grace: -1}, f.matching(next)...)
	r.Await(want{State: health.NotYet, Reason: wait.Outdated})
	f.apply(next)
	r.Ends(wait.ExitOK, want{State: health.Available})
	r.Never(health.Failed)
}

func TestMatchLeavesTheCountToAnAutoscaler(t *testing.T) {
	f := newFixture(t)
	web := tc.Deployment("web", "ready", "replicas: 1")
	f.apply(web)
	f.Patch(t, f.ns, web, "spec: {replicas: 0}", "scale")
	f.look(wait.Options{}, f.matching(web)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: wait.Outdated, Says: "spec.replicas"})
	f.apply("{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}")
	f.until(wait.Options{}, f.matching(web)...).Ends(wait.ExitOK)
}
