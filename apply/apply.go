// Package apply sends objects to a cluster in dependency order, with
// server-side apply, and then waits for them.
//
// It sends nothing unless all of the input is usable, and changes no existing
// object until the server has validated the rest. It never deletes an object,
// except one that Options.Recreate names. [Diff] shows the change beforehand.
//
// Pass the objects from [manifest.Load] to [Run]:
//
//	set, err := manifest.Load(ctx, manifest.Input{Paths: []string{"deploy"}})
//	if err != nil {
//		return err
//	}
//	report, err := apply.Run(ctx, restConfig, set.Objects, apply.Options{
//		Wait: wait.Options{Timeout: 5 * time.Minute, Settle: health.Settle{Duration: health.DefaultSettle}},
//	})
//
// As in package [wait], a failed rollout or a timeout is in the report, and is
// not an error.
package apply

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Options configure a run.
type Options struct {
	// Wait configures the wait that follows. Its Timeout and Concurrency also cover applying.
	// With Once, writes wait for nothing but a kind that the input defines.
	Wait wait.Options
	// Namespace is for objects that name none. If it is empty, that is "default".
	Namespace string
	// DryRun has the server validate every object and store none. It never waits.
	DryRun bool
	// NoPreflight writes each object without having the server validate the others first.
	NoPreflight bool
	// NoWait returns once the server has accepted the writes. They still wait for their dependencies.
	NoWait bool
	// CreateNamespace creates each namespace that an object goes to, if neither the input nor the cluster has it.
	CreateNamespace bool
	// FieldManager owns the fields that are written. If it is empty, that is "upyet".
	FieldManager string
	// ForceConflicts takes fields over from other managers, except an autoscaler's replica count.
	ForceConflicts bool
	// Recreate names objects to delete and create again if the server refuses
	// to change one of their immutable fields, or if they are Jobs that have failed.
	Recreate []wait.Pattern
	// IgnoreFields are left to whoever else has set them, instead of being a conflict.
	IgnoreFields []FieldPattern
}

// FieldPattern selects a field and its parts in some objects. ParseFieldPattern makes one.
type FieldPattern = applier.FieldPattern

// ParseFieldPattern parses [TYPE[/NAME]:]PATH. The path is spelled as in a conflict. Without
// its keys, as in spec.template.spec.containers.resources, it selects all items of a list.
func ParseFieldPattern(s string) (FieldPattern, error) { return applier.ParseFieldPattern(s) }

// Reasons of objects that were not written, or only in a dry run.
const (
	NotApplied           health.Reason = applier.NotApplied
	WaitingForDependency health.Reason = applier.WaitingForDependency
	WebhookNotReady      health.Reason = applier.WebhookNotReady
	AdmissionNotReady    health.Reason = applier.AdmissionNotReady
	Invalid              health.Reason = applier.Invalid
	Denied               health.Reason = applier.Denied
	Conflict             health.Reason = applier.Conflict
	OtherRelease         health.Reason = applier.OtherRelease
	ImmutableField       health.Reason = applier.ImmutableField
	NamespaceNotFound    health.Reason = applier.NamespaceNotFound
	OutcomeUnknown       health.Reason = applier.OutcomeUnknown
	DryRun               health.Reason = applier.DryRun
	NotValidated         health.Reason = applier.NotValidated
)

// Reasons of objects that were written, and are Untrackable.
const (
	// NotAwaited is that of every object with Options.NoWait.
	NotAwaited health.Reason = applier.NotAwaited
	// ScaledByHand is given, with Options.Wait.Strict, to an object whose replica count was left as somebody scaled it.
	ScaledByHand health.Reason = applier.ScaledByHand
)

// Run applies the objects, which it does not change, and waits for them. The
// Report has them in input order, and says what was rejected.
//
// An error other than the context's means that the input is unusable, and
// nothing was sent. If the context ends, the Report holds what was known by
// then, and another Run applies the rest.
func Run(ctx context.Context, cfg *rest.Config, objects []manifest.Object, opts Options) (wait.Report, error) {
	result, err := applier.Run(ctx, cfg, objects, applier.Options(opts), nil)
	return result.Report, err
}
