package rollout

import (
	"context"
	"errors"
	"time"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

// RevisionItem is a row of a release's history.
type RevisionItem struct {
	Cluster   string `json:"cluster"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	release.Revision
}

// ReleaseItem is one release.
type ReleaseItem struct {
	Cluster string `json:"cluster"`
	release.Summary
}

// ListReport holds the rows of all members, in member order.
type ListReport[T any] struct {
	ExitCode wait.ExitCode `json:"exitCode"`
	Items    []T           `json:"items"`
	Clusters []ListResult  `json:"clusters"`
}

// ListResult says whether a member's rows are complete.
type ListResult struct {
	Name     string        `json:"name"`
	ExitCode wait.ExitCode `json:"exitCode"`
	Message  string        `json:"message,omitempty"`
}

// List reads release records on every member, for at most the timeout if that is positive. An error means that the arguments are invalid, or that ctx has ended.
func List[T any](ctx context.Context, members []fleet.Member, timeout time.Duration, read func(context.Context, fleet.Member) ([]T, error)) (ListReport[T], error) {
	rows, errs := make([][]T, len(members)), make([]error, len(members))
	fleet.Each(ctx, members, 0, func(i int, m fleet.Member) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if timeout > 0 {
			defer time.AfterFunc(timeout, cancel).Stop()
		}
		errs[i] = withConnection(m, func(m fleet.Member) (err error) {
			rows[i], err = read(ctx, m)
			return err
		})
	})
	report := ListReport[T]{Items: []T{}}
	for i, err := range errs {
		result := ListResult{Name: members[i].Name}
		switch {
		case err == nil:
		case errors.Is(err, release.ErrInvalidName):
			return report, err
		case errors.Is(err, release.ErrNotFound):
			result.ExitCode = wait.ExitNotYet
		case errors.Is(err, release.ErrDamaged), errors.Is(err, release.ErrNewer):
			result.ExitCode = wait.ExitFailed
		default:
			result.ExitCode = wait.ExitUnknown
		}
		if err != nil {
			result.Message = err.Error()
		}
		report.Items, report.Clusters = append(report.Items, rows[i]...), append(report.Clusters, result)
		report.ExitCode = worse(report.ExitCode, result.ExitCode)
	}
	return report, ctx.Err()
}
