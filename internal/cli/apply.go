package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/report"
)

type applyFlags struct {
	files    fileFlags
	verdicts verdictFlags
	opts     apply.Options
	dryRun   string
}

func (a *app) applyCommand() *cobra.Command {
	var f applyFlags
	cmd := &cobra.Command{
		Use:   "apply (-f PATH | -k DIR)",
		Short: "Apply manifests in dependency order, then wait until they are up",
		Example: `  upyet apply -f deploy/ -R
  helm template shop ./chart | upyet apply -f - -n shop
  upyet apply -k overlays/prod --dry-run=server`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.apply(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	f.files.bind(flags)
	f.verdicts.bind(flags, "How long applying and waiting may take; with 0, everything is sent and looked at once")
	flags.StringVar(&f.dryRun, "dry-run", "none", "With server, validate every object and store none")
	flags.Lookup("dry-run").NoOptDefVal = "server"
	flags.BoolVar(&f.opts.ForceConflicts, "force-conflicts", false, "Take fields over from other managers")
	flags.Var((*patterns)(&f.opts.Recreate), "recreate", "Objects to delete and create again if an immutable field has changed; repeats")
	return cmd
}

func (a *app) apply(ctx context.Context, f applyFlags, args []string) error {
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; each file needs its own -f", args[0])
	case !f.files.given():
		return errors.New("name the manifests with -f PATH or -k DIR")
	case f.dryRun != "none" && f.dryRun != "server":
		return fmt.Errorf("--dry-run=%s is not supported; use server or none", f.dryRun)
	}
	c, err := a.cluster.load()
	if err != nil {
		return err
	}
	opts := f.opts
	opts.Namespace, opts.DryRun = c.namespace, f.dryRun == "server"
	if opts.Wait, err = a.options(ctx, f.verdicts, f.files, c.name); err != nil {
		return err
	}
	objects, err := a.read(ctx, f.files, c.namespace)
	if err != nil {
		return err
	}

	began := time.Now()
	text := report.Text{Done: opts.Wait.Done, DryRun: opts.DryRun}
	if !opts.DryRun {
		opts.Wait.OnChange = text.Progress(a.Err, began)
	}
	result, err := apply.Run(ctx, c.config, objects, opts)
	text.Elapsed = time.Since(began)
	return a.conclude(result, err, f.verdicts.output, text)
}
