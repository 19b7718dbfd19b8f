package apis

import (
	"slices"
	"strings"
)

// Need is a Kind, or several joined by All and Any.
type Need interface {
	// Kinds are those that the need names, each once.
	Kinds() []Kind
	// State combines the states of the kinds.
	State(of func(Kind) State) State
	String() string

	sealed()
}

// All is Absent if any of the needs is, and Present if all of them are.
// Otherwise it is Unknown.
func All(needs ...Need) Need { return junction{"all", Absent, Present, slices.Clone(needs)} }

// Any is Present if any of the needs is, and Absent if all of them are.
// Otherwise it is Unknown.
func Any(needs ...Need) Need { return junction{"any", Present, Absent, slices.Clone(needs)} }

// Kinds makes a Kind a Need.
func (k Kind) Kinds() []Kind { return []Kind{k} }

// State makes a Kind a Need.
func (k Kind) State(of func(Kind) State) State { return of(k) }

func (Kind) sealed() {}

type junction struct {
	name string
	// One part in the decisive state settles the whole; the other state takes all parts.
	decisive, unanimous State
	parts               []Need
}

func (j junction) Kinds() []Kind {
	var kinds []Kind
	seen := map[string]bool{}
	for _, part := range j.parts {
		for _, kind := range part.Kinds() {
			if !seen[kind.String()] {
				seen[kind.String()] = true
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

func (j junction) State(of func(Kind) State) State {
	state := j.unanimous
	for _, part := range j.parts {
		if s := part.State(of); s == j.decisive {
			return s
		} else if s != j.unanimous {
			state = Unknown
		}
	}
	return state
}

func (j junction) String() string {
	names := make([]string, len(j.parts))
	for i, part := range j.parts {
		names[i] = part.String()
	}
	return j.name + " of (" + strings.Join(names, ", ") + ")"
}

func (junction) sealed() {}
