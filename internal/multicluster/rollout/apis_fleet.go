package rollout

import (
	"context"
	"sync"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/wait"
)

// FleetAPIReport holds the API items of all members, in member order.
type FleetAPIReport struct {
	APIReport
	Clusters []Cluster[apis.State] `json:"clusters"`
}

// APIExitCode returns the exit code for an API report in the given state.
func APIExitCode(state apis.State) wait.ExitCode {
	return map[apis.State]wait.ExitCode{apis.Present: wait.ExitOK, apis.Absent: wait.ExitNotYet, apis.Unknown: wait.ExitUnknown}[state]
}

// CheckAPIs runs the function CheckAPIs on every member, and merges the reports. Calls of OnChange do not overlap.
func (r Runner) CheckAPIs(ctx context.Context, kinds []apis.Kind, opts APIOptions) (FleetAPIReport, error) {
	reports, errs := make([]APIReport, len(r.Members)), make([]error, len(r.Members))
	var onChangeMu sync.Mutex
	types, stopResolver := newTypeResolver(ctx, r.Members)
	defer stopResolver()
	opts.Elsewhere = types.find
	do := func(ctx context.Context, i int, _ *canceler) wait.ExitCode {
		memberOpts := opts
		memberOpts.Cluster, memberOpts.Namespace = r.Members[i].Name, r.Members[i].Namespace
		memberOpts.OnChange = func(item APIItem) {
			onChangeMu.Lock()
			defer onChangeMu.Unlock()
			opts.OnChange(item)
		}
		errs[i] = withConnection(r.Members[i], func(m fleet.Member) (err error) {
			reports[i], err = CheckAPIs(ctx, m.Config, kinds, memberOpts)
			return err
		})
		if discovery.IsUnusable(errs[i]) {
			for _, item := range failedAPIReport(memberOpts.Cluster, kinds, errs[i]).Items {
				memberOpts.OnChange(item)
			}
		}
		switch {
		case errs[i] != nil:
			return wait.ExitUsage
		case ctx.Err() != nil:
			return wait.ExitInterrupted
		}
		return APIExitCode(reports[i].State)
	}
	results, enough := r.runWaves(ctx, job{do: do, timeout: opts.Timeout, once: !opts.Wait || opts.Timeout == 0})
	if err := usageError(results, errs); err != nil {
		return FleetAPIReport{}, err
	}

	var all FleetAPIReport
	var items []APIItem
	for i, result := range results {
		report := reports[i]
		if errs[i] != nil {
			report = failedAPIReport(result.Name, kinds, errs[i])
		}
		result.ExitCode = APIExitCode(report.State)
		if result.Unfinished {
			result.ExitCode = max(result.ExitCode, wait.ExitNotYet)
		}
		items = append(items, report.Items...)
		all.Clusters = append(all.Clusters, Cluster[apis.State]{result, report.State})
	}
	all.APIReport = summarizeAPIs(items)
	all.ExitCode = int(exitCode(ctx, all.Clusters, enough))
	return all, nil
}

// failedAPIReport returns the report of a member that could not be checked at all.
func failedAPIReport(cluster string, kinds []apis.Kind, err error) APIReport {
	if len(kinds) == 0 {
		kinds = []apis.Kind{{}}
	}
	items := make([]APIItem, len(kinds))
	for i, kind := range kinds {
		items[i] = newAPIItem(cluster, kind, resultForError(err))
	}
	return summarizeAPIs(items)
}
