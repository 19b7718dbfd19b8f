package route

import "k8s.io/apimachinery/pkg/runtime"

// A summaryCache is a Source whose objects never change, so that what was computed from one can be
// kept. A Service is judged again whenever one of its pods or slices changes, and this makes the others cheap.
//
// Its Find returns just the pods that match, in the order of their names.
type summaryCache interface {
	// CachedSummary returns the result of summarize, which it calls once for each object that Find has returned.
	CachedSummary(obj runtime.Object, summarize func(runtime.Object) any) any
}

// summaryOf returns summarize(obj), from the Source's cache if it has one.
func summaryOf[S any](source Source, obj runtime.Object, summarize func(runtime.Object) any) S {
	if cache, ok := source.(summaryCache); ok {
		return cache.CachedSummary(obj, summarize).(S)
	}
	return summarize(obj).(S)
}
