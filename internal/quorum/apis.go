package quorum

import (
	"context"
	"sync"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/served"
	"github.com/upyet/upyet/wait"
)

// APIs has the items of all members, in their order.
type APIs struct {
	served.Report
	Clusters []Cluster[apis.State] `json:"clusters"`
}

// APIExitCode is the exit code of a report on APIs that is in this state.
func APIExitCode(state apis.State) wait.ExitCode {
	return map[apis.State]wait.ExitCode{apis.Present: wait.ExitOK, apis.Absent: wait.ExitNotYet, apis.Unknown: wait.ExitUnknown}[state]
}

// AskAPIs is served.Ask for the members. Calls of OnChange do not overlap.
func (p Plan) AskAPIs(ctx context.Context, kinds []apis.Kind, opts served.Options) (APIs, error) {
	reports, errs := make([]served.Report, len(p.Members)), make([]error, len(p.Members))
	var telling sync.Mutex
	types, end := newGlossary(ctx, p.Members)
	defer end()
	opts.Elsewhere = types.find
	runs, enough := p.run(ctx, job{timeout: opts.Timeout, looks: !opts.Wait || opts.Timeout == 0, do: func(ctx context.Context, i int, _ *turn) wait.ExitCode {
		own := opts
		own.Cluster, own.Namespace = p.Members[i].Name, p.Members[i].Namespace
		own.OnChange = func(item served.Item) {
			telling.Lock()
			defer telling.Unlock()
			opts.OnChange(item)
		}
		errs[i] = ask(p.Members[i], func(m fleet.Member) (err error) {
			reports[i], err = served.Ask(ctx, m.Config, kinds, own)
			return err
		})
		if served.IsUnusable(errs[i]) {
			for _, item := range apiStandIn(own.Cluster, kinds, errs[i]).Items {
				own.OnChange(item)
			}
		}
		switch {
		case errs[i] != nil:
			return wait.ExitUsage
		case ctx.Err() != nil:
			return wait.ExitInterrupted
		}
		return APIExitCode(reports[i].State)
	}})
	if err := usage(runs, errs); err != nil {
		return APIs{}, err
	}

	var all APIs
	var items []served.Item
	for i, run := range runs {
		r := reports[i]
		if errs[i] != nil {
			r = apiStandIn(run.Name, kinds, errs[i])
		}
		if run.ExitCode = APIExitCode(r.State); run.Unfinished {
			run.ExitCode = max(run.ExitCode, wait.ExitNotYet)
		}
		items, all.Clusters = append(items, r.Items...), append(all.Clusters, Cluster[apis.State]{run, r.State})
	}
	all.Report = served.Summarize(items)
	all.ExitCode = int(exitCode(ctx, all.Clusters, enough))
	return all, nil
}

func apiStandIn(cluster string, kinds []apis.Kind, err error) served.Report {
	if len(kinds) == 0 {
		kinds = []apis.Kind{{}}
	}
	items := make([]served.Item, len(kinds))
	for i, kind := range kinds {
		items[i] = served.NewItem(cluster, kind, finding(err))
	}
	return served.Summarize(items)
}
