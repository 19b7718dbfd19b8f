package wait

import "github.com/upyet/upyet/health"

// Release says what a run of package release has left.
type Release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Revision is the newest when the run ended, or 0 if there is none.
	Revision int     `json:"revision"`
	Outcome  Outcome `json:"outcome"`
	// Previous is the last revision that was available before this run, if that had other manifests.
	Previous int `json:"previous,omitempty"`
	// To is the revision that a call of Rollback has returned to.
	To int `json:"to,omitempty"`
	// Rollback is set if the run has rolled its deploy back, or tried to.
	Rollback *Rollback `json:"rollback,omitempty"`
	// HooksSkipped means that the release has hooks, which were not run as nothing has changed.
	HooksSkipped bool `json:"hooksSkipped,omitempty"`
	// Notes are the chart's, after a success.
	Notes string `json:"notes,omitempty"`
}

// Hook is the event at which a hook runs.
type Hook string

// The events, which are Helm's.
const (
	PreInstall   Hook = "pre-install"
	PostInstall  Hook = "post-install"
	PreUpgrade   Hook = "pre-upgrade"
	PostUpgrade  Hook = "post-upgrade"
	PreRollback  Hook = "pre-rollback"
	PostRollback Hook = "post-rollback"
	PreDelete    Hook = "pre-delete"
	PostDelete   Hook = "post-delete"
	Test         Hook = "test"
)

// Rollback is how the return to an earlier revision went. The Report's own items are those of the deploy that failed.
type Rollback struct {
	// From is the revision that was given up, and To is the one whose manifests were applied again.
	From     int          `json:"from"`
	To       int          `json:"to"`
	State    health.State `json:"state"`
	ExitCode ExitCode     `json:"exitCode"`
	Items    []Item       `json:"items"`
}

// Outcome is how a revision, or a run on a release, has ended.
type Outcome string

// The outcomes of a revision.
const (
	// OutcomePending is that of a run that is going on, or that was killed and has had no successor yet.
	OutcomePending   Outcome = "pending"
	OutcomeAvailable Outcome = "available"
	// OutcomeApplied means that the writes were accepted, and not waited for.
	OutcomeApplied     Outcome = "applied"
	OutcomeFailed      Outcome = "failed"
	OutcomeTimedOut    Outcome = "timedOut"
	OutcomeUnknown     Outcome = "unknown"
	OutcomeInterrupted Outcome = "interrupted"
)

// The outcomes that only a run has.
const (
	// OutcomeNotApplied means that it has written no object, because it was refused, kept waiting, or a dry run.
	OutcomeNotApplied     Outcome = "notApplied"
	OutcomeRolledBack     Outcome = "rolledBack"
	OutcomeRollbackFailed Outcome = "rollbackFailed"
	OutcomeDeleted        Outcome = "deleted"
)
