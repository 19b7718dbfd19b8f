package applier

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
)

// cures finds an object of the input that a refused one may only be waiting for. The server does
// not say so, so each rule pairs the text of a refusal with the objects that can change it.
type cures struct {
	run *run
	// pending are the objects that the run is still to create or change.
	pending map[*plan.Node]*node
	// byKind and byName index them. byKind leaves out those in which only metadata changes.
	byKind, byName map[string]nodes
	// services are all of the input. freedPorts maps a node port to the Service that gives it up.
	services   map[object.Ref]*node
	freedPorts map[string]*node
	// workloads has a pending workload for each namespace that has any.
	workloads map[string]*node
}

func (r *run) newCures(all nodes) *cures {
	c := &cures{
		run: r, pending: map[*plan.Node]*node{}, byKind: map[string]nodes{}, byName: map[string]nodes{},
		services: map[object.Ref]*node{}, freedPorts: map[string]*node{}, workloads: map[string]*node{},
	}
	for _, n := range all {
		if n.Ref.Kind == serviceKind {
			c.services[n.Ref] = n
		}
		if !n.changes() {
			continue
		}
		c.pending[n.Node], c.byName[n.Ref.Name] = n, append(c.byName[n.Ref.Name], n)
		before, after := n.check.before, n.check.stored
		if before == nil || after == nil || slices.ContainsFunc([]string{"spec", "rules", "subjects", "webhooks", "allowVolumeExpansion"}, func(field string) bool { return differ(before, after, field) }) {
			c.byKind[n.Ref.Kind.Kind] = append(c.byKind[n.Ref.Kind.Kind], n)
		}
		if n.Stage == plan.Workloads {
			c.workloads[n.Ref.Namespace] = n
		}
		if n.Ref.Kind == serviceKind && before != nil {
			for _, port := range nodePorts(before) {
				if after == nil || !slices.Contains(nodePorts(after), port) {
					c.freedPorts[port] = n
				}
			}
		}
	}
	return c
}

func nodePorts(service *unstructured.Unstructured) (ports []string) {
	items, _, _ := unstructured.NestedSlice(service.Object, "spec", "ports")
	for _, item := range items {
		if port, _ := item.(map[string]any); port["nodePort"] != nil {
			ports = append(ports, fmt.Sprint(port["nodePort"]))
		}
	}
	return ports
}

// excuse defers a refused check if the input has a cure for it, and reports whether it does.
func (c *cures) excuse(n *node, refusal *check) bool {
	v := refusal.failure.Verdict
	cure := c.find(n, v)
	old, pruned := c.run.curedByPruning(n, v)
	switch {
	case cure != nil:
		refusal.why = fmt.Sprintf("it may need %s to be applied first: %s", cure.Ref, v.Message)
	case pruned && c.run.release.PrunesFirst:
		refusal.why = fmt.Sprintf("it may need %s to be pruned first: %s", old, v.Message)
	case c.run.release != nil && c.run.release.RunsHooks && !c.run.hooksHaveRun && lacksSomething(n, v):
		refusal.why = "it may need the hooks to run first: " + v.Message
	case c.dependencyMayCure(n, v):
		refusal.why = "it may need what it depends on first: " + v.Message
	default:
		return false
	}
	refusal.state, refusal.cure, n.excused = deferred, cure, v.Reason
	return true
}

var (
	// missingText names an object that the server itself needs.
	missingText = regexp.MustCompile(`"([^"]+)" not found|with name (\S+) was found`)
	// missingWords are how a webhook or a policy may say that.
	missingWords = regexp.MustCompile(`(?i)not found|not exist|no such|(?:is|are) missing|(?:cannot|could not|unable to) (?:be )?f(?:i|ou)nd`)
	takenWords   = regexp.MustCompile(`(?i)already|in use|conflict|duplicate|unique`)
	objectName   = regexp.MustCompile(`[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?`)
	limitText    = regexp.MustCompile(`quota|limit|usage per`)
	portText     = regexp.MustCompile(`Invalid value: (\d+): provided port is already allocated`)
	// rightsText has the user, and the resource unless the user is granting rights.
	rightsText = regexp.MustCompile(`User "(.*?)" cannot \w+ resource "([^"]*)"|user "(.*?)" .* is attempting to grant RBAC permissions`)
	// backendText has the name and the namespace of a webhook's Service.
	backendText = regexp.MustCompile(`https://([a-z0-9-]+)\.([a-z0-9-]+)\.svc`)
)

func (c *cures) find(n *node, v health.Verdict) *node {
	if v.Reason == WebhookNotReady {
		return c.backendOf(n, v.Message)
	}
	var candidates nodes
	switch v.Reason {
	case Invalid, ImmutableField:
		candidates = append(candidates, c.pending[n.CRD])
	case Denied, NamespaceNotFound, health.Reason(kube.Forbidden):
		if namespace := c.pending[n.Namespace]; v.Reason != health.Reason(kube.Forbidden) || namespace != nil && namespace.Manifest.GetAnnotations() != nil {
			candidates = append(candidates, namespace) // Its labels choose policies, and its annotations may grant rights.
		}
	}
	if limitText.MatchString(v.Message) {
		inNamespace := func(other *node) bool { return other.Ref.Namespace == n.Ref.Namespace }
		candidates = slices.Concat(candidates, c.byKind["ResourceQuota"].where(inNamespace), c.byKind["LimitRange"].where(inNamespace))
	}
	if strings.Contains(v.Message, "storageclass") {
		candidates = append(candidates, c.byKind["StorageClass"]...)
	}
	if match := portText.FindStringSubmatch(v.Message); match != nil {
		candidates = append(candidates, c.freedPorts[match[1]])
	}
	candidates = slices.Concat(candidates, c.named(n, v), c.granting(n, v.Message))
	i := slices.IndexFunc(candidates, func(other *node) bool { return other != nil && other != n && other.Stage <= n.Stage })
	if i < 0 {
		return nil
	}
	return candidates[i]
}

// named returns the pending objects that the refusal names: as missing, or as another of the kind that has what this one wants, such as a host.
func (c *cures) named(n *node, v health.Verdict) (named nodes) {
	for _, match := range missingText.FindAllStringSubmatch(v.Message, -1) {
		named = append(named, c.byName[match[1]+match[2]]...)
	}
	if v.Reason != Denied {
		return named
	}
	missing := missingWords.MatchString(v.Message)
	for _, name := range objectName.FindAllString(v.Message, -1) {
		named = append(named, c.byName[name].where(func(other *node) bool {
			if other.Ref.Kind == n.Ref.Kind && strings.Contains(v.Message, other.Ref.Namespace+"/"+name) {
				return true
			}
			return missing && name != n.Ref.Name
		})...)
	}
	return named
}

// granting returns the pending roles and bindings that may grant the rights that the refusal is about.
func (c *cures) granting(n *node, message string) nodes {
	match := rightsText.FindStringSubmatch(message)
	if match == nil {
		return nil
	}
	user, resource := match[1]+match[3], match[2]
	grants := func(rule rbacv1.PolicyRule) bool {
		return resource == "" || slices.Contains(rule.Resources, resource) || slices.Contains(rule.Resources, rbacv1.ResourceAll)
	}
	return slices.Concat(c.byKind["Role"], c.byKind["ClusterRole"], c.byKind["RoleBinding"], c.byKind["ClusterRoleBinding"]).where(func(other *node) bool {
		var rbac struct {
			Rules    []rbacv1.PolicyRule `json:"rules"`
			Subjects []rbacv1.Subject    `json:"subjects"`
		}
		if other.Ref.Namespace != "" && other.Ref.Namespace != n.Ref.Namespace || runtime.DefaultUnstructuredConverter.FromUnstructured(other.Manifest.Object, &rbac) != nil {
			return false
		}
		// A binding's own role is what it may not grant.
		return slices.ContainsFunc(rbac.Rules, grants) && !slices.Contains(n.After, other.Node) || slices.ContainsFunc(rbac.Subjects, func(s rbacv1.Subject) bool {
			return s.Kind == rbacv1.GroupKind || s.Name == user || s.Kind == rbacv1.ServiceAccountKind && strings.HasSuffix(user, ":"+s.Name)
		})
	})
}

// backendOf returns a pending object that may bring a webhook back, whatever its stage.
func (c *cures) backendOf(n *node, message string) *node {
	candidates := slices.Concat(c.byKind["ValidatingWebhookConfiguration"], c.byKind["MutatingWebhookConfiguration"], nodes{c.pending[n.CRD]})
	if match := backendText.FindStringSubmatch(message); match != nil {
		candidates = append(candidates, c.workloads[match[2]], c.services[object.Ref{Kind: serviceKind, Namespace: match[2], Name: match[1]}])
	}
	i := slices.IndexFunc(candidates, func(other *node) bool { return other != nil })
	if i < 0 {
		return nil
	}
	return candidates[i]
}

// dependencyMayCure reports whether something is missing that a dependency, such as an operator, may create once it runs.
func (c *cures) dependencyMayCure(n *node, v health.Verdict) bool {
	return lacksSomething(n, v) && slices.ContainsFunc(n.DependsOn, func(d plan.Dependency) bool { return d.Node == nil || c.pending[d.Node] != nil })
}

func lacksSomething(n *node, v health.Verdict) bool {
	return v.Reason == NamespaceNotFound || v.Reason == WebhookNotReady || missingText.MatchString(v.Message) ||
		v.Reason == Denied && missingWords.MatchString(v.Message) || !object.IsBuiltIn(n.Ref.Kind) && strings.Contains(v.Message, "field not declared in schema")
}
