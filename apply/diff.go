package apply

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/manifest"
)

// DiffReport is what a Run would do. Its Items are the Changes, in input order.
//
// Its ExitCode is ExitOK if the Run would change nothing, and ExitNotYet if it would change
// something. It is ExitFailed if it would be refused, and ExitUnknown if the server could not be asked.
type DiffReport = applier.DiffReport

// Change is what a Run would do to one object. It never has a Secret's values.
//
// It embeds a wait.Item, whose Verdict is that of a dry run. Recreated and RestartsPods say what the
// write would entail, Fields has a FieldChange for each field of an existing object, and Diff has the hunks of a unified diff.
type Change = applier.Change

// FieldChange has a field's Path, as a JSON pointer, and its values Before and After.
type FieldChange = applier.FieldChange

// Diff returns what Run would create and change with these options, as the server would store it. It
// sends only reads and dry runs, which need the same rights as a Run. Its errors are those of Run.
func Diff(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (DiffReport, error) {
	result, err := applier.Diff(ctx, cfg, objects, applier.Options(opts), nil)
	return applier.NewDiffReport(result.Report, result.Changes), err
}
