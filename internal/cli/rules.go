package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/manifest"
)

type ruleFlags struct{ paths []string }

func (f *ruleFlags) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.paths, "rules", nil, "`FILE` of CEL rules, or a Flux Kustomization that has some; repeats")
}

func (a *app) loadRules(ctx context.Context, f ruleFlags) (*health.Rules, error) {
	var rules *health.Rules
	err := a.timeout.read(ctx, func(ctx context.Context) (err error) {
		rules, err = manifest.LoadRules(ctx, manifest.Input{Paths: f.paths, Stdin: a.In})
		return err
	})
	return rules, err
}

func (a *app) rulesCommand() *cobra.Command {
	var files ruleFlags
	var output format
	cmd := &cobra.Command{
		Use:   "rules [KIND.GROUP]...",
		Short: "Show how a kind is judged, or list every rule",
		Example: `  upyet rules
  upyet rules Certificate.cert-manager.io > rules.yaml
  upyet rules --rules rules.yaml Cache.example.com`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.rules(cmd.Context(), files, args, output) },
	}
	files.bind(cmd.Flags())
	output.bind(cmd.Flags())
	return cmd
}

func (a *app) rules(ctx context.Context, files ruleFlags, args []string, output format) error {
	rules, err := a.loadRules(ctx, files)
	if err != nil {
		return err
	}
	var methods []health.Method
	for _, arg := range args {
		found, err := methodsFor(rules, arg)
		if err != nil {
			return err
		}
		methods = append(methods, found...)
	}
	write := printer.Methods
	if len(args) == 0 {
		methods, write = rules.Methods(), printer.MethodTable
	}
	if output == jsonFormat {
		return printer.JSON(a.Out, struct {
			Items []health.Method `json:"items"`
		}{methods})
	}
	return write(a.Out, methods)
}

// methodsFor returns how the named kind is judged. It does not use discovery, so it recognizes a
// kind only by its name and its regular plural.
func methodsFor(rules *health.Rules, arg string) ([]health.Method, error) {
	t, err := apis.ParseType(arg)
	if err != nil {
		return nil, fmt.Errorf("%q is not KIND.GROUP, such as Certificate.cert-manager.io", arg)
	}
	var found []health.Method
	// A user's rule for a whole group hides that group's known kinds, so the default rules are searched too.
	for _, m := range slices.Concat(rules.Methods(), new(health.Rules).Methods()) {
		plural := kube.GuessResource(schema.GroupVersionKind{Kind: m.Kind})
		if (t.Group == "" || t.Group == m.Group) && (strings.EqualFold(t.Name, m.Kind) || strings.EqualFold(t.Name, plural.Resource)) &&
			!slices.ContainsFunc(found, func(have health.Method) bool { return have.Group == m.Group }) {
			found = append(found, rules.Method(schema.GroupKind{Group: m.Group, Kind: m.Kind}))
		}
	}
	// As in kubectl, an unqualified name means the built-in kind if there is one.
	if i := slices.IndexFunc(found, func(m health.Method) bool { return m.DecidedBy == health.BuiltIn }); i >= 0 {
		return found[i : i+1], nil
	}
	switch {
	case len(found) > 0:
		return found, nil
	case t.Group == "":
		return nil, fmt.Errorf("no rule names the kind %q; give its full name and its group, as in Cache.example.com", t.Name)
	}
	return []health.Method{rules.Method(schema.GroupKind{Group: t.Group, Kind: t.Name})}, nil
}
