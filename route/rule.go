package route

import (
	"fmt"
	"slices"

	"github.com/upyet/upyet/health"
)

// A ruleSpec is a rule of any kind of route, or a path of an Ingress.
type ruleSpec struct {
	name     string
	backends []weightedBackend
	// redirects and hasExtensionFilter mean that a filter answers, or may answer, with no backend.
	redirects, hasExtensionFilter bool
	// noGatewayParent means that no parent is a Gateway. A mesh takes a rule with no backend for a policy.
	noGatewayParent bool
	// requests are the GETs that the rule matches, with no host yet. unprobed says why there are none.
	requests []Request
	unprobed string
}

type weightedBackend struct {
	backendRef
	weight int32
}

// rules returns the verdict on each rule, and one finding on all of them.
func (j *judge) rules(specs []ruleSpec) ([]Rule, finding) {
	rules, links := make([]Rule, len(specs)), make([]finding, len(specs))
	unavailable := 0
	for i, spec := range specs {
		rules[i], links[i] = j.rule(spec)
		if !links[i].ok() {
			unavailable++
		}
	}
	f := worst(links...)
	switch {
	case unavailable > 1:
		f = f.withMessage("%s (%d of %d rules are not available)", f.Message, unavailable, len(specs))
	case unavailable == 1:
	case len(specs) > 1:
		f = available(Reachable, "all %d rules reach a ready backend or redirect", len(specs)).withWarnings(f.Warnings...)
		if !slices.ContainsFunc(specs, func(s ruleSpec) bool { return s.redirects }) {
			f = f.withMessage("all %d rules reach a ready backend", len(specs))
		}
	}
	return rules, f
}

func (j *judge) rule(spec ruleSpec) (Rule, finding) {
	rule := Rule{Name: health.OneLine(spec.name)}
	var links []finding
	for _, b := range spec.backends {
		if b.weight <= 0 || spec.redirects {
			continue
		}
		f := j.judgeBackend(b.backendRef)
		rule.Backends = append(rule.Backends, Backend{
			Kind: b.to.kind, Namespace: b.to.namespace, Name: b.to.name, Weight: b.weight, Verdict: f.Verdict, Addresses: f.addresses,
		})
		rule.Weight += int64(b.weight)
		if f.ok() {
			rule.ReadyWeight += int64(b.weight)
		}
		links = append(links, j.asCause(b.to, f.finding).withMessage("%s", j.summary(b.to, f.finding)))
	}

	var f finding
	switch {
	case spec.redirects:
		f = available(Redirect, "%s redirects", spec.name)
	case len(links) > 0:
		f = combineBackends(rule, links)
	case spec.hasExtensionFilter:
		f = newFinding(health.Untrackable, OtherKind, "%s has an extension filter, and no backend", spec.name).warn("upyet cannot tell whether the filter answers")
	case spec.noGatewayParent && len(spec.backends) == 0:
		f = newFinding(health.Untrackable, OtherKind, "%s has no backend, and its parent is no Gateway", spec.name).warn("upyet cannot tell what its controller does with it")
	case len(spec.backends) > 0:
		f = notYet(NoBackend, "%s gives every backend the weight 0", spec.name)
	default:
		f = notYet(NoBackend, "%s has no backend", spec.name)
	}
	// One request says nothing about a backend that gets only a share of them.
	f.probeable = (f.probeable || f.State == health.Untrackable) && len(links) <= 1 && len(spec.requests) > 0
	rule.Verdict = f.Verdict
	return rule, f
}

func combineBackends(rule Rule, links []finding) finding {
	f := worst(links...)
	switch {
	case f.ok() && len(links) > 1:
		return available(Reachable, "%s: 100%% of its weight reaches a ready backend", rule.Name).withWarnings(f.Warnings...)
	case f.ok():
		return available(Reachable, "%s: %s", rule.Name, f.Message).withWarnings(f.Warnings...)
	case rule.ReadyWeight > 0:
		return f.withMessage("%s: %s of its weight reaches a ready backend; %s", rule.Name, share(rule.ReadyWeight, rule.Weight), f.Message)
	}
	return f.withMessage("%s: %s", rule.Name, f.Message)
}

// share rounds down, so that a part never reads as 100%.
func share(part, all int64) string {
	if percent := 100 * part / all; percent > 0 {
		return fmt.Sprintf("%d%%", percent)
	}
	return "less than 1%"
}

// summary describes a backend's state in a few words. Its cause has the details.
func (j *judge) summary(target objectRef, f finding) string {
	text := "has no ready endpoint"
	switch {
	case f.State == health.Unknown:
		return f.Message
	case f.ok():
		return fmt.Sprintf("%s (%s)", j.displayName(target), f.Message)
	case f.Reason == NotFollowed:
		text = "was not followed"
	case f.State == health.Untrackable:
		text = "cannot be followed"
	case f.Reason == BackendNotFound, f.Reason == ParentNotFound, f.Reason == health.Deleting:
		text = f.Message
	case f.Reason == PortNotFound:
		text = "has no such port"
	case f.Reason == RefNotPermitted:
		text = "needs a ReferenceGrant"
	case f.Reason == ScaledToZero:
		text = "is scaled to zero"
	}
	return j.displayName(target) + " " + text
}
