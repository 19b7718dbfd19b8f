package health_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/upyet/upyet/health"
)

func TestGatewayClassMayBeServedOnABestEffort(t *testing.T) {
	const unsupported = "SupportedVersion=False/UnsupportedVersion"
	class := func(short ...string) Verdict {
		return Judge(object("gateway.networking.k8s.io/v1 GatewayClass", "status: {"+conditions(short...)+"}"), later)
	}
	want{Available, Ready, "best effort: SupportedVersion is False"}.check(t, class("Accepted=True", unsupported))
	want{Failed, "UnsupportedVersion", ""}.check(t, class("Accepted=False/UnsupportedVersion", unsupported))
	want{NotYet, "Pending", ""}.check(t, class("Accepted=Unknown/Pending", unsupported))
	want{NotYet, StaleStatus, ""}.check(t, class("Accepted=True@1", unsupported))
	want{Failed, "UnsupportedVersion", ""}.check(t, class(unsupported))
	want{Failed, "UnsupportedVersion", ""}.check(t, Judge(cache(conditions("Accepted=True", unsupported)), later))
	if got := class("Accepted=True", "SupportedVersion=True"); len(got.Warnings) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestNoConflictsIsNoConflict(t *testing.T) {
	for _, kind := range []string{"Gateway", "ListenerSet"} {
		for conflicted, w := range map[string]want{
			"Conflicted=True/NoConflicts":      {Available, Ready, ""},
			"Conflicted=True/HostnameConflict": {NotYet, "HostnameConflict", ""},
		} {
			status := fmt.Sprintf("status: {%s, listeners: [{%s}]}", conditions("Programmed=True"), conditions("Programmed=True", conflicted))
			t.Run(kind+"/"+conflicted, func(t *testing.T) { w.check(t, Judge(object("gateway.networking.k8s.io/v1 "+kind, status), later)) })
		}
	}
}

func TestPolicyAncestors(t *testing.T) {
	const (
		main, other = "{name: main}", "{name: other}"
		backend     = "{group: example.com, kind: Backend, name: db}"
		accepted    = "Accepted=True"
		notFound    = "Accepted=False/TargetNotFound"
		twoTargets  = "targetRefs: [{name: db}, {name: cache}]"
	)
	by := func(controller, ancestor string, short ...string) string {
		return fmt.Sprintf("{controllerName: example.com/%s, ancestorRef: %s, %s}", controller, ancestor, conditions(short...))
	}
	ours := by("a", main, accepted)
	passes, waits := want{Available, Ready, "example.com/b does not apply it"}, want{NotYet, "TargetNotFound", ""}
	for name, c := range map[string]struct {
		spec, status string
		ancestors    []string
		want         want
	}{
		"a second controller finds no target": {"", "", []string{ours, by("b", main, notFound)}, passes},
		"nor any reference":                   {"", "", []string{ours, by("b", main, notFound, "ResolvedRefs=False/InvalidKind")}, passes},
		"and is a generation behind":          {"", "", []string{ours, by("b", main, notFound+"@1")}, passes},
		"and spells the ancestor out":         {twoTargets, "", []string{ours, by("b", "{group: gateway.networking.k8s.io, kind: Gateway, namespace: shop, name: main}", notFound)}, passes},
		"and names the target as ancestor":    {"targetRefs: [{name: db}]", "", []string{ours, by("b", backend, notFound)}, passes},

		"it may be another target":           {twoTargets, "", []string{ours, by("b", backend, notFound)}, waits},
		"it is about a Gateway of its own":   {"", "", []string{ours, by("b", other, notFound)}, waits},
		"it is about another listener":       {"", "", []string{ours, by("b", "{name: main, sectionName: typo}", notFound)}, waits},
		"it is the same controller":          {"", "", []string{ours, by("a", backend, notFound)}, waits},
		"it is the only status":              {"", "", []string{by("b", main, notFound)}, waits},
		"every controller reports it":        {"", "", []string{by("a", main, notFound), by("b", main, notFound)}, waits},
		"the acceptance is stale":            {"", "", []string{by("a", main, accepted+"@1"), by("b", main, notFound+"@2")}, want{NotYet, StaleStatus, ""}},
		"the responsible one refuses":        {"", "", []string{by("a", main, "Accepted=False/Invalid"), by("b", main, notFound)}, want{Failed, "Invalid", ""}},
		"it accepts, and lacks a reference":  {"", "", []string{by("a", main, accepted, "ResolvedRefs=False/InvalidCACertificateRef"), by("b", main, notFound)}, want{Failed, "InvalidCACertificateRef", ""}},
		"one of two refuses":                 {"", "", []string{ours, by("b", main, "Accepted=False/Conflicted")}, want{Failed, "Conflicted", ""}},
		"a refusal by design is a refusal":   {"", "", []string{by("a", main, "Accepted=False/Disabled")}, want{NotYet, "Disabled", ""}},
		"Ready does not sum up the refusals": {"", conditions("Ready=True") + ", ", []string{by("a", main, notFound)}, waits},
	} {
		for _, kind := range []string{"gateway.networking.k8s.io/v1 BackendTLSPolicy", "example.com/v1 RateLimitPolicy"} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				for range 2 {
					fields := fmt.Sprintf("metadata: {namespace: shop}, spec: {%s}, status: {%sancestors: [%s]}", c.spec, c.status, strings.Join(c.ancestors, ", "))
					c.want.check(t, Judge(object(kind, fields), later))
					slices.Reverse(c.ancestors)
				}
			})
		}
	}
}
