package apply_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// A step is a manifest that upyet must apply, and store as kubectl apply does.
type step struct {
	manifest string
	// after, if set, is a JSON patch that a controller has made since the step before.
	after string
	// stores has the JSON that upyet must store at some paths.
	stores at
	// warns is part of a warning that upyet must give.
	warns string
	// unlike, if set, says why kubectl refuses the manifest, or stores something else at the paths of stores.
	unlike string
	// resets is a default from an earlier manifest. kubectl owns it, so a take-over gives it the value of a new object.
	resets string
	// leaves is an empty list with keys from an earlier manifest. If upyet wrote it, it has no owner, and stays.
	leaves string
}

type at = map[string]string

func (s step) check(upyet, kubectl *twin) error {
	if upyet.refusal != "" {
		return errors.New("upyet refused it: " + upyet.refusal)
	}
	got := content(upyet.stored)
	for path, want := range s.stores {
		if found := jsonAt(got, path); found != want {
			return fmt.Errorf("%s is %s, want %s", path, found, want)
		}
	}
	if !strings.Contains(strings.Join(upyet.warnings, "\n"), s.warns) {
		return fmt.Errorf("got the warnings %q, want %q", upyet.warnings, s.warns)
	}
	excused := s.leaves
	if upyet.takeOver > 0 {
		excused = s.resets
	}
	found := slices.DeleteFunc(differences(content(kubectl.stored), got), func(d difference) bool { return d.path == excused })
	switch {
	case s.unlike == "" && kubectl.refusal != "":
		return errors.New(kubectl.refusal)
	case s.unlike == "":
	case kubectl.refusal != "":
		return nil
	case len(found) == 0:
		return errors.New("kubectl stored the same, so this no longer holds: " + s.unlike)
	default:
		found = slices.DeleteFunc(found, func(d difference) bool { return s.stores[d.path] != "" })
	}
	if len(found) > 0 {
		return fmt.Errorf("from kubectl's object to upyet's: %s", found)
	}
	return nil
}

// scripted returns a history that upyet applies from the start, and also takes over from kubectl at each step.
func scripted(t *testing.T, name string, steps []step) *history {
	h := &history{name: name, patches: map[int]string{}, check: func(i int, upyet, kubectl *twin) error { return steps[i].check(upyet, kubectl) }}
	for i, s := range steps {
		h.manifests, h.takeOvers = append(h.manifests, tc.Parse(t, s.manifest)), append(h.takeOvers, i)
		h.patches[i] = s.after
	}
	return h
}

func testdata(t *testing.T, name string) string {
	raw, err := os.ReadFile("testdata/kubectl/" + name)
	tc.Must(t, err)
	return string(raw)
}

func object(apiVersion, kind, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", apiVersion, kind, fields)
}

// An idle workload has no pods. Each of its strings is some fields of that part.
type idle struct{ kind, metadata, spec, pod, container string }

const (
	podPath       = ".spec.template.spec"
	containerPath = podPath + ".containers[0]"
)

func (w idle) String() string {
	size := "replicas: 0, template: {metadata: {labels: {app: a}}, spec: {"
	if w.kind == "DaemonSet" {
		size = "template: {metadata: {labels: {app: a}}, spec: {nodeSelector: {node: none}, "
	}
	return object("apps/v1", cmp.Or(w.kind, "Deployment"), fmt.Sprintf(
		"metadata: {%s}, spec: {selector: {matchLabels: {app: a}}, %s containers: [{name: app, image: ready, %s}], %s}}, %s}", w.metadata, size, w.container, w.pod, w.spec))
}

// widgets returns a custom kind with defaults, list-maps, atomic values, nullable fields and one that keeps unknown fields.
func widgets(t *testing.T) tc.CRD {
	d := tc.NewCRD("Widget")
	d.Status, d.Schema = true, testdata(t, "widget-schema.yaml")
	return d
}

func emptyValues(t *testing.T, widget tc.CRD) map[string][]step {
	service := func(version string) string {
		return object("v1", "Service", "spec: {ports: [{port: 80}], selector: {app: a, version: "+version+"}}")
	}
	secret := func(fields string) string { return object("v1", "Secret", fields) }
	const keepsNull = "kubectl drops a null that means something"
	return map[string][]step{
		"selector": {
			{manifest: service(""), stores: at{".spec.selector": `{"app":"a"}`}},
			{manifest: service("v1")},
			{manifest: service(""), stores: at{".spec.selector": `{"app":"a"}`}},
		},
		"label-and-data": {
			{manifest: testdata(t, "empty-values.yaml"), stores: at{".data": `{"b":"x"}`, ".metadata.labels": absent}},
			{manifest: object("v1", "ConfigMap", `metadata: {labels: {a: b}}, data: {EMPTY: "", b: x}`), stores: at{".data.EMPTY": `""`}},
			{manifest: testdata(t, "empty-values.yaml"), stores: at{".data": `{"b":"x"}`, ".metadata.labels": absent}},
		},
		"annotation": {
			{manifest: object("v1", "ConfigMap", "metadata: {annotations: {a: }}"), stores: at{".metadata.annotations.a": `""`}},
			{manifest: object("v1", "ConfigMap", "metadata: {annotations: }"), stores: at{".metadata.annotations": absent}},
		},
		"node-selector": {
			{manifest: idle{pod: "nodeSelector: {disk: ssd, zone: }", container: "env: [{name: A, value: }], args: "}.String(), stores: at{podPath + ".nodeSelector": `{"disk":"ssd"}`}},
			{manifest: idle{pod: "nodeSelector: {disk: }", container: "env: , resources: {limits: {cpu: }}"}.String(), stores: at{podPath + ".nodeSelector": absent}},
		},
		"secret-data": {
			{manifest: secret("data: {a: YQ==, b: }, stringData: {c: c, d: }"), stores: at{".data": `{"a":"YQ==","c":"Yw=="}`}},
			{manifest: secret("data: {a: , b: Yg==}, stringData: {c: c, d: }"), stores: at{".data": `{"b":"Yg==","c":"Yw=="}`}},
			{manifest: secret("data: {b: Yg==}, stringData: {c: }"), stores: at{".data.c": absent}, unlike: "kubectl never removes a key that came from stringData"},
		},
		"pull-secret": {
			{manifest: idle{pod: "imagePullSecrets: [{name: }]"}.String(), stores: at{podPath + ".imagePullSecrets": "[{}]"}, warns: "imagePullSecrets"},
			{manifest: idle{pod: "imagePullSecrets: [{name: a}]"}.String(), stores: at{podPath + ".imagePullSecrets": `[{"name":"a"}]`}, unlike: "kubectl cannot patch a list with an item that has no key"},
		},
		"pull-secret-unset": {
			{manifest: idle{pod: "imagePullSecrets: [{name: a}]"}.String()},
			{manifest: idle{pod: "imagePullSecrets: [{name: }]"}.String(), stores: at{podPath + ".imagePullSecrets": "[{}]"}},
		},
		"custom-null": {
			{manifest: widget.Object("a", "size: , tls: , labels: {a: }, ports: [{name: a, port: 1, protocol: , options: }], hosts: "), stores: at{".spec.size": "1", ".spec.tls": absent}},
			{manifest: widget.Object("a", "size: 2, tls: {secret: a}, labels: {a: b}, ports: [{name: a, port: 1, options: {a: b}}], hosts: [a]")},
			{manifest: widget.Object("a", "size: , tls: , labels: {a: }, ports: [{name: a, port: 1, protocol: , options: }], hosts: "), stores: at{".spec.size": "1", ".spec.tls": absent}},
		},
		"custom-null-key": {
			{manifest: widget.Object("a", "peers: [{name: a, zone: }, {name: b}]")},
			{manifest: widget.Object("a", "peers: [{name: b}]"), stores: at{".spec.peers": `[{"name":"b","zone":"local"}]`}},
		},
		"custom-only-nulls": {
			{manifest: widget.Object("a", "size: 2, labels: {a: }, ports: []")},
			{manifest: widget.Object("a", "hosts: "), stores: at{".spec": `{"retry":{"attempts":3},"size":1}`}},
		},
		"custom-null-unknown": slices.Repeat([]step{{manifest: widget.Object("a", "size: 2, gone: , ports: [{name: a, gone: }]"), stores: at{".spec.gone": absent}}}, 2),
		"custom-null-kept": {
			{manifest: widget.Object("a", "note: , tls: , values: {a: , b: {c: }}"), stores: at{".spec.note": "null", ".spec.values.a": "null", ".spec.values.b.c": "null"}, unlike: keepsNull},
			{manifest: widget.Object("a", "note: a, values: {a: {x: 1}, b: {c: 1}}")},
			{manifest: widget.Object("a", "note: , values: {a: , b: {c: }}"), stores: at{".spec.note": "null", ".spec.values.a": "null", ".spec.values.b.c": "null"}, unlike: keepsNull},
		},
	}
}

func emptiedValues(widget tc.CRD) map[string][]step {
	policy := func(spec string) string { return object("networking.k8s.io/v1", "NetworkPolicy", "spec: {"+spec+"}") }
	full := widget.Object("a", "tls: {secret: a}, labels: {a: b}, ports: [{name: a, port: 1, options: {a: b}}], hosts: [a], values: {a: {b: c}}")
	return map[string][]step{
		"custom-emptied": {
			{manifest: full},
			{manifest: widget.Object("a", "tls: {}, labels: {}, ports: [{name: a, port: 1, options: {}}], hosts: [], values: {a: {}}"), stores: at{".spec.labels": "{}", ".spec.values.a": "{}"}},
			{manifest: widget.Object("a", "ports: [], hosts: [], values: {}"), stores: at{".spec.ports": "[]", ".spec.values": "{}", ".spec.labels": absent}},
		},
		"custom-empty-list-leaves": {{manifest: widget.Object("a", "size: 2, ports: []")}, {manifest: widget.Object("a", "size: 2"), leaves: ".spec.ports"}},
		"custom-spec-emptied":      {{manifest: full}, {manifest: widget.Object("a", "")}},
		"pod-emptied": {
			{manifest: idle{pod: "volumes: [{name: v, emptyDir: {medium: Memory}}]", container: "env: [{name: A}], securityContext: {runAsUser: 1}, resources: {limits: {cpu: 1}}"}.String()},
			{manifest: idle{pod: "volumes: [{name: v, emptyDir: {}}]", container: "env: [], securityContext: {}, resources: {}"}.String(), stores: at{containerPath + ".securityContext": "{}"}},
		},
		"emptied-to-defaults": {
			{manifest: idle{kind: "StatefulSet", spec: "ordinals: {start: 1}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}"}.String()},
			{manifest: idle{kind: "StatefulSet", spec: "ordinals: {}, updateStrategy: {type: RollingUpdate, rollingUpdate: {}}"}.String(), stores: at{".spec.ordinals": `{"start":0}`}},
		},
		"emptied-beside-a-repeat": {
			{manifest: idle{container: "securityContext: {runAsUser: 1}"}.String()},
			{manifest: idle{container: "securityContext: {}, env: [{name: A}, {name: A}]"}.String()},
			{manifest: idle{container: "env: [{name: A}, {name: A}]"}.String(), stores: at{containerPath + ".securityContext": absent}},
		},
		"policy-with-no-fields": {{manifest: object("networking.k8s.io/v1", "NetworkPolicy", "metadata: {}")}, {manifest: policy("policyTypes: [Egress]")}},
		"policy-emptied": {
			{manifest: policy("podSelector: {matchLabels: {a: b}}, ingress: [{ports: [{port: 80}]}]")},
			{manifest: policy("podSelector: {}, ingress: []"), stores: at{".spec.podSelector": "{}", ".spec.ingress": absent}},
			{manifest: policy("podSelector: {matchLabels: {}}, egress: [{to: []}]"), resets: ".spec.policyTypes"},
		},
	}
}

func excludedDefaults() map[string][]step {
	return map[string][]step{
		"recreate": {
			{manifest: idle{}.String()},
			{manifest: idle{spec: "strategy: {type: Recreate}"}.String(), stores: at{".spec.strategy": `{"type":"Recreate"}`}},
			{manifest: idle{}.String(), stores: at{".spec.strategy.type": `"RollingUpdate"`}},
		},
		"recreate-from-tuned": {
			{manifest: idle{spec: "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}"}.String()},
			{manifest: idle{spec: "strategy: {type: Recreate, rollingUpdate: }"}.String(), stores: at{".spec.strategy": `{"type":"Recreate"}`}},
			{manifest: idle{spec: "strategy: {rollingUpdate: {maxSurge: 2}}"}.String(), stores: at{".spec.strategy.type": `"RollingUpdate"`}},
		},
		"on-delete": {
			{manifest: idle{kind: "StatefulSet"}.String()},
			{manifest: idle{kind: "StatefulSet", spec: "updateStrategy: {type: OnDelete}"}.String(), stores: at{".spec.updateStrategy": `{"type":"OnDelete"}`}, unlike: "kubectl keeps the default rollingUpdate, and is refused"},
			{manifest: idle{kind: "StatefulSet"}.String(), stores: at{".spec.updateStrategy.type": `"RollingUpdate"`}},
		},
		"daemons-on-delete": {
			{manifest: idle{kind: "DaemonSet"}.String()},
			{manifest: idle{kind: "DaemonSet", spec: "updateStrategy: {type: OnDelete}"}.String(), resets: ".spec.updateStrategy.rollingUpdate"},
		},
		"volume-source": {
			{manifest: idle{pod: "volumes: [{name: v}]"}.String()},
			{manifest: idle{pod: "volumes: [{name: v, configMap: {name: c}}]"}.String(), stores: at{podPath + ".volumes[0].emptyDir": absent}},
			{manifest: idle{pod: "volumes: [{name: v, configMap: }]"}.String(), stores: at{podPath + ".volumes": `[{"emptyDir":{},"name":"v"}]`}},
		},
	}
}

func repeatedKeys(t *testing.T) map[string][]step {
	env := func(items string) string { return idle{container: "env: [" + items + "]"}.String() }
	ports := func(items string) string { return idle{container: "ports: [" + items + "]"}.String() }
	const (
		a1, a2, b         = `{"name":"A","value":"1"}`, `{"name":"A","value":"2"}`, `{"name":"B"}`
		http, web         = `{"containerPort":80,"name":"http","protocol":"TCP"}`, `{"containerPort":80,"name":"web","protocol":"TCP"}`
		udp               = `{"containerPort":80,"name":"udp","protocol":"UDP"}`
		envPath, portPath = containerPath + ".env", containerPath + ".ports"
		mergesByKey       = "kubectl takes items with the same key for one when it patches"
	)
	return map[string][]step{
		"env-file":  slices.Repeat([]step{{manifest: testdata(t, "repeated-env.yaml"), warns: `env has [name="A"] more than once`}}, 2),
		"port-file": slices.Repeat([]step{{manifest: testdata(t, "repeated-port.yaml"), warns: `ports has [containerPort=80,protocol="TCP"] more than once`}}, 2),
		"env-added": {
			{manifest: env(a1 + "," + b)},
			{manifest: env(a1 + "," + b + "," + a2), stores: at{envPath: "[" + a1 + "," + b + "," + a2 + "]"}, warns: "more than once", unlike: mergesByKey},
		},
		"env-removed": {
			{manifest: env(a1 + "," + b + "," + a2), warns: "more than once"},
			{manifest: env(a1 + "," + b), stores: at{envPath: "[" + a1 + "," + b + "]"}, unlike: mergesByKey},
		},
		"env-all-removed": {{manifest: env(a1 + "," + b + "," + a2)}, {manifest: env(b), stores: at{envPath: "[" + b + "]"}}},
		"port-added": {
			{manifest: ports(http)},
			{manifest: ports(http + "," + web), stores: at{portPath: "[" + http + "," + web + "]"}, warns: "more than once", unlike: mergesByKey},
		},
		"port-removed":   {{manifest: ports(http + "," + web)}, {manifest: ports(web), stores: at{portPath: "[" + web + "]"}, unlike: mergesByKey}},
		"protocol-empty": slices.Repeat([]step{{manifest: ports("{containerPort: 80, name: http, protocol: ''}"), stores: at{portPath: "[" + http + "]"}}}, 2),
		"protocol":       {{manifest: ports(http)}, {manifest: ports(http + "," + udp), stores: at{portPath: "[" + http + "," + udp + "]"}, unlike: mergesByKey}},
	}
}

func controlledFields() map[string][]step {
	exported := func(kind, annotation, args string) step {
		return step{manifest: idle{kind: kind, metadata: "creationTimestamp: null, annotations: {" + annotation + ": '7'}", container: "args: [" + args + "]"}.String()}
	}
	const revision, generation = "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"
	aggregated := step{manifest: object("rbac.authorization.k8s.io/v1", "ClusterRole",
		"aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}]}, rules: []")}
	// It has no rules, so it is never called.
	hook := func(bundle string) string {
		return object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
			"webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: "+bundle+", service: {namespace: default, name: absent}}}]")
	}
	injected := func(placeholder string) step {
		return step{
			after:    "[{op: add, path: /webhooks/0/clientConfig/caBundle, value: Y2E=}]",
			manifest: hook(placeholder), stores: at{".webhooks[0].clientConfig.caBundle": `"Y2E="`}, unlike: "kubectl overwrites the certificate",
		}
	}
	return map[string][]step{
		"exported-deployment": {exported("Deployment", revision, "a"), exported("Deployment", revision, "b")},
		"exported-daemons":    {exported("DaemonSet", generation, "a"), exported("DaemonSet", generation, "b")},
		"aggregated":          {aggregated, aggregated},
		"ca-bundle":           {{manifest: hook(`""`)}, injected(`""`)},
		"ca-bundle-newline":   {{manifest: hook("Cg==")}, injected("Cg==")},
	}
}

// othersFields has a controller add to an object. The next manifest is one that upyet merges itself.
func othersFields(widget tc.CRD) map[string][]step {
	const sidecar = "[{op: add, path: /spec/template/spec/containers/-, value: {name: proxy, image: ready}}, {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: PROXY}}]"
	return map[string][]step{
		"others-items": {
			{manifest: idle{container: "env: [{name: A}]"}.String()},
			{after: sidecar, manifest: idle{spec: "strategy: {type: Recreate}", container: "env: [{name: A}, {name: B}]"}.String()},
			{manifest: idle{spec: "strategy: {type: Recreate}", container: "env: []"}.String(), stores: at{containerPath + ".env": `[{"name":"PROXY"}]`}},
		},
		"others-labels": {
			{manifest: object("v1", "ConfigMap", "metadata: {labels: {a: b}}")},
			{after: "[{op: add, path: /metadata/labels/c, value: d}]", manifest: object("v1", "ConfigMap", "metadata: {labels: {}}"), stores: at{".metadata.labels": `{"c":"d"}`}},
		},
		"others-label-and-null": {
			{manifest: object("v1", "ConfigMap", "metadata: {labels: {a: b}}")},
			{
				after: "[{op: add, path: /metadata/labels/c, value: d}]", manifest: object("v1", "ConfigMap", "metadata: {labels: {a: b, c: }}"),
				stores: at{".metadata.labels.c": `"d"`}, unlike: "kubectl's null removes a field whoever has set it",
			},
		},
		"others-part-of-an-item": {
			{manifest: widget.Object("a", "labels: {a: b}, peers: [{name: a}, {name: a, zone: far}]")},
			{
				after: "[{op: add, path: /spec/peers/0/weight, value: 5}]", manifest: widget.Object("a", "labels: {}, peers: [{name: a}, {name: a, zone: far}]"),
				stores: at{".spec.peers[0].weight": "5"}, unlike: "kubectl replaces the lists of a custom kind whole",
			},
		},
		"others-part-of-an-object": {
			{manifest: widget.Object("a", "tls: {secret: a}")},
			{after: "[{op: add, path: /spec/tls/issuer, value: {name: a}}]", manifest: widget.Object("a", "tls: {}"), stores: at{".spec.tls": `{"issuer":{"name":"a"}}`}},
		},
	}
}

// awaitControllers returns once controllers have written their fields of the twin.
func (d *differential) awaitControllers(tw *twin) {
	client, name := d.client(tw.manifest), tw.manifest.GetName()
	await := func(holds func(*unstructured.Unstructured) bool) {
		tc.Await(d.t, "the controller of "+name, func() bool {
			obj, err := client.Get(d.t.Context(), name, metav1.GetOptions{})
			return err != nil || holds(obj)
		})
	}
	switch tw.manifest.GetKind() {
	case "ClusterRole":
		await(func(obj *unstructured.Unstructured) bool { return obj.Object["rules"] != nil })
	case "Deployment":
		await(func(obj *unstructured.Unstructured) bool {
			observed, _, _ := unstructured.NestedInt64(obj.Object, "status", "observedGeneration")
			return observed == obj.GetGeneration()
		})
	}
}

func TestStoresWhatKubectlApplyStores(t *testing.T) {
	t.Parallel()
	tc.Kubectl(t)
	d, widget := newDifferential(t, shared(t)), widgets(t)
	d.Install(t, widget)
	d.afterStep = d.awaitControllers
	var histories []*history
	for _, cases := range []map[string][]step{emptyValues(t, widget), emptiedValues(widget), excludedDefaults(), repeatedKeys(t), controlledFields(), othersFields(widget)} {
		for name, steps := range cases {
			histories = append(histories, scripted(t, name, steps))
		}
	}
	d.run(histories)
}
