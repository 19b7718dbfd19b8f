package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// GatewayAPI is the group of Gateways and routes.
const GatewayAPI = "gateway.networking.k8s.io"

// Service returns a Service with the given spec.
func Service(name string, spec ...string) string { return object("v1", "Service", name, spec...) }

// Slice returns an EndpointSlice. Its name, up to the first dot, is that of its Service. Its first
// endpoint decides its address type.
func Slice(name, ports string, endpoints ...string) string {
	service, _, _ := strings.Cut(name, ".")
	family := "IPv4"
	if len(endpoints) > 0 && strings.Contains(endpoints[0], "::") {
		family = "IPv6"
	}
	return fmt.Sprintf("{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: %s, labels: {kubernetes.io/service-name: %s}}, "+
		"addressType: %s, ports: [%s], endpoints: [%s]}", name, service, family, ports, strings.Join(endpoints, ", "))
}

// Endpoint returns one entry of a Slice.
func Endpoint(address string, conditions ...string) string {
	return fmt.Sprintf("{addresses: [%q], conditions: %s}", address, flow(conditions...))
}

// Ingress returns an Ingress with the given spec.
func Ingress(name string, spec ...string) string {
	return object("networking.k8s.io/v1", "Ingress", name, spec...)
}

// IngressClass returns an IngressClass for the controller.
func IngressClass(name, controller string) string {
	return object("networking.k8s.io/v1", "IngressClass", name, "controller: "+controller)
}

// Paths returns an Ingress's rule for a host. Each path is "PREFIX SERVICE PORT", or "=PATH SERVICE
// PORT" for an exact match.
func Paths(host string, paths ...string) string {
	var entries []string
	for _, path := range paths {
		parts, kind, key := strings.Fields(path), "Prefix", "number"
		if strings.HasPrefix(path, "=") {
			parts[0], kind = parts[0][1:], "Exact"
		}
		if strings.Trim(parts[2], "0123456789") != "" {
			key = "name"
		}
		entries = append(entries, fmt.Sprintf("{path: %q, pathType: %s, backend: {service: {name: %s, port: {%s: %s}}}}", parts[0], kind, parts[1], key, parts[2]))
	}
	return fmt.Sprintf("rules: [{host: %q, http: {paths: [%s]}}]", host, strings.Join(entries, ", "))
}

// GatewayObject returns a Gateway API object, in v1.
func GatewayObject(kind, name string, spec ...string) string {
	return object(GatewayAPI+"/v1", kind, name, spec...)
}

// Gateway returns a Gateway with the listeners.
func Gateway(name, class string, listeners ...string) string {
	return GatewayObject("Gateway", name, "gatewayClassName: "+class, "listeners: ["+strings.Join(listeners, ", ")+"]")
}

// HTTPRoute returns an HTTPRoute with the parents and the rules. The host may be empty.
func HTTPRoute(name, parents, host string, rules ...string) string {
	if host != "" {
		host = fmt.Sprintf("%q", host)
	}
	return GatewayObject("HTTPRoute", name, "parentRefs: ["+parents+"]", "hostnames: ["+host+"]", "rules: ["+strings.Join(rules, ", ")+"]")
}

// To returns a route's rule with only these backends.
func To(backends ...string) string { return "{backendRefs: [" + strings.Join(backends, ", ") + "]}" }

// Grant returns a ReferenceGrant that lets a Gateway API kind in a namespace refer to what "to" describes.
func Grant(name, kind, namespace, to string) string {
	return object(GatewayAPI+"/v1beta1", "ReferenceGrant", name, fmt.Sprintf("from: [{group: %s, kind: %s, namespace: %s}]", GatewayAPI, kind, namespace), "to: ["+to+"]")
}

// AnyService is a "to" for Grant that matches every Service.
const AnyService = `{group: "", kind: Service}`

// Condition returns the condition written as "Type" or "Type=False Reason". A generation of 0 means none.
func Condition(text string, generation int) string {
	kind, rest, negative := strings.Cut(text, "=")
	status, reason := "True", kind
	if negative {
		status, reason, _ = strings.Cut(rest, " ")
	}
	return fmt.Sprintf(`{type: %s, status: %q, reason: %s, message: "", observedGeneration: %d, lastTransitionTime: "2026-01-01T00:00:00Z"}`, kind, status, reason, generation)
}

// Conditions returns a conditions field, with each condition written as for Condition.
func Conditions(generation int, conditions ...string) string {
	written := make([]string, len(conditions))
	for i, c := range conditions {
		written[i] = Condition(c, generation)
	}
	return "conditions: [" + strings.Join(written, ", ") + "]"
}

// ParentStatus returns an entry of a route's status.parents.
func ParentStatus(ref string, generation int, conditions ...string) string {
	return flow("parentRef: "+ref, "controllerName: example.com/test", Conditions(generation, conditions...))
}

var gatewayModule = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output() //nolint:noctx // It outlives any one test.
})

// GatewayCRD returns the real CRD of a Gateway API kind, from that project's Go module.
func GatewayCRD(t testing.TB, kind string) string {
	t.Helper()
	dir, err := gatewayModule()
	Must(t, err)
	plural := strings.NewReplacer("class", "classe", "policy", "policie").Replace(strings.ToLower(kind)) + "s"
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "config", "crd", "standard", GatewayAPI+"_"+plural+".yaml"))
	Must(t, err)
	return string(data)
}

// InstallGatewayAPI installs the kinds' CRDs, and returns once discovery lists them.
func (c *Cluster) InstallGatewayAPI(t testing.TB, kinds ...string) {
	t.Helper()
	for _, kind := range kinds {
		c.Apply(t, "", GatewayCRD(t, kind))
	}
	for _, kind := range kinds {
		c.awaitKind(t, GatewayAPI+"/v1", kind)
	}
}
