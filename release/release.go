// Package release deploys objects as a named release: it prunes what has left
// the input, keeps a history, rolls back, and deletes.
//
// A run takes the release's lock, validates the objects, records what it is about
// to write, applies, waits, prunes, and records the outcome. It can be killed at
// any moment, and the next run finishes the job. It deletes only what its record
// names, only once all that is new is available, and no data unless it is asked to.
//
//	report, err := release.Apply(ctx, restConfig, set.Objects, release.Options{
//		Name:              "shop",
//		Apply:             apply.Options{Namespace: "shop", Wait: wait.Options{Timeout: 5 * time.Minute}},
//		RollbackOnFailure: true,
//	})
//
// Objects with Helm's hook annotations run as hooks; load them with [manifest.Input].Hooks.
// [ApplyChart] deploys a chart.
//
// As in package [wait], a failure is in the report, and is not an error. A lock
// or a record that is in the way is an item of the report too.
package release

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/release/internal/record"
)

// DefaultHistoryMax is how many revisions are kept, unless Options say otherwise.
const DefaultHistoryMax = 10

// Options configure a run on a release.
type Options struct {
	// Name is the release's. It lives in Apply.Namespace.
	Name string
	// Apply configures the writes and the wait. Its timeout also covers the pruning, and applies once more to the wait for the lock.
	Apply apply.Options
	// Adopt takes over the objects of other releases, Helm's included, which are refused otherwise.
	Adopt bool
	// DeleteData also deletes Namespaces, CRDs, claims, volumes and the owners of claims, which are kept otherwise.
	DeleteData bool
	Prune      Prune
	// RollbackOnFailure returns to the last revision that was available, if the deploy fails or runs out of time.
	RollbackOnFailure bool
	// RollbackTimeout, if positive, replaces Apply.Wait.Timeout for that rollback.
	RollbackTimeout time.Duration
	// NoHooks skips Helm's hooks. ForceHooks runs them even if nothing has changed. Test also runs the test hooks.
	NoHooks, ForceHooks, Test bool
	// HistoryMax, if positive, replaces DefaultHistoryMax. The last revision that was available is kept in any case.
	HistoryMax int
}

// Prune says when the objects that have left the input are deleted.
type Prune int

// The times to prune.
const (
	// PruneAfter waits until all that is new is available.
	PruneAfter Prune = iota
	// PruneBefore is for when old and new cannot both exist. The old objects are gone even if the new ones fail.
	PruneBefore
	// PruneNone leaves them in the record for a later run.
	PruneNone
)

// Reasons of the items that only a release has.
const (
	Locked          health.Reason = "Locked"
	LockLost        health.Reason = "LockLost"
	ReleaseNotFound health.Reason = "ReleaseNotFound"
	// HooksNotRun means that the objects of the newest revision work, but not all of its hooks have succeeded.
	HooksNotRun    health.Reason = "HooksNotRun"
	RecordUnusable health.Reason = "RecordUnusable"
	Pruned         health.Reason = "Pruned"
	NotPruned      health.Reason = "NotPruned"
	HoldsData      health.Reason = "HoldsData"
	InUse          health.Reason = "InUse"
	Released       health.Reason = "Released"
)

// The errors of a release that cannot be read.
var (
	ErrInvalidName = errors.New("invalid name")
	ErrNotFound    = errors.New("there is no such release")
	// ErrDamaged and ErrNewer mean that its record has been changed, or was written by a later version.
	ErrDamaged = record.ErrDamaged
	ErrNewer   = record.ErrNewer
)

// maxName is Helm's limit too.
const maxName = 53

// complete fills in the defaults, and checks the options.
func (o *Options) complete() error {
	o.Apply.Namespace, o.Apply.FieldManager = cmp.Or(o.Apply.Namespace, "default"), cmp.Or(o.Apply.FieldManager, kube.FieldManager)
	o.HistoryMax = cmp.Or(max(o.HistoryMax, 0), DefaultHistoryMax)
	o.RollbackTimeout = cmp.Or(max(o.RollbackTimeout, 0), o.Apply.Wait.Timeout)
	switch {
	case o.Prune < PruneAfter || o.Prune > PruneNone:
		return fmt.Errorf("%d is no time to prune", o.Prune)
	case o.NoHooks && (o.ForceHooks || o.Test):
		return errors.New("a run that skips hooks cannot force them, or run tests")
	case o.RollbackOnFailure && !o.Apply.DryRun && (o.Apply.NoWait || o.Apply.Wait.Once):
		return errors.New("a run that does not wait cannot roll back on a failure")
	}
	return checkName(o.name())
}

func (o Options) name() record.Name { return record.Name{Namespace: o.Apply.Namespace, Name: o.Name} }

func checkName(name record.Name) error {
	if len(name.Name) > maxName || len(validation.IsDNS1123Subdomain(name.Name)) > 0 {
		return fmt.Errorf("%w: %q cannot be a release's; use up to %d lower-case letters, digits, '-' and '.'", ErrInvalidName, name.Name, maxName)
	}
	if problems := validation.IsDNS1123Label(name.Namespace); len(problems) > 0 {
		return fmt.Errorf("%w: %q cannot be a namespace's: %s", ErrInvalidName, name.Namespace, strings.Join(problems, "; "))
	}
	return nil
}
