package kindstate

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// ErrUnknown is wrapped by the error for a kind whose state or objects could not be read.
var ErrUnknown = errors.New("could not tell")

// RestartGrace is how long a failure must last to be worth a warning. An API
// server that restarts is unreachable, and then refuses every request until its
// RBAC has loaded.
const RestartGrace = 2 * kube.StartupGrace

// Status is what is known about one kind at one moment.
type Status struct {
	Kind apis.Kind
	// Latest is the last discovery result, and LastKnown the last one that was not Unknown.
	Latest, LastKnown apis.Result
	// Revision counts the changes of Latest. It is zero until there is a result.
	Revision int
	// MappingRevision counts the changes of the kind's version, plural or scope.
	MappingRevision int
	// Generation counts the times that the kind has become Present or has changed
	// its mapping. Each generation needs new informers.
	Generation int

	lastMapping mappingKey
}

type mappingKey struct {
	version, plural string
	namespaced      bool
}

// has reports whether the result says nothing new.
func (s Status) has(r apis.Result) bool {
	return s.Latest.Reason == r.Reason && slices.Equal(s.Latest.Versions, r.Versions) && reflect.DeepEqual(s.Latest.Resource, r.Resource)
}

// next returns the status after a new discovery result.
func (s Status) next(r apis.Result) Status {
	s.Latest = r
	s.Revision++
	if r.State == apis.Present {
		mapping := mappingKey{r.Resource.Version, r.Resource.Plural, r.Resource.Namespaced}
		if s.Generation > 0 && mapping != s.lastMapping {
			s.MappingRevision++
		}
		if s.LastKnown.State != apis.Present || mapping != s.lastMapping {
			s.Generation++
		}
		s.lastMapping = mapping
	}
	if r.State != apis.Unknown {
		s.LastKnown = r
	}
	return s
}

// Err returns nil for a kind that was last known to be Present, even during an
// outage. It returns a no-match error only while the server says that the kind
// is Absent.
func (s Status) Err() error {
	switch {
	case s.LastKnown.State == apis.Present:
		return nil
	case s.Latest.State == apis.Absent:
		return &wrappedError{s.Latest.Message, []error{&meta.NoKindMatchError{GroupKind: GroupKind(s.Kind), SearchedVersions: s.Kind.Versions}}}
	}
	return unknownError(fmt.Sprintf("whether %s is served", s.Kind), s.Latest.Message, s.Latest.Err)
}

// ReadError returns the error, wrapping ErrUnknown, for objects that could not be read.
func ReadError(kind apis.Kind, cause error) error {
	return unknownError(fmt.Sprintf("which %s objects there are", kind), kube.DescribeAny(cause), cause)
}

// unknownError wraps ErrUnknown and the cause. It does not wrap a 404 or a
// no-match error, as a reconciler would take either for absence.
func unknownError(what, message string, cause error) error {
	wrapped := []error{ErrUnknown}
	if cause != nil && !apierrors.IsNotFound(cause) && !meta.IsNoMatchError(cause) {
		wrapped = append(wrapped, cause)
	}
	return &wrappedError{fmt.Sprintf("%s %s: %s", ErrUnknown, what, message), wrapped}
}

type wrappedError struct {
	text    string
	wrapped []error
}

func (e *wrappedError) Error() string   { return e.text }
func (e *wrappedError) Unwrap() []error { return e.wrapped }

// Mapping returns the REST mapping of a kind that was last known to be Present.
func (s Status) Mapping() *meta.RESTMapping {
	r := s.LastKnown.Resource
	m := &meta.RESTMapping{Resource: r.GroupVersionResource(), GroupVersionKind: r.GroupVersionKind(), Scope: meta.RESTScopeRoot}
	if r.Namespaced {
		m.Scope = meta.RESTScopeNamespace
	}
	return m
}
