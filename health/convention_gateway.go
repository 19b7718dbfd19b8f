package health

import (
	"cmp"
	"fmt"
	"slices"
)

// This file reads the conditions to which Gateway API gives a meaning that their words do not show.

// bestEffort finds a GatewayClass's complaint about the version of the CRDs.
// It decides nothing: a controller that will not serve them says so in Accepted.
func (s subject) bestEffort() (condition, bool) {
	if kind := s.GroupVersionKind(); kind.Group != gatewayAPI || kind.Kind != "GatewayClass" {
		return condition{}, false
	}
	c := conditionOf(s.Unstructured, "SupportedVersion")
	return c, c.isFalse() && conditionOf(s.Unstructured, "Accepted").listed()
}

// noConflict goes by the reason, as some controllers write it with the status True.
func noConflict(c condition) bool { return c.kind == "Conflicted" && c.reason == "NoConflicts" }

// An ancestor is one controller's word on a policy, for one object that the policy affects.
type ancestor struct {
	ref        ancestorRef
	controller string
	accepted   condition
	conditions []condition
}

type ancestorRef struct {
	group, kind, namespace, name, section string
	port                                  int64
}

func (s subject) ancestors() (all []ancestor) {
	for _, entry := range members(s.status["ancestors"]) {
		ref := func(key, unset string) string {
			if text, set := field(entry, "ancestorRef", key).(string); set {
				return text
			}
			return unset
		}
		a := ancestor{
			ref: ancestorRef{
				group: ref("group", gatewayAPI), kind: ref("kind", "Gateway"), namespace: cmp.Or(ref("namespace", ""), s.GetNamespace()),
				name: ref("name", ""), section: ref("sectionName", ""),
			},
			conditions: present(conditionsIn(s.Unstructured, entry["conditions"])),
		}
		a.ref.port, _ = integer(field(entry, "ancestorRef", "port"))
		a.controller, _ = entry["controllerName"].(string)
		list, _ := entry["conditions"].([]any)
		a.accepted = conditionIn(s.Unstructured, list, "Accepted")
		all = append(all, a)
	}
	return all
}

// bystander reports a controller that has not found the target with which another has accepted the policy.
// Each implementation in a cluster sees every policy, and some answer for targets that are not theirs.
func (s subject) bystander(a ancestor, all []ancestor) bool {
	if !a.accepted.isFalse() || a.accepted.reason != "TargetNotFound" {
		return false
	}
	// Under another ancestor it may be about another target, and under a Gateway it is the word of that Gateway's controller.
	targets, _ := field(s.Object, "spec", "targetRefs").([]any)
	anyAncestor := len(targets) <= 1 && (a.ref.group != gatewayAPI || a.ref.kind != "Gateway")
	return slices.ContainsFunc(all, func(other ancestor) bool {
		return other.controller != a.controller && other.accepted.isTrue() && !other.accepted.stale && (other.ref == a.ref || anyAncestor)
	})
}

// ancestorSignals reads a policy's status, whatever its kind.
func (s subject) ancestorSignals() (signals []signal) {
	all := s.ancestors()
	for _, a := range all {
		if s.bystander(a, all) {
			continue
		}
		for _, c := range a.conditions {
			found := s.signalOf(c, false)
			if c.kind == "Accepted" && c.isFalse() {
				found.mood = max(found.mood, waiting) // A policy that is off by design is still not in force.
			}
			signals = append(signals, found)
		}
	}
	return signals
}

// caveats are the complaints that did not count.
func (s subject) caveats() (warnings []string) {
	if c, ok := s.bestEffort(); ok {
		warnings = append(warnings, OneLine("its controller supports it on a best effort: "+c.String()))
	}
	all := s.ancestors()
	for _, a := range all {
		if s.bystander(a, all) {
			warnings = append(warnings, OneLine(fmt.Sprintf("the controller %s does not apply it: %s", a.controller, a.accepted)))
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}
