// Package record keeps a release in Secrets: an index of its revisions and objects in
// the parent of its ApplySet, and each revision's manifests in further Secrets. Writing the
// index is the only step that changes the record. No error ever quotes a record's content.
package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/wait"
)

// format is the version of all that is stored. A later version has to read this one.
const format = 1

// The reasons why a record cannot be used.
var (
	ErrDamaged  = errors.New("the record is damaged")
	ErrNewer    = errors.New("the record is from a newer upyet")
	ErrChanged  = errors.New("somebody else has changed the record")
	ErrTooLarge = errors.New("the release is too large to record")
)

// Name names a release.
type Name types.NamespacedName

func (n Name) String() string { return n.Namespace + "/" + n.Name }

// Parent returns the name of the Secret that has the index, and of the Lease.
func (n Name) Parent() string { return "upyet.release." + n.Name }

// ID returns the ID of the release's ApplySet, as KEP-3659 derives it from the parent.
func (n Name) ID() string {
	sum := sha256.Sum256([]byte(n.Parent() + "." + n.Namespace + ".Secret."))
	return "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"
}

// Index is a release's revisions, oldest first, and its inventory.
type Index struct {
	Revisions []Revision
	Objects   map[object.Ref]Object
	Settings
}

// Settings are about the release as a whole.
type Settings struct {
	// Deleting means that a delete has begun.
	Deleting bool `json:"deleting,omitempty"`
	// FieldManager and IgnoreFields are those of the last deploy.
	FieldManager string   `json:"fieldManager,omitempty"`
	IgnoreFields []string `json:"ignoreFields,omitempty"`
	// HelmRevision is the newest that Helm had when its release was adopted.
	HelmRevision int `json:"helmRevision,omitempty"`
	// CRDs has a digest of the last write of each CRD that comes with the chart. The map is replaced, and never changed.
	CRDs map[string]Digest `json:"crds,omitempty"`
}

// Revision is one deploy.
type Revision struct {
	Number  int          `json:"number"`
	Time    time.Time    `json:"time"`
	User    string       `json:"user,omitempty"`
	Outcome wait.Outcome `json:"outcome"`
	Cause   string       `json:"cause,omitempty"`
	// RollbackTo is the revision whose manifests it has applied again, if any.
	RollbackTo int                 `json:"rollbackTo,omitempty"`
	Counts     map[wait.Action]int `json:"counts,omitempty"`
	Manifests  Blob                `json:"manifests"`
	// NoHooks means that its hooks were left out, and HookFailed that one has not succeeded.
	NoHooks    bool `json:"noHooks,omitempty"`
	HookFailed bool `json:"hookFailed,omitempty"`
	// TakenIn has the objects that it took in, as they were before.
	TakenIn Blob `json:"takenIn,omitzero"`
}

// Object is one object that the release has written, or was about to.
type Object struct {
	Group     string `json:"group,omitempty"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Resource  string `json:"resource,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// UID is empty until a write is known to have succeeded.
	UID     types.UID `json:"uid,omitempty"`
	Ordinal int       `json:"ordinal,omitempty"`

	// Added is the revision that first had it. TakenIn means that it existed before that one.
	Added   int  `json:"added"`
	TakenIn bool `json:"takenIn,omitempty"`
	// Confirmed means that it has been part of a revision that succeeded.
	Confirmed bool `json:"confirmed,omitempty"`
	// Left means that the newest revision lacks it. Kept means that a prune has spared it since.
	Left bool `json:"left,omitempty"`
	Kept bool `json:"kept,omitempty"`
	// Helm is the Helm release whose marks it had when it was last written.
	Helm string `json:"helm,omitempty"`
	// Unlabeled means that it is from Helm's record, and that the release has not written it yet.
	Unlabeled bool `json:"unlabeled,omitempty"`
	// Manifest and Stored are digests of the last write, and of its result.
	Manifest Digest `json:"manifest,omitempty"`
	Stored   Digest `json:"stored,omitempty"`
}

// Digest is the first bytes of a hash, which are enough to notice a change.
type Digest string

// NewDigest shortens a hash.
func NewDigest(sum [sha256.Size]byte) Digest {
	return Digest(base64.RawURLEncoding.EncodeToString(sum[:9]))
}

// Ref returns the object's Ref.
func (o Object) Ref() object.Ref {
	return object.Ref{Kind: schema.GroupKind{Group: o.Group, Kind: o.Kind}, Namespace: o.Namespace, Name: o.Name}
}

// Entry returns the object as the pruner takes it. Discovery also finds a resource by its kind.
func (o Object) Entry() inventory.Entry {
	return inventory.Entry{Ref: o.Ref(), Version: o.Version, Resource: cmp.Or(o.Resource, o.Kind), Ordinal: o.Ordinal, UID: o.UID}
}

// Clone returns a copy that shares nothing which is changed in place.
func (x Index) Clone() Index {
	return Index{Revisions: slices.Clone(x.Revisions), Objects: maps.Clone(x.Objects), Settings: x.Settings}
}

// Sorted returns the objects in the order of their input.
func (x Index) Sorted() []Object {
	return slices.SortedFunc(maps.Values(x.Objects), func(a, b Object) int {
		return cmp.Or(a.Ordinal-b.Ordinal, strings.Compare(a.Group, b.Group), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
}

// Last returns the newest revision that matches, or nil. With a nil matches, all do.
func (x Index) Last(matches func(Revision) bool) *Revision {
	for i := range slices.Backward(x.Revisions) {
		if matches == nil || matches(x.Revisions[i]) {
			return &x.Revisions[i]
		}
	}
	return nil
}

// IsAvailable reports whether the revision has been seen to work.
func IsAvailable(r Revision) bool { return r.Outcome == wait.OutcomeAvailable }

// HasSucceeded reports whether the revision's run has exited 0.
func HasSucceeded(r Revision) bool { return IsAvailable(r) || r.Outcome == wait.OutcomeApplied }

// IsInstalled reports whether any revision has succeeded, even one that has been trimmed.
func (x Index) IsInstalled() bool {
	confirmed := slices.ContainsFunc(slices.Collect(maps.Values(x.Objects)), func(o Object) bool { return o.Confirmed })
	return !x.Deleting && (confirmed || x.Last(HasSucceeded) != nil)
}

// Trim drops the oldest revisions above the limit. The last that was available always stays,
// and so does one that has what an object was before an unconfirmed take-in.
func (x *Index) Trim(limit int) {
	needed := map[int]bool{}
	if available := x.Last(IsAvailable); available != nil {
		needed[available.Number] = true
	}
	for _, o := range x.Objects {
		needed[o.Added] = needed[o.Added] || o.TakenIn && !o.Confirmed
	}
	newest, excess := x.Last(nil), len(x.Revisions)-limit
	if newest != nil {
		needed[newest.Number] = true
	}
	x.Revisions = slices.DeleteFunc(x.Revisions, func(r Revision) bool {
		if excess <= 0 || needed[r.Number] {
			return false
		}
		excess--
		return true
	})
}
