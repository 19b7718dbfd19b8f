package apis

import (
	"slices"
	"strings"
)

// Need is a Kind, or several joined by All and Any.
type Need interface {
	// Kinds returns the kinds that the need names, each once.
	Kinds() []Kind
	// State combines the states of the kinds.
	State(of func(Kind) State) State
	String() string

	sealed()
}

// All is Absent if any of the needs is, and Present if all of them are.
// Otherwise it is Unknown.
func All(needs ...Need) Need { return composite{"all", Absent, Present, slices.Clone(needs)} }

// Any is Present if any of the needs is, and Absent if all of them are.
// Otherwise it is Unknown.
func Any(needs ...Need) Need { return composite{"any", Present, Absent, slices.Clone(needs)} }

// Kinds implements Need.
func (k Kind) Kinds() []Kind { return []Kind{k} }

// State implements Need.
func (k Kind) State(of func(Kind) State) State { return of(k) }

func (Kind) sealed() {}

// A composite is the result of All or Any.
type composite struct {
	name string
	// One part in the decisive state decides the whole; the unanimous state takes all parts.
	decisive, unanimous State
	parts               []Need
}

func (c composite) Kinds() []Kind {
	var kinds []Kind
	seen := map[string]bool{}
	for _, part := range c.parts {
		for _, kind := range part.Kinds() {
			if !seen[kind.String()] {
				seen[kind.String()] = true
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

func (c composite) State(of func(Kind) State) State {
	state := c.unanimous
	for _, part := range c.parts {
		s := part.State(of)
		if s == c.decisive {
			return s
		}
		if s != c.unanimous {
			state = Unknown
		}
	}
	return state
}

func (c composite) String() string {
	names := make([]string, len(c.parts))
	for i, part := range c.parts {
		names[i] = part.String()
	}
	return c.name + " of (" + strings.Join(names, ", ") + ")"
}

func (composite) sealed() {}
