package cli

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
)

// watch runs upyet get --watch.
func (a *app) watch(ctx context.Context, f getFlags, runner rollout.Runner, q fleet.Query, table *printer.Objects) error {
	watchCtx, stop := context.WithCancel(ctx)
	defer stop()
	if f.fleet.flags.Changed("timeout") && f.timeout > 0 {
		defer time.AfterFunc(f.timeout, stop).Stop()
	}
	// Whether a type is a category is not known until its objects arrive, so the kind is always shown.
	table.Events, table.Kinds = true, true
	for _, m := range runner.Members {
		table.Clusters = append(table.Clusters, m.Name)
	}

	var writeErr error
	// A member's initial objects are printed together, so that their columns line up.
	initial := map[string][]fleet.Event{}
	lastStatus := map[string]fleet.Status{}
	write := func(events ...fleet.Event) {
		if writeErr != nil {
			return
		}
		writeErr = a.writeEvents(f.output, table, events)
		if writeErr != nil {
			stop()
		}
	}
	statuses, err := fleet.Watch(watchCtx, runner.Members, q, fleet.Options{}, fleet.Handler{
		OnChange: func(e fleet.Event) {
			if _, synced := lastStatus[e.Cluster()]; synced {
				write(e)
			} else {
				initial[e.Cluster()] = append(initial[e.Cluster()], e)
			}
		},
		OnStatus: func(s fleet.Status) {
			write(initial[s.Cluster]...)
			delete(initial, s.Cluster)
			previous, synced := lastStatus[s.Cluster]
			lastStatus[s.Cluster] = s
			if s.State == apis.Unknown && (!synced || previous.State != apis.Unknown) {
				a.log(fmt.Sprintf("warning: cannot ask %s, so its changes are held up: %s", s.Cluster, s.Message))
			} else if s.State == apis.Absent || s.State == apis.Present && synced {
				a.log(fmt.Sprintf("note: %s: %s", s.Cluster, s.Message))
			}
		},
	})
	if err != nil {
		return err
	}
	for _, s := range statuses {
		if _, synced := lastStatus[s.Cluster]; !synced && s.State == apis.Unknown {
			write(initial[s.Cluster]...)
			a.log(fmt.Sprintf("warning: could not ask %s: %s", s.Cluster, s.Message))
		}
	}
	a.setExitCode(exitCodeForGet(ctx, runner, statuses), writeErr)
	return nil
}

func (a *app) writeEvents(output format, table *printer.Objects, events []fleet.Event) error {
	if output == textFormat {
		return table.Write(events, time.Now())
	}
	for _, e := range events {
		if err := printer.JSONLine(a.Out, metav1.WatchEvent{Type: string(e.Type), Object: runtime.RawExtension{Object: e.PartialObjectMetadata}}); err != nil {
			return err
		}
	}
	return nil
}
