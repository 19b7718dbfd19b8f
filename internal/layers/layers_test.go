package layers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const module = "github.com/upyet/upyet/"

// layers run from the top down. A package imports only from its own layer and those below.
// An entry also stands for the packages under it.
var layers = [][]string{
	{"cmd", "examples", "internal/dev", "internal/testing", "internal/compat", "internal/layers", "scripts"},
	{"internal/cli"},
	{"internal/multicluster"},
	{"work", "chart"},
	{"release", "operand"},
	{"apply", "fleet", "gate"},
	{"internal/applier"},
	{"manifest", "wait"},
	{"internal/deploy", "internal/status"},
	// apis needs internal/kube, and internal/kube/discovery needs apis.
	{"internal/kube", "apis"},
	{"internal/object", "route"},
	{"health"},
	{"internal/atomicfile", "internal/blocking", "internal/install", "internal/oncemap", "internal/phrase", "internal/sanitize"},
}

// A restriction keeps packages from linking others, whether directly or not.
type restriction struct {
	reason string
	// from is every package if it is empty, less those in except.
	from, except []string
	to           []string
	// direct looks only at a package's own imports, for what its dependencies link anyway.
	direct bool
}

// jsonPath is what the API server evaluates printer columns with. It lives in client-go, but has no client in it.
var jsonPath = []string{"k8s.io/client-go/util/jsonpath", "k8s.io/client-go/third_party/forked/golang/template"}

var restrictions = []restriction{
	{reason: "judging does no I/O", from: []string{"health", "route", "internal/object"}, to: []string{"k8s.io/client-go"}},
	{reason: "judging does no I/O", from: []string{"health", "route", "internal/object"}, to: []string{"net/http"}, direct: true},
	{reason: "health and route use no internal package", from: []string{"health", "route"}, to: []string{module + "internal"}},
	{reason: "a probe never holds the cluster's credentials", from: []string{"internal/status/probe"}, to: []string{"k8s.io/client-go"}},
	{reason: "an operator does not link CEL", from: []string{"apis", "gate"}, to: []string{module + "health", "github.com/google/cel-go"}},
	{reason: "only the CLI parses flags", except: []string{"cmd", "internal/cli", "chart"}, to: []string{"github.com/spf13/cobra"}}, // Helm's settings link it.
	{reason: "only the CLI and chart link Helm", except: []string{"cmd", "internal/cli", "chart"}, to: []string{"helm.sh/helm"}},
	{reason: "Helm only renders", to: []string{"helm.sh/helm/v4/pkg/action", "helm.sh/helm/v4/pkg/kube", "helm.sh/helm/v4/pkg/storage"}},
	{
		reason: "a program links controller-runtime only if it imports gate, operand or work",
		except: []string{"cmd", "examples", "internal/cli", "gate", "operand", "work"}, to: []string{"sigs.k8s.io/controller-runtime"},
	},
	{reason: "only the sandbox links Kubernetes itself", to: []string{"k8s.io/kubernetes"}},
}

// A listed package is what go list says about one. Tests' imports are not part of it.
type listed struct {
	ImportPath    string
	Imports, Deps []string
}

func TestImportsFollowTheLayers(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "list", "-json=ImportPath,Imports,Deps", module+"...")
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg listed
		if err := decoder.Decode(&pkg); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, strings.TrimPrefix(pkg.ImportPath, module))
		for _, violation := range violations(pkg) {
			t.Error(violation)
		}
	}
	// After a move, a rule that names the old path would hold nothing.
	named := slices.Concat(layers...)
	for _, r := range restrictions {
		named = slices.Concat(named, r.from, r.except)
	}
	for _, name := range named {
		if !slices.ContainsFunc(paths, func(path string) bool { return isUnder(path, name) }) {
			t.Errorf("a rule names %s, which has no package", name)
		}
	}
}

func TestViolationsAreFound(t *testing.T) {
	for _, c := range []struct {
		pkg  listed
		want []string
	}{
		{listed{ImportPath: module + "apply", Imports: []string{"fmt", module + "wait"}}, nil},
		{listed{ImportPath: module + "wait", Imports: []string{module + "apply"}}, []string{"wait imports apply, which is in a higher layer"}},
		{listed{ImportPath: module + "health", Deps: []string{"net/http"}}, nil},
		{listed{ImportPath: module + "health", Imports: []string{"net/http"}}, []string{"health links net/http, but judging does no I/O"}},
		{listed{ImportPath: module + "waiter"}, []string{"waiter is in no layer"}},
		{
			listed{ImportPath: module + "gate/internal/livecache", Deps: []string{module + "health"}},
			[]string{"gate/internal/livecache links " + module + "health, but an operator does not link CEL"},
		},
	} {
		if diff := cmp.Diff(c.want, violations(c.pkg)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.pkg.ImportPath, diff)
		}
	}
}

func violations(pkg listed) (found []string) {
	path := strings.TrimPrefix(pkg.ImportPath, module)
	if layerOf(path) < 0 {
		return []string{path + " is in no layer"}
	}
	for _, imported := range pkg.Imports {
		if imported, ours := strings.CutPrefix(imported, module); ours && layerOf(imported) < layerOf(path) {
			found = append(found, fmt.Sprintf("%s imports %s, which is in a higher layer", path, imported))
		}
	}
	for _, r := range restrictions {
		if len(r.from) > 0 && !isUnder(path, r.from...) || isUnder(path, r.except...) {
			continue
		}
		deps := pkg.Deps
		if r.direct {
			deps = pkg.Imports
		}
		if i := slices.IndexFunc(deps, func(dep string) bool { return isUnder(dep, r.to...) && !slices.Contains(jsonPath, dep) }); i >= 0 {
			found = append(found, fmt.Sprintf("%s links %s, but %s", path, deps[i], r.reason))
		}
	}
	return found
}

// layerOf returns the index of a package's layer, or -1.
func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return isUnder(path, layer...) })
}

func isUnder(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}
