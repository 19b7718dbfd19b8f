package applier

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

type kindAnswers map[schema.GroupVersionKind]discovery.Answer

// exactKind returns the kind in just the version that an object is written in.
func exactKind(gvk schema.GroupVersionKind) apis.Kind {
	return apis.Kind{Group: gvk.Group, Kind: gvk.Kind, Versions: []string{gvk.Version}}
}

// kindsOf returns the kinds that a run needs, each as the manifests name it and as discovery is asked for it.
func kindsOf(objects []manifest.Object, opts Options) (gvks []schema.GroupVersionKind, kinds []apis.Kind) {
	if opts.CreateNamespace {
		objects = append(slices.Clip(objects), NewNamespace(""))
	}
	for _, obj := range objects {
		if gvk := obj.GroupVersionKind(); !slices.Contains(gvks, gvk) {
			gvks, kinds = append(gvks, gvk), append(kinds, exactKind(gvk))
		}
	}
	return gvks, kinds
}

// Discover starts the discovery of a later run, which then need not wait for it. The caller must stop the Tracker.
func Discover(ctx context.Context, client *apis.Client, objects []manifest.Object, opts Options) *discovery.Tracker {
	_, kinds := kindsOf(objects, opts)
	tracker := discovery.Start(ctx, client)
	tracker.FollowUntilPresent(kinds...) // All at once, so that the kinds of a group share their requests.
	return tracker
}

// discover returns once every kind has an answer. While all answers are
// Unknown it keeps asking, as nothing could be sent anyway.
func (r *run) discover(objects []manifest.Object) kindAnswers {
	gvks, kinds := kindsOf(objects, r.opts)
	var lastError string
	latest, _ := discovery.AwaitAll(r.writeCtx, r.tracker.Tracker, kinds, time.Time{}, func(answers []discovery.Answer) bool {
		if r.discoveryDone(answers, lastError != "") {
			return true
		}
		if first := answers[0]; first.Err != nil && first.Message != lastError {
			lastError = first.Message
			r.reportDiscoveryError(objects, first)
		}
		return false
	})
	answers := kindAnswers{}
	for i, gvk := range gvks {
		answers[gvk] = latest[i]
	}
	return answers
}

// discoveryDone reports whether the run can start with these answers, or has to give up.
func (r *run) discoveryDone(answers []discovery.Answer, afterOutage bool) bool {
	definite := 0
	for _, answer := range answers {
		if answer.Hopeless {
			return true
		}
		if answer.State != apis.Unknown {
			definite++
		}
	}
	switch {
	case definite == len(answers), r.opts.Wait.Once && graceExpired(r.began):
		return true
	case definite == 0:
		return false
	}
	// A server that has just come back gets time to answer for every kind, so that scopes are known.
	present := slices.IndexFunc(answers, func(a discovery.Answer) bool { return a.State == apis.Present })
	return !afterOutage || present < 0 || graceExpired(answers[present].Asked)
}

func graceExpired(since time.Time) bool { return time.Since(since) >= kube.StartupGrace }

// reportDiscoveryError says, on the first object, why nothing is happening. The wait that sends all other events has not begun.
func (r *run) reportDiscoveryError(objects []manifest.Object, answer discovery.Answer) {
	if r.opts.Wait.OnChange == nil {
		return
	}
	first := objects[0]
	item := newItem(first.Unstructured, cmp.Or(first.GetNamespace(), r.opts.Namespace))
	if clusterScopedKinds(objects, nil)[item.GroupKind()] {
		item.Namespace = ""
	}
	item.Cluster, item.Verdict, item.Action = r.opts.Wait.Cluster, answer.Verdict(), wait.NotApplied
	r.opts.Wait.OnChange(wait.Event{Time: time.Now(), Item: item})
}

// neverServed reports whether waiting cannot bring the object's kind or version, and returns the rejection if so.
func neverServed(n *node, answer discovery.Answer) (health.Verdict, bool) {
	gvk := n.Manifest.GroupVersionKind()
	if answer.State == apis.Present && answer.Resource.Kind != gvk.Kind {
		return failed(Invalid, fmt.Sprintf("the kind is spelled %s", answer.Resource.Kind)), true
	}
	if n.CRD != nil {
		versions := crd.Read(n.CRD.Manifest).Served
		return failed(health.Reason(apis.VersionNotServed), fmt.Sprintf("%s in the input serves %s, not %s",
			n.CRD.Ref, cmp.Or(strings.Join(versions, ", "), "no version"), gvk.Version)), !slices.Contains(versions, gvk.Version)
	}
	return failed(health.Reason(answer.Reason), answer.Message+"; change its apiVersion"), answer.Reason == apis.VersionNotServed
}

// awaitKind waits until the node's kind is served, and reports whether it is.
// Answers to requests that were sent before since do not count. With briefly, it waits only for a kind that is about to be served.
func (r *run) awaitKind(n *node, since time.Time, briefly bool) (served bool) {
	began := time.Now()
	discovery.Await(r.waitCtx, r.tracker.Tracker, exactKind(n.Manifest.GroupVersionKind()), since, func(answer discovery.Answer) bool {
		if v, never := neverServed(n, answer); never {
			r.reject(n, v)
			return true
		}
		if answer.State == apis.Present {
			n.resource, served = answer.Resource, true
			return true
		}
		v := answer.Verdict()
		switch {
		case answer.State == apis.Absent && n.CRD != nil:
			v = notYet(WaitingForDependency, fmt.Sprintf("waits for %s to be served", n.CRD.Ref))
		case answer.State == apis.Absent:
			v.Message += ", and the input does not define it"
		}
		r.reportUnwritten(n, v, wait.NotApplied, answer.Hopeless)
		// The input's own CRD is served within moments, and a failed request
		// may be transient. Anything else can take any time.
		imminent := (n.CRD != nil || answer.State == apis.Unknown) && !graceExpired(began)
		if answer.Hopeless || !imminent && briefly {
			return true
		}
		if !imminent {
			n.unblocksStage.fire()
		}
		return false
	})
	return served
}
