package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

type statusFlags struct {
	targets  targetFlags
	verdicts verdictFlags
	fleet    fleetFlags
	local    bool
}

func (a *app) statusCommand() *cobra.Command {
	var f statusFlags
	cmd := &cobra.Command{
		Use:   "status [-f PATH | -k DIR | TYPE[/NAME]... | --release NAME]",
		Short: "Take one look at objects, or at a whole namespace",
		Example: `  upyet status -n shop
  upyet status -A -o json
  upyet status deploy/web --contexts 'prod-*'
  kubectl get all,events -o yaml | upyet status --local -f -`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.status(cmd.Context(), f, args) },
	}
	f.targets.bind(cmd.Flags())
	f.fleet.bindAtLeast(cmd.Flags())
	f.verdicts.bind(cmd.Flags(), "The most that the look may take")
	cmd.Flags().BoolVar(&f.local, "local", false, "Judge the saved objects in -f as they are, with no cluster")
	a.enableCIReport(cmd)
	return cmd
}

func (a *app) status(ctx context.Context, f statusFlags, args []string) error {
	if f.local {
		return a.statusLocal(ctx, f, args)
	}
	inv, err := a.newInvocation(ctx, f.fleet, f.verdicts, f.targets.fileFlags)
	if err != nil {
		return err
	}
	inv.Options.Once, inv.text.All = true, true
	inv.Do, err = a.statusFunc(ctx, f.targets, args, inv.runner.Members)
	if err != nil {
		return err
	}
	return a.execute(ctx, inv)
}

// statusFunc returns a function that reads the named objects once, or the whole namespace if none is named.
func (a *app) statusFunc(ctx context.Context, f targetFlags, args []string, members []fleet.Member) (rollout.MemberFunc, error) {
	if f.release.isSet() {
		return f.releaseFunc(args, release.Look)
	}
	if !f.empty(args) || f.match {
		targets, err := a.targets(ctx, f, args, members)
		return targets.memberFunc(wait.Look), err
	}
	return func(ctx context.Context, m fleet.Member, opts wait.Options) (wait.Report, error) {
		namespace, selector, err := f.scope(m.Namespace)
		if err != nil {
			return wait.Report{}, err
		}
		return wait.Overview(ctx, m.Config, namespace, selector, opts)
	}, nil
}

// statusLocal runs upyet status --local.
func (a *app) statusLocal(ctx context.Context, f statusFlags, args []string) error {
	files := f.targets.fileFlags
	switch {
	case len(args) > 0 || f.targets.selector != "" || f.targets.allNamespaces || files.input.Kustomize != "":
		return errors.New("--local judges every object in -f DUMP, and takes no TYPE, -l, -A or -k; leave objects out with --skip")
	case f.fleet.isSet() || f.fleet.flags.Changed("at-least"):
		return errors.New("--local asks no cluster, so it takes no --contexts, --workspaces or --at-least")
	case f.targets.match || f.targets.release.isSet():
		return errors.New("--local asks no cluster, so it has no live object to --match, and no --release")
	case f.verdicts.probe.enabled:
		return errors.New("--local sends no request, so it cannot --probe")
	case !files.isSet():
		return errors.New("--local needs -f DUMP, such as the output of kubectl get -o yaml")
	}
	opts, err := a.waitOptions(ctx, f.verdicts, files)
	if err != nil {
		return err
	}
	files.input.Saved = true
	dump, err := a.loadManifests(ctx, files, "")
	if err != nil {
		return err
	}
	objects := make([]*unstructured.Unstructured, len(dump))
	for i, obj := range dump {
		objects[i] = obj.Unstructured
	}
	a.printReport(wait.Saved(objects, opts), invocation{output: f.verdicts.output, text: printer.Text{Done: opts.Done, Strict: opts.Strict, NoLogs: true, All: true}})
	return nil
}
