// Package health answers whether a Kubernetes object is available.
//
// It judges from the object and from related objects that the caller holds.
// It does no I/O, never reads the clock, and never calls an object Available
// because it does not understand it.
//
// Start with [Judge], and add CEL rules for your own kinds with [Rules.Add].
// The zero value of [State] is Unknown.
package health

import (
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// DefaultGrace is how long a pod may fail before that counts: applications
// often crash until their database is up.
const DefaultGrace = 30 * time.Second

// State is how an object is doing. The zero value is Unknown.
type State int

// The states.
const (
	// Unknown means that the server could not be asked, or would not say.
	Unknown State = iota
	// Available means that the object does its job, at its current generation.
	Available
	// Untrackable means that it exists, and its status has no signal that is understood.
	Untrackable
	// NotYet means that it may still get there.
	NotYet
	// Missing means that the server says that it, or its kind, does not exist.
	Missing
	// Suspended means that it is paused on purpose.
	Suspended
	// Terminating means that it is being deleted.
	Terminating
	// Failed means that it will not get there unless someone acts.
	Failed
)

func (s State) String() string {
	names := [...]string{"Unknown", "Available", "Untrackable", "NotYet", "Missing", "Suspended", "Terminating", "Failed"}
	if s < 0 || int(s) >= len(names) {
		s = Unknown
	}
	return names[s]
}

// MarshalText returns the state's name.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a state's name.
func (s *State) UnmarshalText(text []byte) error {
	for state := Unknown; state <= Failed; state++ {
		if state.String() == string(text) {
			*s = state
			return nil
		}
	}
	return fmt.Errorf("unknown state %q", text)
}

// Verdict is an object's state, and why.
type Verdict struct {
	State  State  `json:"state"`
	Reason Reason `json:"reason"`
	// Message is one line, with no timestamps of upyet's own.
	Message string `json:"message"`
	// Causes are the related objects that explain the verdict, worst first.
	Causes   []Cause  `json:"causes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// DecidedBy is empty for a verdict that no object was judged for, such as Missing.
	DecidedBy Decider `json:"decidedBy,omitempty"`
	// Recheck, if set, is when the verdict may change with no change to any object.
	Recheck time.Time `json:"-"`
}

// Decider is what judged an object.
type Decider string

// The deciders. The first of these that knows a kind judges it.
const (
	UserRule    Decider = "userRule"
	BuiltIn     Decider = "builtIn"
	ShippedRule Decider = "shippedRule"
	Convention  Decider = "convention"
)

// The evidence that can decide for a kind that is left to the conventions, besides the words in its status.
const (
	// CRD is a printer column, or a field that the status schema declares.
	CRD Decider = "crd"
	// OwnedObjects are the workloads and pods that the object controls.
	OwnedObjects Decider = "ownedObjects"
)

// Cause is a related object that explains a verdict.
type Cause struct {
	Kind string `json:"kind"`
	// Namespace is set only if it is not the judged object's.
	Namespace string `json:"namespace,omitempty"`
	// Name is an object's; for an Event, it is the Kind/name that the Event is about.
	Name string `json:"name"`
	// Container is the one in a pod that has exited, or runs and is not ready.
	Container string `json:"container,omitempty"`
	Reason    Reason `json:"reason"`
	Message   string `json:"message"`
	// Depth is how many causes lie between this one and the judged object. It belongs to the last one before it that is less deep.
	Depth int `json:"depth,omitempty"`
	// More counts further objects with the same reason and message.
	More int `json:"more,omitempty"`
	// Log is the end of that container's log. Judge does no I/O, and leaves it to package wait.
	Log []string `json:"log,omitempty"`
}

// Env is what a verdict depends on, besides the object.
type Env struct {
	// Now is the current time.
	Now time.Time
	// ServerNow is the same moment by the API server's clock, which the objects'
	// timestamps are compared with. If it is zero, the clocks are taken to agree.
	ServerNow time.Time
	// Grace is how long a pod or a custom object may fail before that counts.
	// Zero is DefaultGrace, and a negative value is none.
	Grace time.Duration
	// Settle is how long a pod must have been ready. With a History, that is timed by
	// the managedFields entry of the pod's status, where it has one, and not by its node's clock.
	Settle Settle
	// History times the grace period from when a failure was first seen. If it is nil, Judge uses the
	// objects' own timestamps.
	History *History
	// Related finds pods and the like. If it is nil, verdicts have no causes,
	// and a workload is judged by its own counts.
	Related Related
	// Rules are the user's. If it is nil there are only the shipped ones.
	Rules *Rules
	// NoStatusSubresource means that discovery lists none for the object's kind. A custom object with no
	// status is then plain data.
	NoStatusSubresource bool
	// CRD, if set, defines the object's kind. The conventions read its printer columns and its status schema.
	CRD *unstructured.Unstructured
	// Table, with the object's row alone, provides the printer columns if there is no CRD.
	Table *metav1.Table
}

// Related provides the objects that a verdict depends on, from memory. Judge asks only for what it
// needs, so an implementation can use the queries to learn what to watch.
type Related interface {
	// Find returns the matching objects, which Judge does not change. It
	// returns ErrPending while they are being loaded, and any other error if
	// they cannot be read.
	Find(Query) ([]*unstructured.Unstructured, error)
}

// ErrPending is returned by a Related that has not loaded the objects yet.
var ErrPending = errors.New("not loaded yet")

// ErrLeftOut is returned by a Related for a kind that the caller chooses not to provide, such as one that a dump lacks.
var ErrLeftOut = errors.New("it was left out")

// Query selects related objects. Fields that are empty select everything.
type Query struct {
	Kind      schema.GroupVersionKind
	Namespace string
	Name      string
	Selector  labels.Selector
	// Owner is the UID of the objects' controller; for Events, of the object that they are about.
	Owner types.UID
}
