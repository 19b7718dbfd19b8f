package wait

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

// backends are the Services that a verdict rests on, in the order in which they were read.
type backends struct {
	services []*corev1.Service
	slices   map[types.NamespacedName]sets.Set[*discoveryv1.EndpointSlice]
}

func newBackends() *backends {
	return &backends{slices: map[types.NamespacedName]sets.Set[*discoveryv1.EndpointSlice]{}}
}

// add takes each Service once, however many rules lead to it. A Service is read before its EndpointSlices.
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

// endpoints returns the names of a Service's ready pods, and a time on the server's clock after which they have not changed.
func (b *backends) endpoints(service *corev1.Service) (pods sets.Set[string], written time.Time) {
	pods = sets.New[string]()
	for slice := range b.slices[types.NamespacedName{Namespace: service.Namespace, Name: service.Name}] {
		for _, entry := range slice.ManagedFields {
			if entry.Time != nil {
				written = latest(written, entry.Time.Add(time.Second)) // The server cuts off the fraction.
			}
		}
		for _, endpoint := range slice.Endpoints {
			if endpoint.TargetRef != nil && ptr.Deref(endpoint.Conditions.Ready, true) && ptr.Deref(endpoint.Conditions.Serving, true) {
				pods.Insert(endpoint.TargetRef.Name)
			}
		}
	}
	return pods, written
}

// settleBackends holds back the verdict on a Service or a route until each Service has a ready pod
// that has stayed up. It reports false, with the entry's outcome, if one has none. Otherwise the outcome
// holds only warnings, a Recheck, and the reason Settling if the timeout has ended a settle time.
//
// A pod that turns unready changes the EndpointSlices, so pods are not read once those have stood still.
func (w *waiter) settleBackends(e *entry, b *backends, v health.Verdict) (outcome, bool) {
	around := &related{w: w, e: e}
	env := w.env()
	env.Related, env.Rules = around, nil
	quiet := max(cmp.Or(env.Grace, health.DefaultGrace), env.Settle.Duration)
	histories := e.podHistories
	e.podHistories = map[types.UID]*health.History{}

	o, stands := outcome{Verdict: v}, true
	for _, service := range b.services {
		ready, written := b.endpoints(service)
		left := written.Add(quiet).Sub(cmp.Or(env.ServerNow, env.Now))
		if ready.Len() == 0 || left <= 0 {
			continue
		}
		o.recheckBy(env.Now.Add(left))
		pods, err := around.Find(health.Query{
			Kind: corev1.SchemeGroupVersion.WithKind("Pod"), Namespace: service.Namespace, Selector: labels.SelectorFromSet(service.Spec.Selector),
		})
		switch {
		case around.pods.Err != nil:
			return unreadableLink("the pods of Service "+service.Name, around.pods), false
		case errors.Is(err, health.ErrPending):
			o, stands = notAsked(), false // The other Services' pods are asked for meanwhile.
		case err != nil:
			o.Warnings = append(o.Warnings, fmt.Sprintf("the pods of Service %s cannot be read, so one that restarts may go unnoticed: %v", service.Name, err))
		}

		verdicts := w.judgePods(e, pods, ready, histories, env)
		for _, pod := range verdicts {
			o.recheckBy(pod.Recheck)
		}
		if stands && len(verdicts) > 0 && !slices.ContainsFunc(verdicts, podVerdict.stayedUp) {
			stands = o.awaitPods(e, service, verdicts)
		}
	}
	return o, stands
}

// judgePods judges the ready pods, as far as the first that has stayed up. It carries their histories over to the entry.
func (w *waiter) judgePods(e *entry, pods []*unstructured.Unstructured, ready sets.Set[string], histories map[types.UID]*health.History, env health.Env) (verdicts []podVerdict) {
	for _, pod := range pods {
		if !ready.Has(pod.GetName()) {
			continue
		}
		env.History = cmp.Or(e.podHistories[pod.GetUID()], histories[pod.GetUID()], &health.History{})
		e.podHistories[pod.GetUID()] = env.History
		judged := podVerdict{pod.GetName(), w.judgeSettled(e, pod, env)}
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

// stayedUp leaves every other trouble to the EndpointSlices, which have the pod as ready.
func (p podVerdict) stayedUp() bool {
	return p.Reason != health.Settling && p.Reason != health.CrashLoopBackOff && p.Reason != health.LivenessProbeFailed
}

// awaitPods takes the verdicts on a Service's ready pods, none of which has stayed up. It reports whether the outcome is still done.
func (o *outcome) awaitPods(e *entry, service *corev1.Service, pods []podVerdict) bool {
	if i := slices.IndexFunc(pods, func(p podVerdict) bool { return p.State == health.Available }); i >= 0 {
		// The timeout has ended its settle time.
		if o.Reason != health.Settling {
			o.Reason, o.Warnings = health.Settling, slices.Concat(o.Warnings, pods[i].Warnings)
		}
		return true
	}
	pod := pods[max(slices.IndexFunc(pods, func(p podVerdict) bool { return p.Reason == health.Settling }), 0)]
	cause := health.Cause{Kind: "Pod", Name: pod.name, Reason: pod.Reason, Message: pod.Message}
	if len(pod.Causes) > 0 {
		cause = pod.Causes[0]
	}
	if service.Namespace != e.base.Namespace {
		cause.Namespace = service.Namespace
	}
	o.State, o.Reason, o.Causes = health.NotYet, pod.Reason, []health.Cause{cause}
	o.Message += ", but no pod of Service " + service.Name + " has stayed up yet"
	return false
}

func (o *outcome) recheckBy(t time.Time) {
	if !t.IsZero() && (o.Recheck.IsZero() || t.Before(o.Recheck)) {
		o.Recheck = t
	}
}
