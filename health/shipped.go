package health

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

//go:embed shipped/*.yaml
var shippedFiles embed.FS

// shipped returns the shipped rules. They are parsed for the first kind that is not built in, and
// never change. A test compiles and runs every rule, so a panic here cannot be released.
var shipped = sync.OnceValue(func() methods {
	all := methods{}
	names, _ := fs.Glob(shippedFiles, "shipped/*.yaml")
	for _, name := range names {
		if err := addShipped(all, name); err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
	}
	return all
})

func addShipped(all methods, name string) error {
	data, err := shippedFiles.ReadFile(name)
	if err != nil {
		return err
	}
	var rules []Rule
	if err := yaml.UnmarshalStrict(data, &rules); err != nil {
		return err
	}
	for _, rule := range rules {
		kind, err := rule.groupKind()
		if err != nil {
			return err
		}
		_, isBuiltIn := builtIn().find(kind)
		if _, twice := all[keyFor(kind.Group, kind.Kind)]; twice || isBuiltIn {
			return fmt.Errorf("%s has two rules", kind)
		}
		rule.Source = path.Base(name)
		// Compiling takes milliseconds, so a rule is compiled on first use.
		compiled := sync.OnceValues(func() (*compiledRule, error) { return compile(rule, ShippedRule) })
		all.add(rule.method(kind, ShippedRule, func(obj *unstructured.Unstructured, env Env) Verdict {
			c, err := compiled()
			if err != nil {
				return verdict(Unknown, RuleError, "the shipped rule does not compile: %v", err)
			}
			return c.judge(withTextStatuses(obj), env)
		}))
	}
	return nil
}

// withTextStatuses spells a condition's boolean status as the shipped rules expect it. YAML makes one of an unquoted True.
func withTextStatuses(obj *unstructured.Unstructured) *unstructured.Unstructured {
	list, _ := field(obj.Object, "status", "conditions").([]any)
	if !slices.ContainsFunc(members(list), func(c map[string]any) bool { return c["status"] == true || c["status"] == false }) {
		return obj
	}
	list = slices.Clone(list)
	for i, item := range list {
		c, _ := item.(map[string]any)
		if holds, isBool := c["status"].(bool); isBool {
			c = maps.Clone(c)
			c["status"], list[i] = map[bool]string{true: "True", false: "False"}[holds], c
		}
	}
	status, _ := obj.Object["status"].(map[string]any)
	status, fields := maps.Clone(status), maps.Clone(obj.Object)
	status["conditions"], fields["status"] = list, status
	return &unstructured.Unstructured{Object: fields}
}
