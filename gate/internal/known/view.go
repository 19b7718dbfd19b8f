package known

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// ErrUnknown is in the error for a kind of which the server could not be asked, or would not say.
var ErrUnknown = errors.New("could not tell")

// View is what is known about one kind at one moment.
type View struct {
	Kind apis.Kind
	// Latest is the last answer, and Believed the last one that was not Unknown.
	Latest, Believed apis.Result
	// Revision counts the changes of Latest. It is zero until there is an answer.
	Revision int
	// Shape counts the times that the kind has turned up with another version, plural or scope.
	Shape int
	// Life counts the times that it has turned up at all, in any shape.
	Life int

	lastShape shape
}

type shape struct {
	version, plural string
	namespaced      bool
}

func (v View) after(r apis.Result) View {
	v.Latest = r
	v.Revision++
	if r.State == apis.Present {
		now := shape{r.Resource.Version, r.Resource.Plural, r.Resource.Namespaced}
		if v.Life > 0 && now != v.lastShape {
			v.Shape++
		}
		if v.Believed.State != apis.Present || now != v.lastShape {
			v.Life++
		}
		v.lastShape = now
	}
	if r.State != apis.Unknown {
		v.Believed = r
	}
	return v
}

// Err is nil for a kind that is believed to be Present, even during an outage.
// It is a no-match error only while the server says that the kind is Absent.
func (v View) Err() error {
	switch {
	case v.Believed.State == apis.Present:
		return nil
	case v.Latest.State == apis.Absent:
		return &explained{v.Latest.Message, []error{&meta.NoKindMatchError{GroupKind: GroupKind(v.Kind), SearchedVersions: v.Kind.Versions}}}
	}
	return unknown(fmt.Sprintf("whether %s is served", v.Kind), v.Latest.Message, v.Latest.Err)
}

// Unknown is the error for objects that could not be read.
func Unknown(kind apis.Kind, cause error) error {
	return unknown(fmt.Sprintf("which %s objects there are", kind), Describe(cause), cause)
}

// Describe words a failure, whether it is a request's or not.
func Describe(err error) string {
	if kube.Status(err).Code == 0 && !kube.InTransit(err) {
		return err.Error()
	}
	return kube.Describe(err)
}

// unknown keeps a 404 and a no-match out of the chain: a reconciler would take either for an absence.
func unknown(what, why string, cause error) error {
	chain := []error{ErrUnknown}
	if cause != nil && !apierrors.IsNotFound(cause) && !meta.IsNoMatchError(cause) {
		chain = append(chain, cause)
	}
	return &explained{fmt.Sprintf("%s %s: %s", ErrUnknown, what, why), chain}
}

type explained struct {
	text  string
	chain []error
}

func (e *explained) Error() string   { return e.text }
func (e *explained) Unwrap() []error { return e.chain }

// Mapping is how to reach a kind that is believed to be Present.
func (v View) Mapping() *meta.RESTMapping {
	r := v.Believed.Resource
	m := &meta.RESTMapping{Resource: r.GroupVersionResource(), GroupVersionKind: r.GroupVersionKind(), Scope: meta.RESTScopeRoot}
	if r.Namespaced {
		m.Scope = meta.RESTScopeNamespace
	}
	return m
}
