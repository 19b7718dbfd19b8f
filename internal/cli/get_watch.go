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

// watch is upyet get --watch.
func (a *app) watch(ctx context.Context, f getFlags, plan rollout.Plan, q fleet.Query, table *printer.Objects) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	if f.fleet.flags.Changed("timeout") && f.timeout > 0 {
		defer time.AfterFunc(f.timeout, stop).Stop()
	}
	// Whether a type is a category is only known once its objects come.
	table.Events, table.Kinds = true, true
	for _, m := range plan.Members {
		table.Clusters = append(table.Clusters, m.Name)
	}

	var failed error
	// A member's first objects are printed together, so that their columns line up.
	first := map[string][]fleet.Event{}
	last := map[string]fleet.Status{}
	write := func(events ...fleet.Event) {
		if failed == nil {
			if failed = a.writeEvents(f.output, table, events); failed != nil {
				stop()
			}
		}
	}
	statuses, err := fleet.Watch(watching, plan.Members, q, fleet.Options{}, fleet.Handler{
		OnChange: func(e fleet.Event) {
			if _, heard := last[e.Cluster()]; heard {
				write(e)
			} else {
				first[e.Cluster()] = append(first[e.Cluster()], e)
			}
		},
		OnStatus: func(s fleet.Status) {
			write(first[s.Cluster]...)
			delete(first, s.Cluster)
			was, heard := last[s.Cluster]
			if last[s.Cluster] = s; s.State == apis.Unknown && (!heard || was.State != apis.Unknown) {
				a.say(fmt.Sprintf("warning: cannot ask %s, so its changes are held up: %s", s.Cluster, s.Message))
			} else if s.State == apis.Absent || s.State == apis.Present && heard {
				a.say(fmt.Sprintf("note: %s: %s", s.Cluster, s.Message))
			}
		},
	})
	if err != nil {
		return err
	}
	for _, s := range statuses {
		if _, heard := last[s.Cluster]; !heard && s.State == apis.Unknown {
			write(first[s.Cluster]...)
			a.say(fmt.Sprintf("warning: could not ask %s: %s", s.Cluster, s.Message))
		}
	}
	a.exit(answered(ctx, plan, statuses), failed)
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
