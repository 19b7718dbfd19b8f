package manifest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/upyet/upyet/health"
)

const (
	rulesKey = "healthCheckExprs"
	maxRules = 5000
)

// LoadRules reads and compiles the rules in the input's Paths. A file holds a
// list of rules, one rule, or objects with spec.healthCheckExprs, such as a
// Flux Kustomization. Other objects are skipped, but each path must hold a
// rule. It returns when ctx ends, as [Load] does.
func LoadRules(ctx context.Context, in Input) (*health.Rules, error) {
	r := &ruleReader{rules: &health.Rules{}}
	l := newLoader(in, r.collect)
	for _, path := range in.Paths {
		before := r.count
		if err := l.path(ctx, path); err != nil {
			return nil, err
		}
		if r.count == before {
			return nil, errorAt(Source{File: displayName(path)}, "it holds no rule; write a list of {apiVersion, kind, current}, or a Kustomization with spec.%s", rulesKey)
		}
	}
	return r.rules, nil
}

type ruleReader struct {
	rules *health.Rules
	count int
}

func (r *ruleReader) collect(f *file, value any, n *yaml.Node) error {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		for i, item := range value {
			if err := r.collect(f, item, itemNode(n, i)); err != nil {
				return err
			}
		}
		return nil
	case map[string]any:
		spec, _ := value["spec"].(map[string]any)
		switch {
		case value["current"] != nil:
		case isList(value):
			return f.visitItems(value, n)
		case value[rulesKey] != nil:
			return r.collect(f, value[rulesKey], nodeAt(n, rulesKey))
		case spec != nil || value["metadata"] != nil || value["resources"] != nil || len(value) == 0:
			return r.collect(f, spec[rulesKey], nodeAt(n, "spec", rulesKey))
		}
		return r.add(f, value, n)
	}
	return errorAt(f.at(n), "expected a rule with apiVersion and current, and found plain text")
}

func (r *ruleReader) add(f *file, fields map[string]any, n *yaml.Node) error {
	r.count++
	if r.count > maxRules {
		return errorAt(f.at(n), "the rules are %w of %d", errLimit, maxRules)
	}
	rule := health.Rule{Source: f.at(n).String()}
	var owned string
	parts := map[string]*string{
		"apiVersion": &rule.APIVersion, "kind": &rule.Kind, "suspended": &rule.Suspended,
		"inProgress": &rule.InProgress, "failed": &rule.Failed, "current": &rule.Current, "message": &rule.Message,
		"final": &rule.Final, "failedWhileStale": &rule.FailedWhileStale, "related": &rule.Related, "stale": &rule.Stale, "owned": &owned,
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		part, at := parts[key], f.at(nodeAt(n, key))
		if part == nil {
			return errorAt(at, "a rule has no field %q; it has apiVersion, kind, current, inProgress, failed, final, suspended, stale, failedWhileStale, related, owned and message", key)
		}
		switch value := fields[key].(type) {
		case nil:
		case string:
			*part = value
		case bool:
			*part = strconv.FormatBool(value)
		default:
			return errorAt(at, "%s must be text; put it in quotes, or after >- on a line of its own", key)
		}
	}

	if rule.Owned = owned == "true"; !rule.Owned && owned != "" && owned != "false" {
		return errorAt(f.at(nodeAt(n, "owned")), "owned must be true or false")
	}

	var invalid *health.InvalidRuleError
	if err := r.rules.Add(rule); !errors.As(err, &invalid) {
		return err
	}
	where := nodeAt(n, invalid.Field)
	at := f.at(where)
	switch {
	case where.Style&yaml.LiteralStyle != 0:
		at.Line += invalid.Line
	case where.Style&yaml.FoldedStyle != 0:
		at.Line++ // Folding has joined its lines.
	}
	return &Error{Source: at, Err: invalid}
}
