package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/object"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	dependsOnAnnotation = "config.kubernetes.io/depends-on"

	rbac  = "rbac.authorization.k8s.io/v1"
	shop  = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
	cache = "{apiVersion: example.com/v1, kind: Cache, metadata: {namespace: shop, name: sessions}}"
	crd   = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: caches.example.com}, spec: {group: example.com, names: {kind: Cache}}}"
)

func document(apiVersion, kind, namespace, name string, fields ...string) string {
	metadata := fmt.Sprintf("metadata: {namespace: %q, name: %s}", namespace, name)
	return "{" + strings.Join(append([]string{"apiVersion: " + apiVersion, "kind: " + kind, metadata}, fields...), ", ") + "}"
}

func configMap(namespace, name string) string { return document("v1", "ConfigMap", namespace, name) }

// binding refers to the role named r.
func binding(namespace, roleKind string) string {
	return document(rbac, "RoleBinding", namespace, "b", fmt.Sprintf("roleRef: {kind: %s, name: r}", roleKind))
}

func dependsOn(document, references string) string {
	return tc.Annotate(document, dependsOnAnnotation, references)
}

func build(t *testing.T, documents ...string) *plan.Plan {
	t.Helper()
	var objects []plan.Object
	for _, document := range documents {
		obj := tc.Parse(t, document)
		tc.Must(t, plan.Validate(obj))
		objects = append(objects, plan.Object{Ref: object.RefTo(obj), Manifest: obj})
	}
	return plan.Build(objects, "fallback")
}

func indexes(nodes []*plan.Node) (found []int) {
	for _, n := range nodes {
		found = append(found, n.Index)
	}
	return found
}

func TestAfter(t *testing.T) {
	token := tc.Annotate(document("v1", "Secret", "a", "token"), "kubernetes.io/service-account.name", "app")
	for name, c := range map[string]struct {
		documents []string
		// want is the After of the first.
		want []int
	}{
		"its CRD and its Namespace":        {[]string{cache, shop, crd}, []int{2, 1}},
		"not another Namespace":            {[]string{configMap("a", "c"), shop}, nil},
		"a binding's Role":                 {[]string{binding("a", "Role"), document(rbac, "Role", "b", "r"), document(rbac, "Role", "a", "r")}, []int{2}},
		"a binding's ClusterRole":          {[]string{binding("a", "ClusterRole"), document(rbac, "Role", "a", "r"), document(rbac, "ClusterRole", "", "r")}, []int{2}},
		"a token's account":                {[]string{token, document("v1", "ServiceAccount", "a", "app")}, []int{1}},
		"a roleRef outside RBAC is no tie": {[]string{document("example.com/v1", "Grant", "a", "g", "roleRef: {kind: Role, name: r}"), document(rbac, "Role", "a", "r")}, nil},
	} {
		if got := indexes(build(t, c.documents...).Nodes[0].After); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestDependsOn(t *testing.T) {
	const external = -1
	others := []string{configMap("a", "c"), configMap("b", "c"), configMap("fallback", "c"), shop, configMap("a", "c")}
	for _, c := range []struct {
		dependent, references string
		want                  []int
	}{
		{configMap("a", "x"), "/namespaces/b/ConfigMap/c", []int{2}},
		{configMap("b", "x"), "/ConfigMap/c", []int{2}},
		{configMap("a", "x"), "/ConfigMap/c", []int{1}}, // Not its duplicate.
		{document(rbac, "ClusterRole", "", "x"), "/ConfigMap/c", []int{3}},
		{configMap("a", "x"), "/Namespace/shop", []int{4}},
		{configMap("other", "x"), "/ConfigMap/c", []int{external}},
		{configMap("a", "x"), "/namespaces/other/ConfigMap/c", []int{external}},
		{configMap("a", "x"), " apps/ConfigMap/c , ,/Namespace/shop", []int{external, 4}},
	} {
		var got []int
		for _, d := range build(t, append([]string{dependsOn(c.dependent, c.references)}, others...)...).Nodes[0].DependsOn {
			if d.Node == nil {
				got = append(got, external)
			} else {
				got = append(got, d.Node.Index)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s in %s: got %v, want %v", c.references, c.dependent, got, c.want)
		}
	}
}

func TestAnUnusableManifestCanBeDependedOn(t *testing.T) {
	dependent := tc.Parse(t, dependsOn(configMap("a", "x"), "/ConfigMap/broken"))
	broken := object.Ref{Kind: schema.GroupKind{Kind: "ConfigMap"}, Namespace: "a", Name: "broken"}
	p := plan.Build([]plan.Object{{Ref: object.RefTo(dependent), Manifest: dependent}, {Ref: broken}}, "")
	if got := p.Nodes[0].DependsOn[0].Node; got != p.Nodes[1] {
		t.Errorf("got %v", got)
	}
}

func TestValidate(t *testing.T) {
	for _, reference := range []string{"c", "/ConfigMap", "/ConfigMap/", "apps//web", "/namespace/a/ConfigMap/c", "/ConfigMap/..", "/ConfigMap/a%2Fb", "/ConfigMap/a b"} {
		if err := plan.Validate(tc.Parse(t, dependsOn(configMap("a", "x"), reference))); err == nil || !strings.Contains(err.Error(), "is neither") {
			t.Errorf("%s: got %v", reference, err)
		}
	}
	if err := plan.Validate(tc.Parse(t, document("v1", "Secret", "a", "s", "data: {k: '!'}"))); err == nil {
		t.Error("a Secret's data need not be base64")
	}
}

func TestCycles(t *testing.T) {
	edge := func(from, to string) string { return dependsOn(configMap("n", from), "/ConfigMap/"+to) }
	for want, documents := range map[string][]string{
		"":                              {edge("a", "b,/ConfigMap/c"), edge("b", "d"), edge("c", "d"), edge("d", "external")},
		"ConfigMap n/a → ConfigMap n/a": {edge("a", "a")},
		"ConfigMap n/b → ConfigMap n/c → ConfigMap n/b":      {edge("a", "b"), edge("b", "c"), edge("c", "b")},
		"Namespace shop → ConfigMap shop/a → Namespace shop": {dependsOn(shop, "/namespaces/shop/ConfigMap/a"), configMap("shop", "a")},
	} {
		switch cycle := build(t, documents...).Cycle; {
		case (cycle == nil) != (want == ""):
			t.Errorf("got %v, want %q", indexes(cycle), want)
		case cycle != nil && !strings.Contains(cycle.Message(), "in a cycle: "+want+";"):
			t.Errorf("got %q, want %q", cycle.Message(), want)
		}
	}
}

func TestBatches(t *testing.T) {
	p := build(t,
		document("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "", "w"), cache, document("apps/v1", "Deployment", "shop", "operator"),
		binding("shop", "Role"), document(rbac, "Role", "shop", "r"), configMap("shop", "c"), crd, shop)
	all := func(batches [][]*plan.Node) (found [][]int) {
		for _, batch := range batches {
			found = append(found, indexes(batch))
		}
		return found
	}
	writes := plan.WriteBatches(p.Nodes, func(n *plan.Node) *plan.Node { return n })
	if diff := cmp.Diff([][]int{{6, 7}, {4, 5}, {3}, {1, 2}, {0}}, all(writes)); diff != "" {
		t.Errorf("writes:\n%s", diff)
	}
	deletes := plan.DeleteBatches(p.Nodes, func(n *plan.Node) schema.GroupKind { return n.Ref.Kind })
	if diff := cmp.Diff([][]int{{0}, {1}, {2}, {3, 4, 5}, {6, 7}}, all(deletes)); diff != "" {
		t.Errorf("deletes:\n%s", diff)
	}
}

// randomInput returns a shuffled subset of the pool, with a few depends-on references into the pool.
func randomInput(random *rand.Rand, pool []*unstructured.Unstructured) (objects []plan.Object) {
	for _, i := range random.Perm(len(pool))[:1+random.IntN(len(pool))] {
		obj := pool[i].DeepCopy()
		var references []string
		for random.IntN(3) == 0 {
			to := object.RefTo(pool[random.IntN(len(pool))])
			path := "/"
			if to.Namespace != "" {
				path = "/namespaces/" + to.Namespace + "/"
			}
			references = append(references, to.Kind.Group+path+to.Kind.Kind+"/"+to.Name)
		}
		obj.SetAnnotations(map[string]string{dependsOnAnnotation: strings.Join(references, ",")})
		objects = append(objects, plan.Object{Ref: object.RefTo(obj), Manifest: obj})
	}
	return objects
}

func dependencies(n *plan.Node) []*plan.Node {
	all := slices.Clone(n.After)
	for _, d := range n.DependsOn {
		if d.Node != nil {
			all = append(all, d.Node)
		}
	}
	return all
}

// deadlocks reports whether some of the nodes can never be written, if only they count.
func deadlocks(nodes []*plan.Node) bool {
	for len(nodes) > 0 {
		ready := slices.IndexFunc(nodes, func(n *plan.Node) bool {
			return !slices.ContainsFunc(dependencies(n), func(other *plan.Node) bool { return slices.Contains(nodes, other) })
		})
		if ready < 0 {
			return true
		}
		nodes = slices.Concat(nodes[:ready], nodes[ready+1:])
	}
	return false
}

func batchOf(batches [][]*plan.Node, n *plan.Node) int {
	return slices.IndexFunc(batches, func(batch []*plan.Node) bool { return slices.Contains(batch, n) })
}

func TestRandomInputs(t *testing.T) {
	var pool []*unstructured.Unstructured
	for _, d := range []string{
		shop, crd, cache, configMap("shop", "a"), configMap("shop", "b"), configMap("other", "a"), document("apps/v1", "Deployment", "shop", "web"),
		document(rbac, "Role", "shop", "r"), binding("shop", "Role"), document(rbac, "ClusterRole", "", "r"), binding("other", "ClusterRole"),
	} {
		pool = append(pool, tc.Parse(t, d))
	}
	random, cyclic := rand.New(rand.NewPCG(18, 18)), 0
	const inputs = 2000
	for input := range inputs {
		p := plan.Build(randomInput(random, pool), "")
		if (p.Cycle != nil) != deadlocks(p.Nodes) {
			t.Fatalf("input %d: the cycle is %v", input, indexes(p.Cycle))
		}
		if p.Cycle != nil {
			cyclic++
		}
		if deadlocks(slices.DeleteFunc(slices.Clone(p.Nodes), func(n *plan.Node) bool { return n.Cycle != nil })) {
			t.Fatalf("input %d: no node of a cycle is marked", input)
		}
		writes := plan.WriteBatches(p.Nodes, func(n *plan.Node) *plan.Node { return n })
		deletes := plan.DeleteBatches(p.Nodes, func(n *plan.Node) schema.GroupKind { return n.Ref.Kind })
		if len(slices.Concat(writes...)) != len(p.Nodes) || len(slices.Concat(deletes...)) != len(p.Nodes) {
			t.Fatalf("input %d: the batches do not hold each node once", input)
		}
		for _, n := range p.Nodes {
			if n.Cycle != nil && !slices.Contains(n.Cycle, n) {
				t.Fatalf("input %d: %s is not in its cycle", input, n.Ref)
			}
			for i, from := range n.Cycle {
				if !slices.Contains(dependencies(from), n.Cycle[(i+1)%len(n.Cycle)]) {
					t.Fatalf("input %d: there is no such cycle: %s", input, n.Cycle.Message())
				}
			}
			for _, first := range n.After {
				if batchOf(writes, first) >= batchOf(writes, n) || batchOf(deletes, first) < batchOf(deletes, n) {
					t.Fatalf("input %d: %s is not written before %s, or is deleted before it", input, first.Ref, n.Ref)
				}
			}
		}
	}
	if cyclic < inputs/10 || cyclic > inputs*9/10 {
		t.Errorf("%d of %d inputs have a cycle, which leaves one case almost untested", cyclic, inputs)
	}
}
