package health_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	. "github.com/upyet/upyet/health"
)

func rulesOf(t testing.TB, all ...Rule) *Rules {
	t.Helper()
	rules := new(Rules)
	for _, rule := range all {
		if err := rules.Add(rule); err != nil {
			t.Fatal(err)
		}
	}
	return rules
}

func TestUserRule(t *testing.T) {
	staged := Rule{Suspended: "has(self.spec)", InProgress: "status.a", Failed: "status.b", Current: "status.c"}
	isReady := "status.conditions.filter(c, c.type == 'Ready').all(c, c.status == 'True')"
	for name, c := range map[string]struct {
		rule   Rule
		fields string
		want   want
	}{
		"suspended comes first":       {staged, "spec: {}, status: {observedGeneration: 1}", want{Suspended, Paused, ""}},
		"then the generation":         {staged, "status: {observedGeneration: 1, a: false, b: true}", want{NotYet, StaleStatus, ""}},
		"then inProgress":             {staged, "status: {a: true, b: true, c: true}", want{NotYet, NotReady, "inProgress"}},
		"then failed":                 {staged, "status: {a: false, b: true, c: true}", want{Failed, ReportedFailure, ""}},
		"then current":                {staged, "status: {a: false, b: false, c: true}", want{Available, Ready, ""}},
		"none is NotYet":              {staged, "status: {a: false, b: false, c: false}", want{NotYet, NotReady, "current"}},
		"it outranks conventions":     {Rule{Current: "true"}, "spec: {paused: true}, status: {phase: Failed}", want{Available, Ready, ""}},
		"the status explains it":      {Rule{Current: isReady}, "status: {" + conditions("Ready=False/Warming") + "}", want{NotYet, "Warming", "Ready is False"}},
		"or its own message":          {Rule{Current: "false", Message: "'at ' + status.step"}, "status: {step: two}", want{NotYet, NotReady, "at two"}},
		"a broken message is ignored": {Rule{Current: "false", Message: "status.step"}, "", want{NotYet, NotReady, "current"}},
		"any top-level field":         {Rule{Current: "data.size == 2.0 && kind == 'Cache' && type(data) == map"}, "data: {size: 2}", want{Available, Exists, ""}},
		"Flux's extensions":           {Rule{Current: "sets.contains(['a'], [status.?x.orValue('A').lowerAscii()]) && base64.decode('YQ==') == b'a'"}, "status: {z: 1}", want{Available, Ready, ""}},
		"a stale condition":           {Rule{Current: isReady}, "status: {" + conditions("Ready=True@1") + "}", want{NotYet, StaleStatus, ""}},
		"one that it does not name":   {Rule{Current: isReady}, "status: {" + conditions("Ready=True@2", "Built=True@1") + "}", want{Available, Ready, ""}},

		"no status":               {Rule{Current: "status.sync.phase == 'Done'"}, "", want{NotYet, MissingField, "status.sync.phase"}},
		"no status is no pass":    {Rule{Current: "!has(status.error)"}, "", want{NotYet, MissingField, "status.error"}},
		"a missing key":           {Rule{Current: "spec.phase == status['sync'].phase"}, "spec: {phase: a}, status: {sync: {}}", want{NotYet, MissingField, "status.sync.phase"}},
		"a null list":             {Rule{Current: isReady}, "status: {conditions: null}", want{NotYet, MissingField, "status.conditions"}},
		"a null that is optional": {Rule{Current: "self.?status.?list.orValue([]).all(a, a)"}, "status: {list: null}", want{NotYet, MissingField, "status.list"}},
		"an empty list":           {Rule{Current: "status.members[0].up"}, "status: {members: []}", want{NotYet, MissingField, "status.members"}},
		"a key of an item":        {Rule{Current: "status.members.all(m, m.up)"}, "status: {members: [{}]}", want{NotYet, MissingField, "m.up"}},
		"a wrong type":            {Rule{Current: "status.count > 1", Source: "r.yaml:3"}, "status: {count: many}", want{Unknown, RuleError, "r.yaml:3"}},
		"no boolean":              {Rule{Current: "status.count"}, "status: {count: 1}", want{Unknown, RuleError, "gives int"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.rule.APIVersion = "example.com/v9"
			got := Judge(object("example.com/v1 Cache", c.fields), Env{Now: start, Rules: rulesOf(t, c.rule)})
			c.want.check(t, got)
			if got.DecidedBy != UserRule {
				t.Errorf("decided by %s", got.DecidedBy)
			}
		})
	}
}

func TestRuleHasACostLimit(t *testing.T) {
	obj := cache("text: " + strings.Repeat("a", 1000) + ", list: [" + strings.Repeat("1, ", 2000) + "], few: [" + strings.Repeat("1, ", 100) + "]")
	doubled := func(start string) string {
		return "cel.bind(s, " + start + ", " + strings.Repeat("cel.bind(s, s + s, ", 40) + "!(2 in [s]) && size(s) > 0" + strings.Repeat(")", 41)
	}
	for expression, w := range map[string]want{
		"status.few.all(a, status.few.all(b, status.few.all(c, a == c)))": {Unknown, RuleTooCostly, "cost limit"},
		doubled("status.text"):                             {Unknown, RuleTooCostly, ""},
		doubled("status.list"):                             {Unknown, RuleTooCostly, ""},
		"status.list.map(a, a + 1).filter(a, a > 2) == []": {Available, Ready, ""},
	} {
		w.check(t, Judge(obj, Env{Rules: rulesOf(t, Rule{APIVersion: "example.com/v1", Current: expression})}))
	}
}

func TestRuleThatFailsOrErrsGetsTheGracePeriod(t *testing.T) {
	for state, rule := range map[State]Rule{Failed: {Failed: "true", Current: "false"}, Unknown: {Current: "int(status.count) > 0"}} {
		rule.APIVersion = "example.com/v1"
		env := Env{Now: start, History: new(History), Rules: rulesOf(t, rule)}
		if got := Judge(cache(`count: ""`), env); got.State == Failed || !got.Recheck.Equal(start.Add(DefaultGrace)) {
			t.Errorf("at first: %+v", got)
		}
		env.Now = start.Add(DefaultGrace + time.Second)
		if got := Judge(cache(`count: ""`), env); got.State != state || !got.Recheck.IsZero() {
			t.Errorf("then: %+v, want %s", got, state)
		}
	}
}

func TestRuleNeverQuotesASecret(t *testing.T) {
	secret := object("v1 Secret", "data: {token: hunter2}")
	for _, rule := range []Rule{
		{Current: "false", Message: "data.token"}, {Current: "metadata[data.token] == 1"}, {Current: "timestamp(data.token) > timestamp(0)"},
	} {
		rule.APIVersion, rule.Kind = "v1", "Secret"
		if got := Judge(secret, Env{Rules: rulesOf(t, rule)}); got.State == Available || strings.Contains(fmt.Sprint(got), "hunter2") {
			t.Errorf("%+v gave %+v", rule, got)
		}
	}
}

func TestInvalidRuleNamesItsField(t *testing.T) {
	for _, c := range []struct {
		rule            Rule
		field, contains string
	}{
		{Rule{Current: "true"}, "apiVersion", "example.com/v1"},
		{Rule{APIVersion: "a/v1", Kind: "A.b", Current: "true"}, "kind", "one word"},
		{Rule{APIVersion: "a/v1", Failed: "true"}, "current", "needs"},
		{Rule{APIVersion: "a/v1", Current: "true", InProgress: "status.a =="}, "inProgress", "Syntax error"},
		{Rule{APIVersion: "a/v1", Current: "status.a.frob()"}, "current", "frob"},
		{Rule{APIVersion: "a/v1", Current: "'Ready'"}, "current", "must give bool"},
		{Rule{APIVersion: "a/v1", Current: "status.a.matches('(')"}, "current", "matches"},
		{Rule{APIVersion: "a/v1", Current: strings.Repeat("(", 300) + "true" + strings.Repeat(")", 300)}, "current", "limit"},
		{Rule{APIVersion: "a/v1", Current: strings.Repeat("true && ", 3000) + "true"}, "current", "limit"},
		{Rule{APIVersion: "taken/v2", Current: "false"}, "kind", "first.yaml:1"},
	} {
		var invalid *InvalidRuleError
		err := rulesOf(t, Rule{APIVersion: "taken/v1", Current: "true", Source: "first.yaml:1"}).Add(c.rule)
		if !errors.As(err, &invalid) || invalid.Field != c.field || !strings.Contains(err.Error(), c.contains) {
			t.Errorf("got %v, want %s: %s", err, c.field, c.contains)
		}
	}
}

func TestWhichRuleJudgesAKind(t *testing.T) {
	rule := func(apiVersion, kind string) Rule {
		return Rule{APIVersion: apiVersion, Kind: kind, Current: "true", Source: apiVersion + " " + kind}
	}
	rules := rulesOf(t, rule("example.com/v1", ""), rule("example.com/v1", "Cache"), rule("example.com/v2", "Cache"),
		rule("v1", "secret"), rule("cert-manager.io", "Certificate"))
	for _, c := range []struct {
		rules *Rules
		kind  string
		want  string
	}{
		{rules, "Cache.example.com", "userRule example.com/v1 Cache"},
		{rules, "Queue.example.com", "userRule example.com/v1 "},
		{rules, "Cache.example.org", "convention "},
		{rules, "Secret", "userRule v1 secret"},
		{rules, "Certificate.cert-manager.io", "userRule cert-manager.io Certificate"},
		{nil, "Certificate.cert-manager.io", "shippedRule cert-manager.yaml"},
		{&Rules{NoShipped: true}, "Certificate.cert-manager.io", "convention "},
		{&Rules{NoShipped: true}, "Ingress.extensions", "builtIn "},
	} {
		if m := c.rules.Method(schema.ParseGroupKind(c.kind)); string(m.DecidedBy)+" "+m.Source != c.want || m.Data {
			t.Errorf("%s: got %+v, want %s", c.kind, m, c.want)
		}
	}
}
