package health

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A compiledRule has a nil expression for each that was left out.
type compiledRule struct {
	by                                              Decider
	source                                          string
	suspended, inProgress, failed, current, message *expression
	final, stale, failedWhileStale, related         *expression
}

func compile(rule Rule, by Decider) (*compiledRule, error) {
	if strings.TrimSpace(rule.Current) == "" {
		return nil, &InvalidRuleError{Field: "current", Err: errors.New("a rule needs this expression, which says when an object is available")}
	}
	var firstErr error
	part := func(name, text string, result *cel.Type) (e *expression) {
		if firstErr == nil && strings.TrimSpace(text) != "" {
			e, firstErr = compileExpression(name, text, result)
		}
		return e
	}
	c := &compiledRule{
		by: by, source: rule.Source,
		suspended:  part("suspended", rule.Suspended, cel.BoolType),
		inProgress: part("inProgress", rule.InProgress, cel.BoolType),
		failed:     part("failed", rule.Failed, cel.BoolType),
		current:    part("current", rule.Current, cel.BoolType),
		message:    part("message", rule.Message, cel.StringType),

		final:            part("final", rule.Final, cel.BoolType),
		stale:            part("stale", rule.Stale, cel.BoolType),
		failedWhileStale: part("failedWhileStale", rule.FailedWhileStale, cel.BoolType),
		related:          part("related", rule.Related, cel.MapType(cel.StringType, cel.DynType)),
	}
	return c, firstErr
}

func (c *compiledRule) judge(obj *unstructured.Unstructured, env Env) Verdict {
	vars, err := c.variablesFor(obj, env)
	if err != nil {
		return c.evaluationError(c.related, err, variables{object: obj}, env)
	}
	return c.judgeStatus(vars, env)
}

// holds returns the value of an expression, or unset if it was left out.
func (c *compiledRule) holds(e *expression, unset bool, vars variables) (bool, error) {
	if e == nil {
		return unset, nil
	}
	return evaluate[bool](e, vars)
}

func (c *compiledRule) judgeStatus(vars variables, env Env) Verdict {
	obj := vars.object
	if v, decided := c.try(c.suspended, Suspended, vars, env); decided {
		return v
	}
	isStale, err := c.holds(c.stale, statusIsStale(obj), vars)
	if err != nil {
		return c.evaluationError(c.stale, err, vars, env)
	}
	if isStale {
		if v, decided := c.try(c.failedWhileStale, Failed, vars, env); decided && v.Reason != MissingField {
			return v
		}
		return explainStale(obj)
	}
	for _, stage := range []struct {
		*expression
		state State
	}{{c.inProgress, NotYet}, {c.final, Failed}, {c.failed, Failed}, {c.current, Available}} {
		if v, decided := c.try(stage.expression, stage.state, vars, env); decided {
			return v
		}
	}
	return c.explain(NotYet, nil, vars, env)
}

// try returns a verdict with the state if the expression is true, or one about the error if it cannot
// be evaluated.
func (c *compiledRule) try(e *expression, state State, vars variables, env Env) (Verdict, bool) {
	obj := vars.object
	holds, err := c.holds(e, false, vars)
	switch {
	case err != nil:
		return c.evaluationError(e, err, vars, env), true
	case !holds:
		return Verdict{}, false
	case (state == Available || state == Failed) && e.usesStaleConditions(obj):
		return stale(obj.GetGeneration()), true
	}
	return c.explain(state, e, vars, env), true
}

// explain takes a verdict's reason and message from the status, if that agrees with the rule. holding is the expression that is true, or nil.
func (c *compiledRule) explain(state State, holding *expression, vars variables, env Env) Verdict {
	obj, fallback := vars.object, "the rule's current expression is false"
	if holding != nil {
		fallback = "the rule's " + holding.name + " expression is true"
	}
	s := newCustomObject(obj).decidingSignal(Env{})
	switch {
	case state == Available && isEmpty(obj.Object["status"]):
		return exists()
	case state == Available && s.severity == severityHealthy:
		return available(s.reason, "%s", s.message)
	case state == Available:
		return available(Ready, "%s", fallback)
	case state == Suspended && s.severity == severityPaused:
		return verdict(Suspended, Paused, "%s", s.message)
	case state == Suspended:
		return verdict(Suspended, Paused, "%s", cmp.Or(pausedBy(obj), "it is paused"))
	case s.severity <= severityHealthy:
		s = signal{}
	}
	var own string
	if c.message != nil && !isSecret(obj) {
		own, _ = evaluate[string](c.message, vars) // A message that cannot be made changes no verdict.
	}
	message := cmp.Or(OneLine(own), s.message, fallback)
	switch {
	case state == Failed && (s.reason == "" || s.reason == NotReady):
		s.reason = ReportedFailure
	case state == NotYet && own == "" && c.by == ShippedRule && isEmpty(obj.Object["status"]):
		return noStatus()
	}
	v := verdict(state, cmp.Or(s.reason, NotReady), "%s", message)
	if state == Failed && holding != c.final {
		return applyGrace(v, obj, s, env)
	}
	return v
}

func (c *compiledRule) evaluationError(e *expression, err error, vars variables, env Env) Verdict {
	obj := vars.object
	var missing missingFieldError
	where := fmt.Sprintf("the %s expression of the rule", e.name)
	if c.source != "" {
		where += " at " + c.source
	}
	switch {
	case errors.As(err, new(relatedError)):
		return verdict(Unknown, RelatedNotRead, "%v", err)
	case errors.As(err, &missing) && c.by == ShippedRule && isEmpty(obj.Object["status"]):
		return noStatus()
	case errors.As(err, &missing):
		return notYet(MissingField, "%s", vars.explainMissing(missing.path))
	case errors.Is(err, errTooCostly):
		return verdict(Unknown, RuleTooCostly, "%s %v", where, err)
	case isSecret(obj):
		err = errors.New("the error is withheld, as it could quote the Secret")
	}
	v := verdict(Unknown, RuleError, "%s cannot be evaluated: %v", where, err)
	if env.History == nil {
		return v
	}
	// A field may hold a placeholder for a moment, such as "" where a number will be.
	return applyGrace(v, obj, signal{}, env)
}

// usesStaleConditions reports whether the conditions that an expression names are from an earlier
// generation. A rule that compares generations itself is left to do so.
func (e *expression) usesStaleConditions(obj *unstructured.Unstructured) bool {
	named := slices.DeleteFunc(conditionsIn(obj, field(obj.Object, "status", "conditions")), func(c condition) bool {
		return !strings.Contains(e.text, "'"+c.conditionType+"'") && !strings.Contains(e.text, `"`+c.conditionType+`"`)
	})
	// Beside a current condition, a stale False may be an error condition that was written once and never became True.
	fresh := slices.ContainsFunc(named, func(c condition) bool { return !c.stale })
	return !strings.Contains(e.text, "observedGeneration") &&
		slices.ContainsFunc(named, func(c condition) bool { return c.stale && (c.isTrue() || !fresh) })
}

func isSecret(obj *unstructured.Unstructured) bool {
	return obj.GroupVersionKind().GroupKind() == schema.GroupKind{Kind: "Secret"}
}
