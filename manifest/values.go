package manifest

import (
	"encoding/base64"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A position is where in a document a node is being read.
type position struct {
	depth int
	// alias is the outermost alias that is being expanded, if any.
	alias *yaml.Node
	// dataDepth is the depth of the outermost mapping named data or stringData, if any.
	dataDepth int
}

// value converts a node to the types that an Unstructured holds.
func (f *file) value(n *yaml.Node, pos position) (any, error) {
	pos.depth++
	if pos.depth > maxDepth {
		return nil, tooDeepError(f.at(n))
	}
	if err := f.chargeAlias(n, pos); err != nil {
		return nil, err
	}
	switch n.Kind {
	case yaml.AliasNode:
		if pos.alias == nil {
			pos.alias = n
		}
		return f.value(n.Alias, pos)
	case yaml.MappingNode:
		return f.mapping(n, pos)
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			value, err := f.value(item, pos)
			if err != nil {
				return nil, err
			}
			list[i] = value
		}
		return list, nil
	default:
		value, err := f.scalar(n)
		if text, isText := value.(string); isText {
			value = f.strings.share(text)
		}
		return value, err
	}
}

// chargeAlias counts a node against the budget if it is part of an alias's expansion.
func (f *file) chargeAlias(n *yaml.Node, pos position) error {
	if pos.alias == nil {
		return nil
	}
	f.budget.aliasBytes -= nodeBytes + len(n.Value)
	if f.budget.aliasBytes < 0 {
		return errorAt(f.at(pos.alias), "aliases expand %w of %d MiB", errLimit, maxAliasBytes/mebibyte)
	}
	return nil
}

func (f *file) scalar(n *yaml.Node) (any, error) {
	if n.Style&yaml.TaggedStyle != 0 {
		switch n.ShortTag() {
		case "!!str", "!!timestamp", "!!value":
			return n.Value, nil
		case "!!int", "!!float", "!!bool", "!!null":
		case "!!binary":
			data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(n.Value), ""))
			if err != nil {
				return nil, errorAt(f.at(n), "a !!binary value is not base64")
			}
			return string(data), nil
		default:
			return nil, errorAt(f.at(n), "Kubernetes knows no custom YAML tags; quote a value that begins with !")
		}
	} else if n.Style != 0 {
		return n.Value, nil
	}
	value := resolvePlain(n.Value)
	if number, ok := value.(float64); ok && (math.IsInf(number, 0) || math.IsNaN(number)) {
		return nil, errorAt(f.at(n), "JSON has no infinity or NaN; quote the value")
	}
	return value, nil
}

var floatPattern = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

// resolvePlain resolves an unquoted scalar by the rules of YAML 1.1, which kubectl follows.
func resolvePlain(s string) any {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return math.NaN()
	}
	digits := s
	switch {
	case strings.ContainsRune("0123456789+-", rune(s[0])):
		digits = strings.ReplaceAll(s, "_", "")
		if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return n
		}
		if !floatPattern.MatchString(digits) {
			return s
		}
	case s[0] != '.':
		return s
	}
	n, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil:
		return s
	case n == math.Trunc(n) && math.Abs(n) < 1<<63:
		return int64(n) // JSON cannot tell 2.0 from 2.
	}
	return n
}
