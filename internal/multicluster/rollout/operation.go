package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/phrase"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// MemberFunc runs an operation on one member. It has the same contract as wait.Until.
type MemberFunc func(context.Context, fleet.Member, wait.Options) (wait.Report, error)

// Operation is an apply, a wait or a single read of status.
type Operation struct {
	Do MemberFunc
	// Options are passed to Do, with Cluster set to the member's name. Calls of OnChange do not overlap.
	Options wait.Options
	// Objects are the objects that Do applies, if any.
	Objects []manifest.Object
	// Undo, if set, means that Do rolls back by itself when it fails, so no member is canceled early. It is
	// called for each member that has changed its release in a wave that has failed, and returns the member's new report.
	Undo func(context.Context, fleet.Member, wait.Options, wait.Report) wait.Report
}

// FleetReport holds the items of all members, in member order.
type FleetReport struct {
	wait.Report
	Clusters []Cluster[health.State] `json:"clusters"`
}

// Run runs the operation on the members. An error means that the arguments are invalid, and nothing was sent.
func (r Runner) Run(ctx context.Context, op Operation) (FleetReport, error) {
	reports, errs := make([]wait.Report, len(r.Members)), make([]error, len(r.Members))
	var onChangeMu sync.Mutex
	types, stopResolver := newTypeResolver(ctx, r.Members)
	defer stopResolver()
	op.Options.Elsewhere = types.find
	do := func(ctx context.Context, i int, c *canceler) wait.ExitCode {
		opts, pending := op.Options, pendingWrites{}
		opts.Cluster = r.Members[i].Name
		opts.OnChange = func(e wait.Event) {
			if len(op.Objects) > 0 {
				c.setWriting(pending.update(e.Item))
			}
			if op.Options.OnChange != nil {
				onChangeMu.Lock()
				defer onChangeMu.Unlock()
				op.Options.OnChange(e)
			}
		}
		errs[i] = withConnection(r.Members[i], func(m fleet.Member) (err error) {
			reports[i], err = op.Do(ctx, m, opts)
			if reports[i].ExitCode == wait.ExitInterrupted {
				return nil
			}
			return err
		})
		if discovery.IsUnusable(errs[i]) {
			for _, item := range op.failedReport(MemberResult{Name: opts.Cluster, Namespace: r.Members[i].Namespace}, nil, errs[i]).Items {
				opts.OnChange(wait.Event{Time: time.Now(), Item: item})
			}
		}
		if errs[i] != nil {
			return wait.ExitUsage
		}
		if i < r.beforeLastWave() {
			reports[i] = requireSettled(reports[i], opts)
		}
		return reports[i].ExitCode
	}
	results, enough := r.runWaves(ctx, job{do: do, timeout: op.Options.Timeout, once: op.Options.Once, patient: op.Undo != nil})
	if err := usageError(results, errs); err != nil {
		return FleetReport{}, err
	}

	if op.Undo != nil && len(r.Waves) > 0 && !enough && ctx.Err() == nil {
		fleet.Each(ctx, r.Members, 0, func(i int, m fleet.Member) {
			if mustUndo(results, i, reports[i].Release) {
				opts := op.Options
				opts.Cluster, opts.OnChange, opts.OnDrop = m.Name, nil, nil
				reports[i] = op.Undo(ctx, m, opts, reports[i])
			}
		})
	}
	merged := op.merge(results, reports, errs)
	merged.ExitCode = exitCode(ctx, merged.Clusters, enough)
	return merged, nil
}

// mustUndo reports whether member i has deployed other manifests than it had, in a wave in which another is known to have failed.
func mustUndo(results []MemberResult, i int, deployed *wait.Release) bool {
	wave := lastWave(results)
	if results[i].Wave != wave || deployed == nil || deployed.Outcome != wait.OutcomeAvailable || deployed.Previous == 0 {
		return false
	}
	return slices.ContainsFunc(results, func(other MemberResult) bool {
		return other.Wave == wave && (other.ExitCode == wait.ExitFailed || other.ExitCode == wait.ExitNotYet)
	})
}

// merge combines the members' reports, and makes one for each member that has none.
func (op Operation) merge(results []MemberResult, reports []wait.Report, errs []error) FleetReport {
	var merged FleetReport
	items, clusterScoped, reached := []wait.Item{}, clusterScopedKinds(reports), lastWave(results)
	for i, result := range results {
		report := reports[i]
		switch {
		case result.Untouched:
			report = op.placeholderReport(result, clusterScoped, health.Verdict{State: health.NotYet, Reason: apply.NotApplied, Message: "not applied: the run stopped before this cluster's turn"})
		case errs[i] != nil:
			report = op.failedReport(result, clusterScoped, errs[i])
		case result.Unfinished && len(report.Items) == 0:
			report = op.placeholderReport(result, clusterScoped, health.Verdict{Reason: wait.NotAsked, Message: "the API server has not answered yet"})
		case result.Unfinished:
			// Items that appear done were not confirmed, so the member has not succeeded.
			report.ExitCode = max(op.Options.Summarize(report.Items).ExitCode, wait.ExitNotYet)
		}
		result.ExitCode, result.Release = report.ExitCode, report.Release
		items = append(items, report.Items...)
		merged.Clusters = append(merged.Clusters, Cluster[health.State]{result, report.State})
		if n := countNotApplied(report.Items); result.Unfinished && n > 0 {
			report.Warnings = append(report.Warnings, fmt.Sprintf("stopped with %d of %d objects not applied; apply again to finish", n, len(report.Items)))
		}
		if result.Wave < reached && slices.ContainsFunc(report.Items, isUntracked) {
			report.Warnings = append(report.Warnings, "the next wave began though some objects cannot be tracked; --strict stops there")
		}
		reports[i] = report
	}
	merged.Report = op.Options.Summarize(items)
	merged.Warnings = mergeWarnings(results, reports)
	return merged
}

// requireSettled turns an item back to NotYet if it is Available only because the timeout cut its
// settle time short. Such an item must not start the next wave.
func requireSettled(report wait.Report, opts wait.Options) wait.Report {
	if report.ExitCode != wait.ExitOK {
		return report
	}
	for i, item := range report.Items {
		if item.State == health.Available && item.Reason == health.Settling && !item.Skipped {
			report.Items[i].State, report.Items[i].Message = health.NotYet, item.Message+", but the next wave needs pods that have settled; raise --timeout"
			report.State, report.ExitCode = health.NotYet, wait.ExitNotYet
			opts.OnChange(wait.Event{Time: time.Now(), Item: report.Items[i]})
		}
	}
	return report
}

// lastWave returns the number of the last wave that started.
func lastWave(results []MemberResult) (wave int) {
	for _, result := range results {
		if !result.Untouched {
			wave = result.Wave
		}
	}
	return wave
}

// isUntracked reports whether the item is Untrackable although the user wanted to wait for it.
func isUntracked(item wait.Item) bool {
	return item.State == health.Untrackable && !item.Skipped && item.Action != wait.Kept && item.Reason != apply.DryRun && item.Reason != apply.NotValidated
}

// withConnection connects to the member and calls do. Connecting first keeps an unusable member
// from being mistaken for invalid arguments.
func withConnection(m fleet.Member, do func(fleet.Member) error) error {
	conn, err := discovery.Connect(m.Config, m.Err)
	if err != nil {
		return err
	}
	defer conn.Close()
	m.Config = conn.Config()
	return do(m)
}

func (op Operation) failedReport(result MemberResult, clusterScoped map[schema.GroupKind]bool, err error) wait.Report {
	return op.placeholderReport(result, clusterScoped, discovery.Answer{Result: resultForError(err)}.Verdict())
}

// placeholderReport returns a report with the given verdict, for a member that produced none.
func (op Operation) placeholderReport(result MemberResult, clusterScoped map[schema.GroupKind]bool, verdict health.Verdict) wait.Report {
	items := []wait.Item{{Cluster: result.Name, Verdict: verdict}}
	if len(op.Objects) > 0 {
		items = make([]wait.Item, len(op.Objects))
	}
	for i, obj := range op.Objects {
		items[i] = wait.Item{
			Cluster: result.Name, APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind(), Name: cmp.Or(obj.GetName(), obj.GetGenerateName()),
			Verdict: verdict, Action: wait.NotApplied,
		}
		if !clusterScoped[items[i].GroupKind()] {
			items[i].Namespace = cmp.Or(obj.GetNamespace(), result.Namespace)
		}
	}
	return op.Options.Summarize(items)
}

// clusterScopedKinds returns the kinds that some member has reported without a namespace.
func clusterScopedKinds(reports []wait.Report) map[schema.GroupKind]bool {
	kinds := map[schema.GroupKind]bool{}
	for _, report := range reports {
		for _, item := range report.Items {
			if item.Namespace == "" {
				kinds[item.GroupKind()] = true
			}
		}
	}
	return kinds
}

// mergeWarnings returns each distinct warning once, prefixed with the members that reported it.
func mergeWarnings(results []MemberResult, reports []wait.Report) []string {
	var texts []string
	names := map[string][]string{}
	for i, report := range reports {
		for _, text := range report.Warnings {
			if names[text] == nil {
				texts = append(texts, text)
			}
			names[text] = append(names[text], results[i].Name)
		}
	}
	for i, text := range texts {
		texts[i] = phrase.List(slices.Compact(names[text])) + ": " + text
	}
	return texts
}
