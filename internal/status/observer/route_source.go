package observer

import (
	"cmp"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/route"
)

const sliceKind = "EndpointSlice"

// A routeSource answers package route's queries from the cache. All entries share one.
type routeSource struct {
	typed *typedCache
	// indexes answer queries by what an object refers to, which the cache cannot.
	indexes map[kube.Collection]index
	// clusterWide has one query for each collection, as the cache tells these apart by their address.
	clusterWide map[kube.Collection]*watchcache.Query
}

// An index holds one answer of the cache, which makes a new slice for each change.
type index struct {
	of []*unstructured.Unstructured
	*route.Objects
}

func newRouteSource(typed *typedCache) *routeSource {
	return &routeSource{typed: typed, indexes: map[kube.Collection]index{}, clusterWide: map[kube.Collection]*watchcache.Query{}}
}

// A readError is a routeSource's error for a failed request.
type readError struct {
	reason    health.Reason
	message   string
	permanent bool
}

func (e *readError) Error() string { return e.message }

type routeOptions struct {
	// everyNamespace means that the same is asked in every namespace, so one watch of Services and one of EndpointSlices serve all.
	everyNamespace bool
	// checkPods checks an Available Service against its pods too.
	checkPods bool
	// podsIfForbidden judges Services by their pods if EndpointSlices may not be read.
	podsIfForbidden bool
	// onRead, if set, is called with the object, and with each one that its verdict depends on.
	onRead func(runtime.Object)
}

func (o routeOptions) notify(objects ...runtime.Object) {
	if o.onRead != nil {
		for _, obj := range objects {
			o.onRead(obj)
		}
	}
}

type sourceFunc func(route.Query) ([]runtime.Object, error)

func (f sourceFunc) Find(q route.Query) ([]runtime.Object, error) { return f(q) }

// A cachingSource is a route.Source that also caches what route computes from pods and slices.
type cachingSource struct {
	sourceFunc
	*typedCache
}

func (s *routeSource) caching(find sourceFunc) route.Source { return cachingSource{find, s.typed} }

// judge calls route.Judge. The Result's Err is nil, health.ErrPending or a *readError.
func (s *routeSource) judge(from reader, obj *unstructured.Unstructured, opts routeOptions) route.Result {
	typed := s.typed.decode(obj)
	opts.notify(typed)
	slicesForbidden := false
	r := route.Judge(typed, s.caching(func(q route.Query) ([]runtime.Object, error) {
		objects, err := s.find(from, q, opts.everyNamespace)
		opts.notify(objects...)
		if failed, ok := errors.AsType[*readError](err); ok && q.Kind.Kind == sliceKind {
			slicesForbidden = failed.reason == health.Reason(kube.Forbidden)
		}
		return objects, err
	}))
	switch {
	case opts.podsIfForbidden && slicesForbidden:
		byPods, podsErr := s.judgeByPods(from, typed, opts)
		if podsErr == nil && byPods.Reason != route.NotFollowed {
			byPods.Warnings = append(byPods.Warnings, "EndpointSlices may not be listed, so Services are judged by their pods")
			return byPods
		}
		if errors.Is(podsErr, health.ErrPending) {
			r.Err = podsErr
		}
	case opts.checkPods && r.Reason == route.HasEndpoints:
		byPods, podsErr := s.judgeByPods(from, typed, opts)
		if byPods.State == health.NotYet {
			return byPods
		}
		if failed, ok := errors.AsType[*readError](podsErr); ok {
			r.Warnings = append(r.Warnings, "its pods cannot be read, so its endpoints may be those from before the change: "+failed.message)
		}
	}
	return r
}

// judgeByPods judges the object without EndpointSlices. The error is that of a read of pods.
func (s *routeSource) judgeByPods(from reader, obj runtime.Object, opts routeOptions) (r route.Result, podsErr error) {
	r = route.Judge(obj, s.caching(func(q route.Query) ([]runtime.Object, error) {
		if q.Kind.Kind == sliceKind {
			return nil, route.ErrLeftOut
		}
		objects, err := s.find(from, q, opts.everyNamespace)
		if q.Kind.Kind == "Pod" {
			podsErr = cmp.Or(podsErr, err)
		}
		return objects, err
	}))
	return r, podsErr
}

func (s *routeSource) find(from reader, q route.Query, everyNamespace bool) ([]runtime.Object, error) {
	kind := apis.Kind{Group: q.Kind.Group, Kind: q.Kind.Kind}
	col, err := routeCollection(from, q, kind)
	if err != nil {
		return nil, err
	}
	// A limited query is for a hint, which need not follow every change.
	query := watchcache.Query{Collection: col, Name: q.Name, Selector: q.Labels.String(), AddsOnly: q.Limit > 0}
	if len(q.PodLabels) > 0 {
		query.Selector, query.ByPodTemplate = q.PodLabels.String(), true
	}
	if everyNamespace && (col.Kind == "Service" || col.Kind == sliceKind) {
		col.Namespace = ""
		s.clusterWide[col] = cmp.Or(s.clusterWide[col], &watchcache.Query{Collection: col})
		query.Within = s.clusterWide[col]
	}

	answer := from.read(query)
	switch {
	case answer.Err != nil:
		if apierrors.IsNotFound(answer.Err) && needsDiscovery(q) {
			from.o.tracker.Recheck(kind, answer.RequestedAt) // Only discovery may say that a kind has gone.
		}
		return nil, &readError{health.Reason(kube.Classify(answer.Err)), kube.Describe(answer.Err), answer.Permanent}
	case answer.RequestedAt.IsZero():
		return nil, health.ErrPending
	case q.Mentions != "" && len(answer.Objects) > 0:
		return s.index(query.Collection, answer.Objects).Find(q)
	case q.Limit > 0:
		answer.Objects = answer.Objects[:min(len(answer.Objects), q.Limit)]
	}
	objects := make([]runtime.Object, len(answer.Objects))
	for i, obj := range answer.Objects {
		objects[i] = s.typed.decode(obj)
	}
	return objects, nil
}

// needsDiscovery reports whether the query is for a kind that not every cluster serves as v1.
func needsDiscovery(q route.Query) bool { return q.Kind.Group == gatewayv1.GroupName }

func routeCollection(from reader, q route.Query, kind apis.Kind) (kube.Collection, error) {
	col := kube.Collection{
		Resource: kube.GuessResource(q.Kind.WithVersion("v1")), Kind: kind.Kind, Namespace: q.Namespace,
		MetadataOnly: kind.Kind == "Secret" || kind.Kind == "Namespace",
	}
	if !needsDiscovery(q) {
		return col, nil
	}
	switch answer := from.discover(kind); {
	case answer.Asked.IsZero():
		return col, health.ErrPending
	case answer.State == apis.Absent:
		return col, route.ErrNotServed
	case answer.State == apis.Unknown:
		return col, &readError{health.Reason(answer.Reason), answer.Message, answer.Hopeless}
	default:
		col.Resource = answer.Resource.GroupVersionResource()
		return col, nil
	}
}

func (s *routeSource) index(col kube.Collection, objects []*unstructured.Unstructured) index {
	if have := s.indexes[col].of; len(have) == 0 || &have[0] != &objects[0] {
		s.indexes[col] = index{objects, &route.Objects{}}
		for _, obj := range objects {
			s.indexes[col].Add(s.typed.decode(obj))
		}
	}
	return s.indexes[col]
}
