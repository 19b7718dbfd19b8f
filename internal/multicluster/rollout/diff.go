package rollout

import (
	"context"
	"slices"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// FleetDiff holds the changes of all members, in member order.
type FleetDiff struct {
	apply.DiffReport
	Clusters []MemberResult `json:"clusters"`
}

// Diff compares the objects with every member, whatever the others return. An error means that the arguments are invalid.
func (r Runner) Diff(ctx context.Context, objects []manifest.Object, compare func(context.Context, fleet.Member) (apply.DiffReport, error)) (FleetDiff, error) {
	diffs, errs := make([]apply.DiffReport, len(r.Members)), make([]error, len(r.Members))
	fleet.Each(ctx, r.Members, 0, func(i int, m fleet.Member) {
		errs[i] = withConnection(m, func(m fleet.Member) (err error) {
			diffs[i], err = compare(ctx, m)
			if diffs[i].ExitCode == wait.ExitInterrupted {
				return nil
			}
			return err
		})
	})
	merged := FleetDiff{Clusters: make([]MemberResult, len(r.Members))}
	if err := usageError(merged.Clusters, errs); err != nil {
		return FleetDiff{}, err
	}
	warnings := make([]wait.Report, len(r.Members))
	for i, m := range r.Members {
		result := MemberResult{Name: m.Name, Namespace: m.Namespace, ExitCode: diffs[i].ExitCode, Release: diffs[i].Release}
		if errs[i] != nil {
			result.ExitCode = wait.ExitUnknown
			for _, item := range (Operation{Objects: objects}).failedReport(result, nil, errs[i]).Items {
				diffs[i].Items = append(diffs[i].Items, apply.Change{Item: item})
			}
		}
		merged.ExitCode = worse(merged.ExitCode, result.ExitCode)
		merged.Clusters[i], merged.Items, warnings[i].Warnings = result, append(merged.Items, diffs[i].Items...), diffs[i].Warnings
	}
	merged.Warnings = mergeWarnings(merged.Clusters, warnings)
	return merged, nil
}

// worse returns the exit code that takes precedence.
func worse(a, b wait.ExitCode) wait.ExitCode {
	severity := []wait.ExitCode{wait.ExitOK, wait.ExitNotYet, wait.ExitUnknown, wait.ExitFailed, wait.ExitInterrupted}
	return severity[max(slices.Index(severity, a), slices.Index(severity, b))]
}
