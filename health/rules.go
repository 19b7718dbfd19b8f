package health

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rule judges a kind with CEL, in the shape of Flux's healthCheckExprs. The
// variables are the object's top-level fields, and self is the whole object.
//
// The order is Suspended, a stale generation, InProgress, Final, Failed and Current.
// If none holds, or one reads a field that is not there, the object is NotYet.
type Rule struct {
	// APIVersion names the group, or many as * or *.example.com. Its version is ignored.
	APIVersion string `json:"apiVersion"`
	// Kind is empty for a rule that covers the whole group.
	Kind       string `json:"kind,omitempty"`
	Suspended  string `json:"suspended,omitempty"`
	InProgress string `json:"inProgress,omitempty"`
	Failed     string `json:"failed,omitempty"`
	// Final is Failed with no grace period.
	Final string `json:"final,omitempty"`
	// Stale, if set, replaces the check that status.observedGeneration is behind.
	Stale string `json:"stale,omitempty"`
	// FailedWhileStale stands for Failed while the status is stale.
	FailedWhileStale string `json:"failedWhileStale,omitempty"`
	// Related gives a map of references, each with apiVersion, kind, name and perhaps namespace.
	// The other expressions find the objects in the variable related, under the same keys.
	Related string `json:"related,omitempty"`
	// Owned means that the workloads that the object controls can hold it back, as under the conventions.
	Owned bool `json:"owned,omitempty"`
	// Current is required.
	Current string `json:"current"`
	// Message is an expression for the text of a NotYet or Failed verdict. Without it, that comes from the status.
	Message string `json:"message,omitempty"`
	// Source says where the rule was written, for messages.
	Source string `json:"-"`
}

// InvalidRuleError says which part of a rule is wrong.
type InvalidRuleError struct {
	// Field is the part's name in a file, such as inProgress.
	Field string
	// Line counts from 1 within an expression. It is 0 if the place is not known.
	Line int
	Err  error
}

func (e *InvalidRuleError) Error() string { return e.Field + ": " + e.Err.Error() }
func (e *InvalidRuleError) Unwrap() error { return e.Err }

// Rules are a user's rules, which come before all others. The zero value and
// nil have none. Once nothing more is added, it is safe for concurrent use.
type Rules struct {
	// NoShipped leaves the kinds that have a shipped rule to the conventions.
	NoShipped bool
	user      methods
}

// Add compiles a rule. Its error is an *InvalidRuleError, also where the kind already has a different rule.
func (r *Rules) Add(rule Rule) error {
	kind, err := rule.groupKind()
	if err != nil {
		return err
	}
	compiled, err := compile(rule, UserRule)
	if err != nil {
		return err
	}
	if have, ok := r.user[keyFor(kind.Group, kind.Kind)]; ok {
		if have.Rule.expressions() == rule.expressions() {
			return nil
		}
		return &InvalidRuleError{Field: "kind", Err: fmt.Errorf("%s already has a different rule at %s; keep one, as versions are not told apart",
			have, cmp.Or(have.Source, "an earlier place"))}
	}
	if r.user == nil {
		r.user = methods{}
	}
	r.user.add(rule.method(kind, UserRule, compiled.judge))
	return nil
}

func (r Rule) expressions() [10]string {
	all := [...]string{r.Suspended, r.InProgress, r.Failed, r.Final, r.Stale, r.FailedWhileStale, r.Related, strconv.FormatBool(r.Owned), r.Current, r.Message}
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

var (
	versionPattern = regexp.MustCompile(`^v[0-9]+((alpha|beta)[0-9]+)?$`)
	groupPattern   = regexp.MustCompile(`^(\*|(\*\.)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?)$`)
	kindPattern    = regexp.MustCompile(`^([A-Za-z][-A-Za-z0-9]*)?$`)
)

func (r Rule) groupKind() (schema.GroupKind, error) {
	group, version, versioned := strings.Cut(r.APIVersion, "/")
	switch {
	case !groupPattern.MatchString(group) || strings.Contains(version, "/"):
		return schema.GroupKind{}, &InvalidRuleError{Field: "apiVersion", Err: errors.New("give it as in the object, such as example.com/v1")}
	case !kindPattern.MatchString(r.Kind):
		return schema.GroupKind{}, &InvalidRuleError{Field: "kind", Err: errors.New("give one word, as in the object, or leave it out for the whole group")}
	case group == "*" && r.Kind == "":
		return schema.GroupKind{}, &InvalidRuleError{Field: "kind", Err: errors.New("a rule for every group needs one")}
	case !versioned && versionPattern.MatchString(group):
		group = ""
	}
	return schema.GroupKind{Group: group, Kind: r.Kind}, nil
}

func (r Rule) method(kind schema.GroupKind, by Decider, judge judgeFunc) Method {
	return Method{Group: kind.Group, Kind: kind.Kind, DecidedBy: by, Source: r.Source, Rule: &r, judge: judge}
}

// Method is how a kind is judged.
type Method struct {
	Group string `json:"group"`
	// Kind is empty if it stands for the whole group.
	Kind      string  `json:"kind"`
	DecidedBy Decider `json:"decidedBy"`
	// Summary describes a built-in rule or the conventions, in one line.
	Summary string `json:"summary,omitempty"`
	// Rule is a user's rule or a shipped one, from Source. It must not be changed.
	Rule   *Rule  `json:"rule,omitempty"`
	Source string `json:"source,omitempty"`
	// Data means that metadata is enough to judge it, so a caller need not fetch a Secret's data.
	Data bool `json:"-"`

	judge judgeFunc
}

// String returns KIND.GROUP, with * for every kind.
func (m Method) String() string {
	return schema.GroupKind{Group: m.Group, Kind: cmp.Or(m.Kind, "*")}.String()
}

type methods map[schema.GroupKind]Method

// keyFor ignores a kind's case, as a rule for "cache" would otherwise be silently ignored.
func keyFor(group, kind string) schema.GroupKind {
	return schema.GroupKind{Group: group, Kind: strings.ToLower(kind)}
}

func (all methods) add(m Method) { all[keyFor(m.Group, m.Kind)] = m }

func (all methods) find(kind schema.GroupKind) (Method, bool) {
	m, ok := all[keyFor(kind.Group, kind.Kind)]
	if !ok {
		m, ok = all[schema.GroupKind{Group: kind.Group}]
	}
	return m, ok
}

// findByPattern tries *.example.com for a.b.example.com after *.b.example.com, and * last.
func (all methods) findByPattern(kind schema.GroupKind) (Method, bool) {
	for rest := kind.Group; rest != ""; {
		_, rest, _ = strings.Cut(rest, ".")
		if m, ok := all.find(schema.GroupKind{Group: strings.TrimSuffix("*."+rest, "."), Kind: kind.Kind}); ok {
			return m, true
		}
	}
	return Method{}, false
}

// Method returns how objects of a kind are judged.
func (r *Rules) Method(kind schema.GroupKind) Method {
	if r != nil {
		if m, ok := r.user.find(kind); ok {
			return m
		}
	}
	if m, ok := builtIn().find(currentGroup(kind)); ok {
		return m
	}
	if r != nil {
		if m, ok := r.user.findByPattern(kind); ok {
			return m
		}
	}
	if r == nil || !r.NoShipped {
		if m, ok := shipped().find(kind); ok {
			return m
		}
		if m, ok := shipped().findByPattern(kind); ok {
			return m
		}
	}
	return Method{
		Group: kind.Group, Kind: kind.Kind, DecidedBy: Convention, judge: byConvention,
		Summary: "available when its conditions, phase or replica counts say that it works, and none says otherwise",
	}
}

// Methods lists every rule that is in effect, by group and kind.
func (r *Rules) Methods() []Method {
	kinds := slices.AppendSeq(slices.Collect(maps.Keys(builtIn())), maps.Keys(shipped()))
	if r != nil {
		kinds = slices.AppendSeq(kinds, maps.Keys(r.user))
	}
	effective := methods{}
	for _, kind := range kinds {
		if m := r.Method(kind); m.DecidedBy != Convention {
			effective.add(m)
		}
	}
	return slices.SortedFunc(maps.Values(effective), func(a, b Method) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Kind, b.Kind))
	})
}
