package rollout

import (
	"context"
	"sync"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/wait"
)

// APIs has the items of all members, in their order.
type APIs struct {
	APIReport
	Clusters []Cluster[apis.State] `json:"clusters"`
}

// APIExitCode is the exit code of a report on APIs that is in this state.
func APIExitCode(state apis.State) wait.ExitCode {
	return map[apis.State]wait.ExitCode{apis.Present: wait.ExitOK, apis.Absent: wait.ExitNotYet, apis.Unknown: wait.ExitUnknown}[state]
}

// AskAPIs is AskAPIs for the members. Calls of OnChange do not overlap.
func (p Plan) AskAPIs(ctx context.Context, kinds []apis.Kind, opts APIOptions) (APIs, error) {
	reports, errs := make([]APIReport, len(p.Members)), make([]error, len(p.Members))
	var telling sync.Mutex
	types, end := newGlossary(ctx, p.Members)
	defer end()
	opts.Elsewhere = types.find
	runs, enough := p.run(ctx, job{timeout: opts.Timeout, looks: !opts.Wait || opts.Timeout == 0, do: func(ctx context.Context, i int, _ *turn) wait.ExitCode {
		own := opts
		own.Cluster, own.Namespace = p.Members[i].Name, p.Members[i].Namespace
		own.OnChange = func(item APIItem) {
			telling.Lock()
			defer telling.Unlock()
			opts.OnChange(item)
		}
		errs[i] = ask(p.Members[i], func(m fleet.Member) (err error) {
			reports[i], err = AskAPIs(ctx, m.Config, kinds, own)
			return err
		})
		if discovery.IsUnusable(errs[i]) {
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
	var items []APIItem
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
	all.APIReport = summarizeAPIs(items)
	all.ExitCode = int(exitCode(ctx, all.Clusters, enough))
	return all, nil
}

func apiStandIn(cluster string, kinds []apis.Kind, err error) APIReport {
	if len(kinds) == 0 {
		kinds = []apis.Kind{{}}
	}
	items := make([]APIItem, len(kinds))
	for i, kind := range kinds {
		items[i] = newAPIItem(cluster, kind, finding(err))
	}
	return summarizeAPIs(items)
}
