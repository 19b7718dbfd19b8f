package observer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/upyet/upyet/health"
)

// backends are the Services that a verdict depends on, in the order in which they were read.
type backends struct {
	services []*corev1.Service
	slices   map[types.NamespacedName]sets.Set[*discoveryv1.EndpointSlice]
}

func newBackends() *backends {
	return &backends{slices: map[types.NamespacedName]sets.Set[*discoveryv1.EndpointSlice]{}}
}

// add records each Service once, however many rules lead to it. A Service is read before its EndpointSlices.
func (b *backends) add(obj runtime.Object) {
	switch obj := obj.(type) {
	case *corev1.Service:
		service := types.NamespacedName{Namespace: obj.Namespace, Name: obj.Name}
		if len(obj.Spec.Selector) > 0 && b.slices[service] == nil {
			b.services, b.slices[service] = append(b.services, obj), sets.New[*discoveryv1.EndpointSlice]()
		}
	case *discoveryv1.EndpointSlice:
		service := types.NamespacedName{Namespace: obj.Namespace, Name: obj.Labels[discoveryv1.LabelServiceName]}
		if b.slices[service] != nil {
			b.slices[service].Insert(obj)
		}
	}
}

// readyPods holds the names of a Service's ready pods, in one set for each slice that has any.
type readyPods []sets.Set[string]

func (r readyPods) has(name string) bool {
	return slices.ContainsFunc(r, func(names sets.Set[string]) bool { return names.Has(name) })
}

func readyPodsIn(slice *discoveryv1.EndpointSlice) sets.Set[string] {
	names := sets.New[string]()
	for _, endpoint := range slice.Endpoints {
		if endpoint.TargetRef != nil && ptr.Deref(endpoint.Conditions.Ready, true) && ptr.Deref(endpoint.Conditions.Serving, true) {
			names.Insert(endpoint.TargetRef.Name)
		}
	}
	return names
}

// endpoints returns a Service's ready pods, and a time on the server's clock after which they have not changed.
func (b *backends) endpoints(service *corev1.Service, cache *typedCache) (pods readyPods, written time.Time) {
	for slice := range b.slices[types.NamespacedName{Namespace: service.Namespace, Name: service.Name}] {
		for _, fields := range slice.ManagedFields {
			if fields.Time != nil && fields.Time.After(written) {
				written = fields.Time.Time
			}
		}
		names := cache.readyPods.getOrSet(slice, func() sets.Set[string] { return readyPodsIn(slice) })
		if names.Len() > 0 {
			pods = append(pods, names)
		}
	}
	return pods, written.Add(time.Second) // The server truncates to seconds.
}

// A backendSettler keeps a Service or a route from being Available until each of its Services has a ready pod that has stayed up.
type backendSettler struct {
	histories map[types.UID]*health.History
}

// check returns false and the object's Result if a Service has no such pod. Otherwise its Result holds
// only warnings, a Recheck, and the reason Settling if the timeout has cut a settle time short.
//
// A pod that turns unready changes the EndpointSlices, so pods are not read once those have been unchanged for long enough.
func (s *backendSettler) check(from reader, settle *settler, b *backends, namespace string, v health.Verdict) (Result, bool) {
	source := &related{reader: from}
	env := from.o.env()
	env.Related, env.Rules = source, nil
	stableAfter := max(cmp.Or(env.Grace, health.DefaultGrace), env.Settle.Duration)

	// Only the histories of the pods that are judged now are kept.
	previous := s.histories
	s.histories = map[types.UID]*health.History{}
	judgePod := func(pod *unstructured.Unstructured) health.Verdict {
		env.History = cmp.Or(s.histories[pod.GetUID()], previous[pod.GetUID()], &health.History{})
		s.histories[pod.GetUID()] = env.History
		return settle.judge(pod, env, from.o.timeUp)
	}

	r, ok := Result{Verdict: v}, true
	for _, service := range b.services {
		ready, written := b.endpoints(service, &from.o.typed)
		left := written.Add(stableAfter).Sub(cmp.Or(env.ServerNow, env.Now))
		if len(ready) == 0 || left <= 0 {
			continue
		}
		r.recheckBy(env.Now.Add(left))
		pods, err := source.Find(health.Query{
			Kind: corev1.SchemeGroupVersion.WithKind("Pod"), Namespace: service.Namespace, Selector: labels.SelectorFromSet(service.Spec.Selector),
		})
		switch {
		case source.failed.Err != nil:
			return relatedErrorResult("the pods of Service "+service.Name, source.failed.Answer), false
		case errors.Is(err, health.ErrPending):
			r, ok = pendingResult(), false // The other Services' pods are requested meanwhile.
		case err != nil:
			r.Warnings = append(r.Warnings, fmt.Sprintf("the pods of Service %s cannot be read, so one that restarts may go unnoticed: %v", service.Name, err))
		}

		verdicts := judgeReadyPods(pods, ready, judgePod)
		for _, pod := range verdicts {
			r.recheckBy(pod.Recheck)
		}
		if ok && len(verdicts) > 0 && !slices.ContainsFunc(verdicts, podVerdict.stayedUp) {
			ok = r.addUnsettledPods(namespace, service, verdicts)
		}
	}
	return r, ok
}

// judgeReadyPods judges the ready pods, up to the first that has stayed up.
func judgeReadyPods(pods []*unstructured.Unstructured, ready readyPods, judgePod func(*unstructured.Unstructured) health.Verdict) (verdicts []podVerdict) {
	for _, pod := range pods {
		if !ready.has(pod.GetName()) {
			continue
		}
		judged := podVerdict{pod.GetName(), judgePod(pod)}
		verdicts = append(verdicts, judged)
		if judged.stayedUp() {
			break
		}
	}
	return verdicts
}

type podVerdict struct {
	name string
	health.Verdict
}

// stayedUp ignores every other problem: those are for the EndpointSlices to show, which list the pod as ready.
func (p podVerdict) stayedUp() bool {
	return p.Reason != health.Settling && p.Reason != health.CrashLoopBackOff && p.Reason != health.LivenessProbeFailed
}

// addUnsettledPods adds the verdicts on a Service's ready pods, none of which has stayed up.
// It reports whether the object, which is in the namespace, may be Available all the same.
func (r *Result) addUnsettledPods(namespace string, service *corev1.Service, pods []podVerdict) bool {
	if i := slices.IndexFunc(pods, func(p podVerdict) bool { return p.State == health.Available }); i >= 0 {
		// The timeout has cut its settle time short.
		if r.Reason != health.Settling {
			r.Reason, r.Warnings = health.Settling, slices.Concat(r.Warnings, pods[i].Warnings)
		}
		return true
	}
	pod := pods[max(slices.IndexFunc(pods, func(p podVerdict) bool { return p.Reason == health.Settling }), 0)]
	cause := health.Cause{Kind: "Pod", Name: pod.name, Reason: pod.Reason, Message: pod.Message}
	if len(pod.Causes) > 0 {
		cause = pod.Causes[0]
	}
	if service.Namespace != namespace {
		cause.Namespace = service.Namespace
	}
	r.State, r.Reason, r.Causes = health.NotYet, pod.Reason, []health.Cause{cause}
	r.Message += ", but no pod of Service " + service.Name + " has stayed up yet"
	return false
}

// recheckBy moves the Recheck forward to t, unless t is zero.
func (r *Result) recheckBy(t time.Time) {
	if !t.IsZero() && (r.Recheck.IsZero() || t.Before(r.Recheck)) {
		r.Recheck = t
	}
}
