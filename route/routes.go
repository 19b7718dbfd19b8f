package route

import (
	"slices"
	"strings"
	"unicode"

	"github.com/upyet/upyet/health"
)

// route judges a route. Every parent must accept it, and all of every rule's weight must reach a ready backend.
func (j *judge) route(spec routeSpec) Result {
	var parents []Parent
	var results []parentResult
	var links, references []finding
	var names []string
	for _, ref := range spec.parents {
		parent := j.judgeParent(spec, ref)
		parents, results = append(parents, parent.Parent), append(results, parent)
		links, references = append(links, parent.link), append(references, parent.references)
		names = appendUnique(names, j.displayName(parentOf(ref)))
	}
	if len(parents) == 0 {
		links = append(links, notYet(NoParent, "it has no parentRefs, so no Gateway serves it"))
	}
	if unavailable := len(slices.DeleteFunc(slices.Clone(links), finding.ok)); unavailable > 0 && unavailable < len(links) {
		f := worst(links...)
		links = []finding{f.withMessage("%d of %d parents serve it; %s", len(links)-unavailable, len(links), f.Message)}
	}

	var rules []Rule
	backends := notYet(NoBackend, "it has no rules")
	if len(spec.rules) > 0 {
		rules, backends = j.rules(spec.rules)
	}
	links = append(links, backends)
	// What the controller reports about the references comes last, as the chain says more.
	for _, f := range references {
		if j.causedByZeroWeight(spec, f) {
			f = available(Reachable, "").warn("%s; that is put down to a backend of weight 0", f.Message)
		}
		links = append(links, f)
	}

	f := worst(links...)
	if f.ok() {
		f = backends.withMessage("%s; accepted by %s", backends.Message, formatList(names)).withWarnings(f.Warnings...)
	}
	r := f.result()
	r.Parents, r.Rules = parents, rules
	if spec.kind.Kind == httpRoute {
		r.Probe = probeFor(links)
		if r.Probe != nil {
			r.Probe.addRoute(results, spec.rules)
		}
	}
	return r
}

// causedByZeroWeight reports whether a backend of weight 0 has the fault that a controller reports.
// Controllers check those backends too, though they get no traffic.
func (j *judge) causedByZeroWeight(spec routeSpec, reported finding) bool {
	if reported.ok() || slices.ContainsFunc(spec.rules, func(r ruleSpec) bool { return r.hasExtensionFilter }) {
		return false
	}
	missing := []health.Reason{BackendNotFound, PortNotFound}
	words := strings.FieldsFunc(reported.Message, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, rule := range spec.rules {
		for _, b := range rule.backends {
			if b.weight > 0 {
				continue
			}
			switch f := j.judgeBackend(b.backendRef); {
			case f.State != health.NotYet && f.State != health.Suspended:
			case f.Reason == RefNotPermitted:
				if reported.Reason == RefNotPermitted {
					return true
				}
			case slices.Contains(missing, f.Reason):
				if slices.Contains(missing, reported.Reason) {
					return true
				}
			case reported.Reason == "EndpointsNotFound", reported.Reason == BackendNotFound && slices.Contains(words, b.to.name):
				return true // That is how some controllers report a Service with no endpoints.
			}
		}
	}
	return false
}
