package health

import (
	"cmp"
	"fmt"
	"slices"
)

// This file reads the conditions whose meaning Gateway API defines, and whose names alone would mislead.

// unsupportedVersion returns a GatewayClass's condition that says that the version of the CRDs is
// unsupported. It decides nothing: a controller that will not serve them says so in Accepted.
func (s customObject) unsupportedVersion() (condition, bool) {
	if kind := s.GroupVersionKind(); kind.Group != gatewayAPI || kind.Kind != "GatewayClass" {
		return condition{}, false
	}
	c := conditionOf(s.Unstructured, "SupportedVersion")
	return c, c.isFalse() && conditionOf(s.Unstructured, "Accepted").listed()
}

// noConflict checks only the reason, as some controllers write it with the status True.
func noConflict(c condition) bool {
	return c.conditionType == "Conflicted" && c.reason == "NoConflicts"
}

// An ancestor is one controller's status of a policy, for one object that the policy affects.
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

func (s customObject) ancestors() (all []ancestor) {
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
			conditions: latestConditions(conditionsIn(s.Unstructured, entry["conditions"])),
		}
		a.ref.port, _ = integer(field(entry, "ancestorRef", "port"))
		a.controller, _ = entry["controllerName"].(string)
		list, _ := entry["conditions"].([]any)
		a.accepted = conditionIn(s.Unstructured, list, "Accepted")
		all = append(all, a)
	}
	return all
}

// isUnrelatedController reports whether a controller has not found a target for which another has
// accepted the policy. Each implementation in a cluster sees every policy, and some report on targets
// that are not theirs.
func (s customObject) isUnrelatedController(a ancestor, all []ancestor) bool {
	if !a.accepted.isFalse() || a.accepted.reason != "TargetNotFound" {
		return false
	}
	// Under another ancestor it may be about another target, and under a Gateway it comes from that
	// Gateway's controller.
	targets, _ := field(s.Object, "spec", "targetRefs").([]any)
	anyAncestor := len(targets) <= 1 && (a.ref.group != gatewayAPI || a.ref.kind != "Gateway")
	return slices.ContainsFunc(all, func(other ancestor) bool {
		return other.controller != a.controller && other.accepted.isTrue() && !other.accepted.stale && (other.ref == a.ref || anyAncestor)
	})
}

// ancestorSignals reads a policy's status, whatever its kind.
func (s customObject) ancestorSignals() (signals []signal) {
	for _, entry := range members(s.status["ancestors"]) {
		signals = append(signals, undecided(entry["conditions"]))
	}
	all := s.ancestors()
	for _, a := range all {
		if s.isUnrelatedController(a, all) {
			continue
		}
		for _, c := range a.conditions {
			found := s.signalOf(c, false)
			if c.conditionType == "Accepted" && c.isFalse() {
				found.severity = max(found.severity, severityProgressing) // A policy that is disabled on purpose is still not applied.
			}
			signals = append(signals, found)
		}
	}
	return signals
}

// gatewayWarnings returns a warning for each negative condition that the verdict ignored.
func (s customObject) gatewayWarnings() (warnings []string) {
	if c, ok := s.unsupportedVersion(); ok {
		warnings = append(warnings, OneLine("its controller supports it on a best effort: "+c.String()))
	}
	all := s.ancestors()
	for _, a := range all {
		if s.isUnrelatedController(a, all) {
			warnings = append(warnings, OneLine(fmt.Sprintf("the controller %s does not apply it: %s", a.controller, a.accepted)))
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}
