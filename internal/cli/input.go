package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/phrase"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

// fileFlags select manifests.
type fileFlags struct{ input manifest.Input }

func (f *fileFlags) bind(flags *pflag.FlagSet) {
	flags.StringSliceVarP(&f.input.Paths, "filename", "f", nil, "File, directory or URL to read, or - for stdin; repeats")
	flags.BoolVarP(&f.input.Recursive, "recursive", "R", false, "Also read the directories inside a directory")
	flags.StringVarP(&f.input.Kustomize, "kustomize", "k", "", "Kustomization directory to build")
}

func (f *fileFlags) isSet() bool { return len(f.input.Paths) > 0 || f.input.Kustomize != "" }

func (a *app) loadManifests(ctx context.Context, f fileFlags, namespace string) ([]manifest.Object, error) {
	set, err := a.loadSet(ctx, f, namespace)
	return set.Objects, err
}

func (a *app) loadSet(ctx context.Context, f fileFlags, namespace string) (manifest.Set, error) {
	f.input.Stdin, f.input.Namespace = a.In, namespace
	var set manifest.Set
	err := a.timeout.read(ctx, func(ctx context.Context) (err error) {
		set, err = manifest.Load(ctx, f.input)
		return err
	})
	a.warn(set.Warnings)
	a.warn(otherNamespaces(set.Objects, a.cluster.overrides.Context.Namespace))
	a.ci.input = set.Objects
	return set, err
}

// otherNamespaces returns a warning for each namespace that objects name, other than the one of -n, which may be empty.
func otherNamespaces(objects []manifest.Object, flag string) (warnings []string) {
	names := map[string][]string{}
	for _, obj := range objects {
		if namespace := obj.GetNamespace(); flag != "" && namespace != "" && namespace != flag {
			names[namespace] = append(names[namespace], obj.String())
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(names)) {
		warnings = append(warnings, fmt.Sprintf("-n %s is only for objects that name no namespace, and the input has %s in the namespace %s", flag, phrase.List(names[namespace]), namespace))
	}
	return warnings
}

// targetFlags select objects, either by manifest or by type and name.
type targetFlags struct {
	fileFlags
	flags         *pflag.FlagSet
	selector      string
	allNamespaces bool
	match         bool
	release       releaseFlags
}

func (f *targetFlags) bind(flags *pflag.FlagSet) {
	f.fileFlags.bind(flags)
	f.flags = flags
	flags.StringVarP(&f.selector, "selector", "l", "", "Label selector for each TYPE")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Look for each TYPE in all namespaces")
	f.release.bind(flags, "Judge the objects of the release of this `NAME`")
	flags.BoolVar(&f.match, "match", false, "Count an object as not yet there until it has the manifest's content")
}

// empty reports whether no object was named. It tests for the flags and not for their values, so
// that an unset variable in -f "$FILE" does not select everything.
func (f *targetFlags) empty(args []string) bool {
	return len(args) == 0 && !f.flags.Changed("filename") && !f.flags.Changed("kustomize")
}

func (f *targetFlags) scope(namespace string) (string, labels.Selector, error) {
	selector, err := labels.Parse(f.selector)
	if err != nil {
		return "", nil, fmt.Errorf("-l: %w", err)
	}
	if f.allNamespaces {
		namespace = ""
	}
	return namespace, selector, nil
}

// releaseFunc returns a function that passes each member's release to run, which is release.Wait or release.Look.
func (f *targetFlags) releaseFunc(args []string, run func(context.Context, *rest.Config, release.Query, wait.Options) (wait.Report, error)) (rollout.MemberFunc, error) {
	if !f.empty(args) || f.selector != "" || f.allNamespaces {
		return nil, errors.New("--release names its own objects, so it takes no manifests, TYPE, -l or -A; leave objects out with --skip")
	}
	return func(ctx context.Context, m fleet.Member, opts wait.Options) (wait.Report, error) {
		return run(ctx, m.Config, release.Query{Namespace: m.Namespace, Name: f.release.opts.Name, Match: f.match}, opts)
	}, nil
}

// A targetsFunc returns the targets for a cluster that has the given default namespace.
type targetsFunc func(namespace string) ([]wait.Target, error)

func (a *app) targets(ctx context.Context, f targetFlags, args []string, members []fleet.Member) (targetsFunc, error) {
	switch {
	case f.match && !f.isSet():
		return nil, errors.New("--match compares objects with their manifests; name those with -f PATH or -k DIR")
	case !f.isSet() && len(args) == 0:
		return nil, errors.New("name the objects with -f PATH, -k DIR or TYPE[/NAME], or use --release NAME")
	case !f.isSet():
		_, err := f.fromArguments(args, "")
		return func(namespace string) ([]wait.Target, error) { return f.fromArguments(args, namespace) }, err
	case len(args) > 0:
		return nil, fmt.Errorf("give manifests or TYPE[/NAME], not both; if %s is a file, it needs its own -f", args[0])
	case f.selector != "" || f.allNamespaces:
		return nil, errors.New("-l and -A go with TYPE, not with manifests")
	}

	objects, err := a.loadManifests(ctx, f.fileFlags, commonNamespace(members))
	if err != nil {
		return nil, err
	}
	for _, obj := range objects {
		if obj.GetName() == "" {
			return nil, fmt.Errorf("%s: %s has only a generateName, so it cannot be looked up; select it with TYPE -l SELECTOR", obj.Source, obj)
		}
		if err := ssa.ValidateSecret(obj.Unstructured); err != nil && f.match {
			return nil, &manifest.Error{Source: obj.Source, Err: fmt.Errorf("%s: %w", obj, err)}
		}
	}
	return func(namespace string) ([]wait.Target, error) {
		targets := make([]wait.Target, len(objects))
		for i, obj := range objects {
			targets[i] = wait.Object(obj.GroupVersionKind(), cmp.Or(obj.GetNamespace(), namespace), obj.GetName())
			if f.match {
				targets[i] = wait.Matching(obj.Unstructured, namespace)
			}
		}
		return targets, nil
	}, nil
}

// memberFunc returns a function that passes each member's targets to run, which is wait.Until or wait.Look.
func (t targetsFunc) memberFunc(run func(context.Context, *rest.Config, []wait.Target, wait.Options) (wait.Report, error)) rollout.MemberFunc {
	return func(ctx context.Context, m fleet.Member, opts wait.Options) (wait.Report, error) {
		targets, err := t(m.Namespace)
		if err != nil {
			return wait.Report{}, err
		}
		return run(ctx, m.Config, targets, opts)
	}
}

func (f *targetFlags) fromArguments(args []string, namespace string) ([]wait.Target, error) {
	scope, selector, err := f.scope(namespace)
	if err != nil {
		return nil, err
	}
	var targets []wait.Target
	for _, arg := range args {
		if strings.Contains(arg, "/") {
			p, err := wait.ParsePattern(arg)
			if err != nil {
				return nil, err
			}
			if f.selector != "" || f.allNamespaces {
				return nil, fmt.Errorf("-l and -A go with TYPE, not with the one object %s", arg)
			}
			targets = append(targets, wait.Named(p.Type, namespace, p.Name))
			continue
		}
		var types []apis.Type
		for name := range strings.SplitSeq(arg, ",") {
			t, err := apis.ParseType(name)
			if err != nil {
				return nil, err
			}
			if t.Group == "yaml" || t.Group == "yml" || t.Group == "json" {
				// It would otherwise be waited for, as a type in the group "yaml".
				return nil, fmt.Errorf("%s looks like a file; put -f before it", name)
			}
			types = append(types, t)
		}
		targets = append(targets, wait.Selection(types, scope, selector))
	}
	return targets, nil
}
