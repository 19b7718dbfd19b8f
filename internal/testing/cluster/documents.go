package cluster

import (
	"cmp"
	"fmt"
	"strings"
)

// The functions in this file return manifests as one line of YAML. Their extra arguments are "key:
// value" pairs for the spec.

func flow(fields ...string) string { return "{" + strings.Join(fields, ", ") + "}" }

func object(apiVersion, kind, name string, spec ...string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, labels: {app: %s}}, spec: %s}", apiVersion, kind, name, name, flow(spec...))
}

// readinessProbe keeps a container that crashes at once from being Ready first.
const readinessProbe = ", readinessProbe: {tcpSocket: {port: 80}}"

func containers(image string) string {
	return fmt.Sprintf("containers: [{name: app, image: %q%s}]", image, readinessProbe)
}

// Unprobed removes the readiness probes from a manifest. Every container built here has one, except a Job's.
func Unprobed(document string) string { return strings.ReplaceAll(document, readinessProbe, "") }

// Template returns a workload's selector and pod template. The extras go in the pod's spec.
func Template(name, image string, extra ...string) string {
	return fmt.Sprintf("selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %s}}, spec: %s}", name, name, flow(append(extra, containers(image))...))
}

// Workload returns a Deployment, StatefulSet, DaemonSet or ReplicaSet with the given spec.
func Workload(kind, name string, spec ...string) string {
	return object("apps/v1", kind, name, spec...)
}

// Deployment returns a Deployment that runs the image.
func Deployment(name, image string, extra ...string) string {
	return Workload("Deployment", name, append(extra, Template(name, image))...)
}

// StatefulSet returns a StatefulSet that runs the image.
func StatefulSet(name, image string, extra ...string) string {
	return Workload("StatefulSet", name, append(extra, Template(name, image))...)
}

// DaemonSet returns a DaemonSet that runs the image.
func DaemonSet(name, image string, extra ...string) string {
	return Workload("DaemonSet", name, append(extra, Template(name, image))...)
}

// Job returns a Job that runs the image, with restartPolicy Never.
func Job(name, image string, extra ...string) string {
	return object("batch/v1", "Job", name, append(extra, "template: {spec: "+flow("restartPolicy: Never", Unprobed(containers(image)))+"}")...)
}

// Pod returns a Pod that runs the image.
func Pod(name, image string, extra ...string) string {
	return object("v1", "Pod", name, append(extra, containers(image))...)
}

// Claim returns a PersistentVolumeClaim of the default storage class.
func Claim(name string, extra ...string) string {
	return object("v1", "PersistentVolumeClaim", name, append(extra, "accessModes: [ReadWriteOnce]", "resources: {requests: {storage: 1Gi}}")...)
}

// Namespace returns a Namespace.
func Namespace(name string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}"
}

// ConfigMap returns a ConfigMap with the pairs as its data.
func ConfigMap(name string, data ...string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: %s}", name, flow(data...))
}

// Annotate adds an annotation to a manifest built by this package.
func Annotate(document, key, value string) string {
	return strings.Replace(document, "metadata: {", fmt.Sprintf("metadata: {annotations: {%s: %q}, ", key, value), 1)
}

// CRD describes a custom kind.
type CRD struct {
	Group, Kind string
	// Resource is the plural name. It defaults to the lower-case kind and an s.
	Resource string
	Category string
	// Versions defaults to v1. The first is the storage version. One that starts with "-" is not served.
	Versions      []string
	ClusterScoped bool
	Status        bool
	// Schema accepts anything if it is empty.
	Schema string
	// Column, if set, is the JSONPath of a printer column named State.
	Column string
}

// NewCRD returns a CRD for the kind, in a unique group.
func NewCRD(kind string) CRD { return CRD{Group: Unique() + ".example.com", Kind: kind} }

func (d CRD) versions() []string {
	if len(d.Versions) == 0 {
		return []string{"v1"}
	}
	return d.Versions
}

// Plural returns the name of the resource.
func (d CRD) Plural() string { return cmp.Or(d.Resource, strings.ToLower(d.Kind)+"s") }

// String returns the CustomResourceDefinition's manifest.
func (d CRD) String() string {
	var versions []string
	for i, version := range d.versions() {
		name, hidden := strings.CutPrefix(version, "-")
		fields := []string{fmt.Sprintf("name: %s, served: %t, storage: %t, schema: {openAPIV3Schema: %s}",
			name, !hidden, i == 0, cmp.Or(d.Schema, "{type: object, x-kubernetes-preserve-unknown-fields: true}"))}
		if d.Status {
			fields = append(fields, "subresources: {status: {}}")
		}
		if d.Column != "" {
			fields = append(fields, fmt.Sprintf("additionalPrinterColumns: [{name: State, type: string, description: its state, jsonPath: %q}]", d.Column))
		}
		versions = append(versions, flow(fields...))
	}
	scope := "Namespaced"
	if d.ClusterScoped {
		scope = "Cluster"
	}
	approval := ""
	if strings.HasSuffix(d.Group, ".k8s.io") {
		approval = `, annotations: {api-approved.kubernetes.io: "unapproved, for a test"}`
	}
	return fmt.Sprintf("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.%s%s}, "+
		"spec: {group: %s, scope: %s, names: {kind: %s, plural: %s, categories: [%s]}, versions: [%s]}}",
		d.Plural(), d.Group, approval, d.Group, scope, d.Kind, d.Plural(), d.Category, strings.Join(versions, ", "))
}

// Object returns an object of the kind, in its first version.
func (d CRD) Object(name string, spec ...string) string {
	return object(d.Group+"/"+d.versions()[0], d.Kind, name, spec...)
}

// BrokenAPI returns an APIService for v1 of the group, whose Service does not exist.
func BrokenAPI(group string) string {
	return object("apiregistration.k8s.io/v1", "APIService", "v1."+group, "group: "+group, "version: v1",
		"groupPriorityMinimum: 1", "versionPriority: 1", "insecureSkipTLSVerify: true", "service: {namespace: default, name: absent}")
}
