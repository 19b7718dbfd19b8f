package apply

import (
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
	"github.com/upyet/upyet/wait"
)

// discover returns once every kind has an answer. While the server answers
// for none, it keeps asking, as nothing could be sent anyway.
func (r *run) discover(p *plan) kindAnswers {
	var kinds []apis.Kind
	var gvks []schema.GroupVersionKind
	answers := kindAnswers{}
	for _, n := range p.nodes {
		gvk := n.source.GroupVersionKind()
		if _, asked := answers[gvk]; !asked {
			answers[gvk] = discovery.Unanswered(time.Time{})
			kinds, gvks = append(kinds, n.kind()), append(gvks, gvk)
		}
	}

	var said string
	for {
		changed := r.tracker.Answered()
		latest := r.tracker.Get(kinds...)
		answered, definite, hopeless := 0, 0, false
		for i, answer := range latest {
			if !answer.Asked.IsZero() {
				answers[gvks[i]] = answer
				answered, hopeless = answered+1, hopeless || answer.Hopeless
			}
			if answer.State != apis.Unknown {
				definite++
			}
		}
		if answered == len(kinds) {
			// A server that has just come back gets to answer for every kind, so that scopes are known.
			settled := definite == len(kinds) || definite > 0 && (said == "" || r.outOfPatience(firstDefinite(latest)))
			if settled || hopeless || r.opts.Wait.Once && r.outOfPatience(r.began) {
				return answers
			}
			if first := latest[0]; first.Err != nil && first.Message != said {
				said = first.Message
				r.announce(p.nodes[0], first)
			}
		}
		select {
		case <-changed:
		case <-r.writing.Done():
			return answers
		}
	}
}

func firstDefinite(answers []discovery.Answer) time.Time {
	i := slices.IndexFunc(answers, func(a discovery.Answer) bool { return a.State == apis.Present })
	if i < 0 {
		return time.Time{}
	}
	return answers[i].Asked
}

func (r *run) outOfPatience(since time.Time) bool { return time.Since(since) >= kube.StartupGrace }

// announce says why nothing is happening, before the wait that carries events has begun.
func (r *run) announce(n *node, answer discovery.Answer) {
	if notify := r.opts.Wait.OnChange; notify != nil {
		item := n.item()
		item.Cluster, item.Verdict, item.Action = r.opts.Wait.Cluster, answer.Verdict(), wait.NotApplied
		notify(wait.Event{Time: time.Now(), Item: item})
	}
}

// neverServed gives the rejection of an object whose kind or version no waiting will bring.
func neverServed(n *node, answer discovery.Answer) (health.Verdict, bool) {
	gvk := n.source.GroupVersionKind()
	if answer.State == apis.Present && answer.Resource.Kind != gvk.Kind {
		return failed(Invalid, fmt.Sprintf("the kind is spelled %s", answer.Resource.Kind)), true
	}
	if n.definition != nil {
		versions := crd.Read(n.definition.source.Unstructured).Served
		return failed(health.Reason(apis.VersionNotServed), fmt.Sprintf("%s in the input serves %s, not %s",
			n.definition.id, orNone(versions), gvk.Version)), !slices.Contains(versions, gvk.Version)
	}
	return failed(health.Reason(answer.Reason), answer.Message+"; change its apiVersion"), answer.Reason == apis.VersionNotServed
}

func orNone(versions []string) string {
	if len(versions) == 0 {
		return "no version"
	}
	return strings.Join(versions, ", ")
}

// awaitKind returns when the node's kind is served, and reports whether it is.
// Answers to questions that were sent before since do not count.
func (r *run) awaitKind(n *node, since time.Time) bool {
	began := time.Now()
	r.tracker.Recheck(n.kind(), since)
	for {
		changed := r.tracker.Answered()
		answer := r.tracker.Get(n.kind())[0]
		if !answer.Asked.IsZero() && !answer.Asked.Before(since) {
			if v, never := neverServed(n, answer); never {
				r.reject(n, v)
				return false
			}
			if answer.State == apis.Present {
				n.resource = answer.Resource
				return true
			}
			// The input's own CRD is served within moments, and a failed request
			// may be a blip. Anything else can take as long as it likes.
			brief := (n.definition != nil || answer.State == apis.Unknown) && !r.outOfPatience(began)
			v := answer.Verdict()
			switch {
			case answer.State == apis.Absent && n.definition != nil:
				v = notYet(WaitingForDependency, fmt.Sprintf("waits for %s to be served", n.definition.id))
			case answer.State == apis.Absent:
				v.Message += ", and the input does not define it"
			}
			r.hold(n, v, wait.NotApplied, answer.Hopeless)
			if answer.Hopeless || !brief && r.opts.Wait.Once {
				return false
			}
			if !brief {
				n.aside.fire()
			}
		}
		select {
		case <-changed:
		case <-r.waiting.Done():
			return false
		}
	}
}
