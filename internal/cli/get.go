package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/phrase"
	"github.com/upyet/upyet/wait"
)

type getFlags struct {
	fleet         fleetFlags
	selector      string
	allNamespaces bool
	watch         bool
	timeout       time.Duration
	output        format
}

func (a *app) getCommand() *cobra.Command {
	var f getFlags
	cmd := &cobra.Command{
		Use:   "get TYPE[/NAME]",
		Short: "List names and metadata across clusters, whatever versions they serve",
		Example: `  upyet get certificates -A --contexts 'prod-*'
  upyet get deploy,sts -l app=shop --contexts eu,us -o json
  upyet get httproutes -A --contexts '*' --watch`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.get(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	f.fleet.bindAtLeast(flags)
	flags.Lookup("at-least").Usage = "Exit 0 if `N|P%` of the clusters answer (default all)"
	flags.StringVarP(&f.selector, "selector", "l", "", "Label selector")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Look in all namespaces")
	flags.BoolVarP(&f.watch, "watch", "w", false, "Go on, and print each change")
	flags.DurationVar(&f.timeout, "timeout", defaultTimeout, "The most that a cluster may take; with --watch, when to end, which by default is never")
	f.output.bind(flags, jsonlFormat)
	return cmd
}

func (f getFlags) query(args []string) (q fleet.Query, err error) {
	if len(args) != 1 {
		return q, errors.New("name one TYPE, TYPE/NAME or TYPE,TYPE, as in upyet get deploy")
	}
	if f.timeout < 0 {
		return q, errors.New("--timeout cannot be negative")
	}
	for word := range strings.SplitSeq(args[0], ",") {
		p, err := wait.ParsePattern(word)
		if err != nil {
			return q, err
		}
		if p.Name != "" && word != args[0] {
			return q, fmt.Errorf("%s names one object, so it cannot go with other types", word)
		}
		q.Types, q.Name = append(q.Types, p.Type), p.Name
	}
	q.OwnNamespace = !f.allNamespaces
	q.Selector, err = labels.Parse(f.selector)
	if err != nil {
		return q, fmt.Errorf("-l: %w", err)
	}
	return q, nil
}

func (a *app) get(ctx context.Context, f getFlags, args []string) error {
	q, err := f.query(args)
	if err != nil {
		return err
	}
	runner, err := a.newRunner(ctx, f.fleet)
	if err != nil {
		return err
	}
	members := withDefaultName(runner.Members)
	stopDuplicateCheck := a.checkDuplicates(ctx, members)
	defer stopDuplicateCheck()
	table := &printer.Objects{Out: a.Out, Namespaces: f.allNamespaces || commonNamespace(members) == "", Kinds: len(q.Types) > 1}
	if f.watch {
		return a.watch(ctx, f, runner, q, table)
	}

	opts := fleet.Options{Partial: true, Timeout: f.timeout}
	if runner.Needed() < len(members) {
		opts.Enough = runner.Needed()
	}
	listing, err := fleet.List(ctx, members, q, opts)
	stopDuplicateCheck()
	if err != nil {
		return err
	}
	switch f.output {
	case jsonFormat:
		err = printer.JSON(a.Out, metadataList(listing.Objects))
	case jsonlFormat:
		for i := 0; i < len(listing.Objects) && err == nil; i++ {
			err = printer.JSONLine(a.Out, listing.Objects[i].PartialObjectMetadata)
		}
	default:
		events := make([]fleet.Event, len(listing.Objects))
		for i, obj := range listing.Objects {
			events[i].Object = obj
			table.Kinds = table.Kinds || obj.GroupKind != listing.Objects[0].GroupKind
		}
		err = table.Write(events, time.Now())
	}
	a.logMemberStatuses(listing.Members)
	code := exitCodeForGet(ctx, runner, listing.Members)
	unreachable := slices.ContainsFunc(listing.Members, func(s fleet.Status) bool { return s.State == apis.Unknown })
	switch {
	case len(listing.Objects) > 0:
	case unreachable && code == wait.ExitOK && q.Name != "":
		code = wait.ExitUnknown // The object may be on the unreachable member.
	case !unreachable:
		a.log("nothing found")
		if code == wait.ExitOK && q.Name != "" {
			code = wait.ExitNotYet
		}
	}
	a.setExitCode(code, err)
	return nil
}

func metadataList(objects []fleet.Object) metav1.PartialObjectMetadataList {
	list := metav1.PartialObjectMetadataList{Items: make([]metav1.PartialObjectMetadata, len(objects))}
	list.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadataList"))
	for i, obj := range objects {
		list.Items[i] = *obj.PartialObjectMetadata
	}
	return list
}

// logMemberStatuses warns about every unreachable member, and names some that do not serve the type.
func (a *app) logMemberStatuses(statuses []fleet.Status) {
	var absent []string
	var message string
	for _, s := range statuses {
		switch s.State {
		case apis.Unknown:
			a.log(fmt.Sprintf("warning: could not ask %s, so its objects are left out: %s", s.Cluster, s.Message))
		case apis.Absent:
			absent, message = append(absent, s.Cluster), s.Message
		case apis.Present:
		}
	}
	if len(absent) > 0 {
		a.log(fmt.Sprintf("note: %s: %s", phrase.List(absent), message))
	}
}

// exitCodeForGet returns ExitOK if enough members answered.
func exitCodeForGet(ctx context.Context, runner rollout.Runner, statuses []fleet.Status) wait.ExitCode {
	statuses = slices.DeleteFunc(slices.Clone(statuses), func(s fleet.Status) bool { return s.State == apis.Unknown })
	switch {
	case ctx.Err() != nil:
		return wait.ExitInterrupted
	case len(statuses) < runner.Needed():
		return wait.ExitUnknown
	}
	return wait.ExitOK
}
