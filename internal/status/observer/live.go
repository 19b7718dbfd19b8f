// Package observer gives package route its objects, from a cluster or from a
// dump. It never passes off what it could not read as an empty list.
package observer

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"weak"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/route"
)

// Failure is a Live source's error for a request that failed.
type Failure struct {
	Reason  health.Reason
	Message string
	// Hopeless marks a refusal that retrying cannot help.
	Hopeless bool
}

func (f *Failure) Error() string { return f.Message }

// Live answers from a mirror, which then watches just what was asked for. It belongs to the mirror's goroutine.
type Live[R comparable] struct {
	mirror *watchcache.Cache[R]
	kinds  *discovery.Tracker
	// decoded spares converting a route as each of its links arrives, and a link for each of its routes.
	decoded map[object.Ref]decoded
	// sweepAt is the size at which decoded is rid of the objects that have gone.
	sweepAt int
	// indexes answer queries by what an object mentions, which the mirror cannot.
	indexes map[kube.Collection]index
	// everywhere has one query for each collection, as the mirror tells these apart by their address.
	everywhere map[kube.Collection]*watchcache.Query
}

type decoded struct {
	from weak.Pointer[unstructured.Unstructured]
	obj  runtime.Object
}

// An index holds one answer of the mirror, which makes a new list for each change.
type index struct {
	of []*unstructured.Unstructured
	*route.Objects
}

// NewLive reads through the mirror, and through the kinds that the mirror has.
func NewLive[R comparable](m *watchcache.Cache[R], kinds *discovery.Tracker) *Live[R] {
	return &Live[R]{
		mirror: m, kinds: kinds, decoded: map[object.Ref]decoded{}, indexes: map[kube.Collection]index{},
		everywhere: map[kube.Collection]*watchcache.Query{},
	}
}

// Options qualify one Judge.
type Options struct {
	// OneOfAll means that the same is asked in every namespace, so that one watch of Services and one of slices serve all.
	OneOfAll bool
	// Changed means that the object has just been written. An Available Service is then checked against
	// its pods too: its slices may still be for the old selector or port, and nothing in them says so.
	Changed bool
	// OnRead, if set, is called with the object, and with each one that its verdict rests on.
	OnRead func(runtime.Object)
}

func (o Options) read(objects ...runtime.Object) {
	if o.OnRead != nil {
		for _, obj := range objects {
			o.OnRead(obj)
		}
	}
}

// Judge is route.Judge, in one visit of a reader. The Result's Err is health.ErrPending or a *Failure.
func (l *Live[R]) Judge(reader R, obj *unstructured.Unstructured, opts Options) route.Result {
	source := sourceFunc(func(q route.Query) ([]runtime.Object, error) { return l.find(reader, q, opts.OneOfAll) })
	typed := l.decode(obj)
	opts.read(typed)
	r := route.Judge(typed, sourceFunc(func(q route.Query) ([]runtime.Object, error) {
		objects, err := source(q)
		opts.read(objects...)
		return objects, err
	}))
	if !opts.Changed || r.Reason != route.HasEndpoints {
		return r
	}
	byPods := route.Judge(typed, sourceFunc(func(q route.Query) ([]runtime.Object, error) {
		if q.Kind.Kind == sliceKind {
			return nil, route.ErrLeftOut
		}
		objects, err := source(q)
		if failure := (*Failure)(nil); errors.As(err, &failure) && q.Kind.Kind == "Pod" {
			r.Warnings = append(r.Warnings, "its pods cannot be read, so its endpoints may be those from before the change: "+failure.Message)
		}
		return objects, err
	}))
	r.Warnings = slices.Compact(r.Warnings)
	if byPods.State == health.NotYet {
		return byPods
	}
	return r
}

type sourceFunc func(route.Query) ([]runtime.Object, error)

func (f sourceFunc) Find(q route.Query) ([]runtime.Object, error) { return f(q) }

func (l *Live[R]) find(reader R, q route.Query, oneOfAll bool) ([]runtime.Object, error) {
	kind := apis.Kind{Group: q.Kind.Group, Kind: q.Kind.Kind}
	col, err := l.collection(reader, q, kind)
	if err != nil {
		return nil, err
	}
	// A limited query is for a hint, which need not follow every change.
	query := watchcache.Query{Collection: col, Name: q.Name, Selector: q.Labels.String(), AddsOnly: q.Limit > 0}
	if len(q.PodLabels) > 0 {
		query.Selector, query.ByPodTemplate = q.PodLabels.String(), true
	}
	if col.Namespace = ""; oneOfAll && (col.Kind == "Service" || col.Kind == sliceKind) {
		l.everywhere[col] = cmp.Or(l.everywhere[col], &watchcache.Query{Collection: col})
		query.Within = l.everywhere[col]
	}

	answer := l.mirror.Read(reader, query, 0)
	switch {
	case answer.Err != nil:
		if apierrors.IsNotFound(answer.Err) && optional(q) {
			l.kinds.Recheck(kind, answer.RequestedAt) // Only discovery may say that a kind has gone.
		}
		return nil, &Failure{health.Reason(kube.Classify(answer.Err)), kube.Describe(answer.Err), answer.Permanent}
	case answer.RequestedAt.IsZero():
		return nil, health.ErrPending
	case q.Mentions != "" && len(answer.Objects) > 0:
		return l.index(query.Collection, answer.Objects).Find(q)
	case q.Limit > 0:
		answer.Objects = answer.Objects[:min(len(answer.Objects), q.Limit)]
	}
	objects := make([]runtime.Object, len(answer.Objects))
	for i, obj := range answer.Objects {
		objects[i] = l.decode(obj)
	}
	return objects, nil
}

const sliceKind = "EndpointSlice"

// optional reports a kind that not every cluster serves as v1.
func optional(q route.Query) bool { return q.Kind.Group == gatewayv1.GroupName }

func (l *Live[R]) collection(reader R, q route.Query, kind apis.Kind) (kube.Collection, error) {
	col := kube.Collection{
		Resource: kube.GuessResource(q.Kind.WithVersion("v1")), Kind: kind.Kind, Namespace: q.Namespace,
		MetadataOnly: kind.Kind == "Secret" || kind.Kind == "Namespace",
	}
	if !optional(q) {
		return col, nil
	}
	switch answer := l.mirror.Kind(reader, kind); {
	case answer.Asked.IsZero():
		return col, health.ErrPending
	case answer.State == apis.Absent:
		return col, route.ErrNotServed
	case answer.State == apis.Unknown:
		return col, &Failure{health.Reason(answer.Reason), answer.Message, answer.Hopeless}
	default:
		col.Resource = answer.Resource.GroupVersionResource()
		return col, nil
	}
}

func (l *Live[R]) index(col kube.Collection, objects []*unstructured.Unstructured) index {
	if have := l.indexes[col].of; len(have) == 0 || &have[0] != &objects[0] {
		l.indexes[col] = index{objects, &route.Objects{}}
		for _, obj := range objects {
			l.indexes[col].Add(l.decode(obj))
		}
	}
	return l.indexes[col]
}

// decode leaves an object that does not decode for route to report.
func (l *Live[R]) decode(obj *unstructured.Unstructured) runtime.Object {
	ref := object.RefTo(obj)
	if have := l.decoded[ref]; have.from.Value() == obj {
		return have.obj
	}
	typed, err := route.Decode(obj)
	if err != nil {
		return obj
	}
	if len(l.decoded) >= l.sweepAt {
		maps.DeleteFunc(l.decoded, func(_ object.Ref, d decoded) bool { return d.from.Value() == nil })
		l.sweepAt = 2*len(l.decoded) + 1024
	}
	l.decoded[ref] = decoded{weak.Make(obj), typed}
	return typed
}
