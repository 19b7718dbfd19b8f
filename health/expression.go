package health

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	// costLimit is what the API server allows one validation rule: about a million steps.
	costLimit = 1_000_000
	// maxExpression is in characters.
	maxExpression = 20_000
	selfVariable  = "self"
)

var errTooCostly = fmt.Errorf("is over the cost limit of %d; avoid a loop inside a loop", costLimit)

// celEnv returns the CEL environment that Flux offers its rules, plus lists, cel.bind and two-variable comprehensions.
var celEnv = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.DefaultUTCTimeZone(true),
		ext.Strings(), ext.Sets(), ext.Encoders(), ext.Lists(), ext.Bindings(), ext.TwoVarComprehensions(),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		cel.ParserExpressionSizeLimit(maxExpression),
	)
})

// An expression is one compiled part of a rule.
type expression struct {
	name, text string
	tree       *ast.AST
	program    cel.Program
}

func compileExpression(name, text string, result *cel.Type) (*expression, error) {
	invalid := func(err error) error { return &InvalidRuleError{Field: name, Err: err} }
	firstIssue := func(issues *cel.Issues) error {
		issue := issues.Errors()[0]
		return &InvalidRuleError{Field: name, Line: max(issue.Location.Line(), 0), Err: fmt.Errorf("does not compile: %s", OneLine(issue.Message))}
	}
	env, err := celEnv()
	if err != nil {
		return nil, invalid(err)
	}
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	env, err = env.Extend(variablesOf(env, parsed.NativeRep())...)
	if err != nil {
		return nil, invalid(err)
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	if got := checked.OutputType(); got.Kind() != result.Kind() && !got.IsExactType(cel.DynType) {
		return nil, invalid(fmt.Errorf("gives %s, and must give %s", got, result))
	}
	program, err := env.Program(checked, cel.CostLimit(costLimit), cel.CostTracking(sizeCost{}))
	if err != nil {
		return nil, invalid(err)
	}
	return &expression{name: name, text: text, tree: checked.NativeRep(), program: program}, nil
}

// variablesOf declares every name in an expression, as any top-level field may be one.
func variablesOf(env *cel.Env, tree *ast.AST) (options []cel.EnvOption) {
	declared := map[string]bool{}
	for _, e := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		name := e.AsIdent()
		if _, isType := env.CELTypeProvider().FindIdent(name); !isType && !declared[name] {
			declared[name] = true
			options = append(options, cel.Variable(name, cel.DynType))
		}
	}
	return options
}

// sizeCost charges by size for calls on untyped values, which CEL would count as one step each.
type sizeCost struct{}

func (sizeCost) CallCost(function, overload string, args []ref.Val, _ ref.Val) *uint64 {
	if overload != "" && overload != "add_list" || function == "size" {
		return nil
	}
	var size uint64
	for _, arg := range args {
		// A list that a macro is building grows in place.
		if _, growing := arg.(traits.MutableLister); growing {
			return nil
		}
		if sized, ok := arg.(traits.Sizer); ok {
			n, _ := sized.Size().(types.Int)
			size += uint64(n)
		}
	}
	return new(1 + size/10)
}

// variables are an object's top-level fields, the object itself, and its related objects if the rule has some.
type variables struct {
	object  *unstructured.Unstructured
	related map[string]any
	// absent has what was looked for, for each related object that does not exist.
	absent map[string]Query
}

func (v variables) Parent() interpreter.Activation { return nil }

func (v variables) ResolveName(name string) (any, bool) {
	value, ok := v.object.Object[name]
	switch {
	case name == relatedVariable && v.related != nil:
		return v.related, true
	case name == selfVariable && !ok:
		return v.object.Object, true
	}
	return value, ok
}

// A missingFieldError says that an expression read something that the object does not have.
type missingFieldError struct{ path string }

func (e missingFieldError) Error() string { return e.path + " is not there" }

func evaluate[T bool | string | map[string]map[string]string](e *expression, vars variables) (result T, err error) {
	value, _, err := e.program.Eval(vars)
	var cancelled interpreter.EvalCancelledError
	switch {
	case errors.As(err, &cancelled):
		return result, errTooCostly
	case err != nil:
		if path := e.missingField(err, vars); path != "" {
			return result, missingFieldError{path}
		}
		return result, err
	}
	native, _ := value.ConvertToNative(reflect.TypeFor[T]())
	result, ok := native.(T)
	if !ok {
		return result, fmt.Errorf("it gives %s, not %T", value.Type().TypeName(), result)
	}
	return result, nil
}

// missingField returns the path whose absence caused an error, as the rule spells it. A null counts as
// absent. CEL itself reports only the last key.
func (e *expression) missingField(err error, vars variables) string {
	kind, key, _ := strings.Cut(err.Error(), ": ")
	absent := kind == "no such key" || kind == "no such attribute(s)"
	if absent && isSecret(vars.object) && !strings.Contains(e.text, key) {
		return "a key" // It was computed, perhaps from the data.
	}
	var nearest []string
	for _, path := range paths(ast.NavigateAST(e.tree)) {
		root, isVariable := vars.ResolveName(path[0])
		value, found, _ := unstructured.NestedFieldNoCopy(map[string]any{path[0]: root}, path...)
		list, isList := value.([]any)
		switch named := absent && slices.Contains(path, key); {
		case named && (isVariable || path[0] == key) && value == nil,
			!absent && found && isVariable && value == nil,
			kind == "index out of bounds" && isList && len(list) == 0:
			return strings.Join(path, ".")
		case named && nearest == nil:
			nearest = path
		}
	}
	switch {
	case nearest != nil:
		return strings.Join(nearest, ".")
	case absent:
		return key
	case kind == "index out of bounds" && !isSecret(vars.object):
		return "item " + key + " of a list"
	}
	return ""
}

// paths returns the longest chains of field names in an expression, such as status.sync.phase.
func paths(e ast.NavigableExpr) (all [][]string) {
	if path := pathOf(e); path != nil {
		return [][]string{path}
	}
	for _, child := range e.Children() {
		all = append(all, paths(child)...)
	}
	return all
}

func pathOf(e ast.Expr) []string {
	var operand ast.Expr
	var key string
	switch e.Kind() {
	case ast.IdentKind:
		return []string{e.AsIdent()}
	case ast.SelectKind:
		operand, key = e.AsSelect().Operand(), e.AsSelect().FieldName()
	case ast.CallKind:
		if call := e.AsCall(); slices.Contains([]string{operators.Index, operators.OptSelect}, call.FunctionName()) {
			literal, _ := call.Args()[1].AsLiteral().(types.String)
			operand, key = call.Args()[0], string(literal)
		}
	default:
	}
	if key == "" {
		return nil
	}
	if path := pathOf(operand); path != nil {
		return append(path, key)
	}
	return nil
}
