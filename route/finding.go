package route

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
)

// maxTopCauses is how many broken links a verdict lists as causes, each with its own causes below it.
const maxTopCauses = 5

// A finding is the verdict on one link.
type finding struct {
	health.Verdict
	// err is the Source's, if that made it Unknown.
	err error
	// probeable marks a finding that is not Available, but would be if a real request were answered.
	probeable bool
}

func newFinding(state health.State, reason health.Reason, format string, args ...any) finding {
	return finding{Verdict: health.Verdict{State: state, Reason: reason, DecidedBy: health.BuiltIn}}.withMessage(format, args...)
}

func available(reason health.Reason, format string, args ...any) finding {
	return newFinding(health.Available, reason, format, args...)
}

func notYet(reason health.Reason, format string, args ...any) finding {
	return newFinding(health.NotYet, reason, format, args...)
}

func malformed(err error) finding {
	return newFinding(health.Unknown, health.MalformedObject, "%v", err)
}

// unreadable returns the finding on a link for which find returned an error.
func unreadable(what string, err error) finding {
	switch {
	case errors.Is(err, ErrLeftOut):
		return newFinding(health.Untrackable, NotFollowed, "%s was not followed", what).warn("%s: not checked, as %v", what, err)
	case errors.Is(err, errMalformed):
		return malformed(err)
	}
	f := newFinding(health.Unknown, Unreadable, "cannot read %s: %v", what, err)
	f.err = err
	return f
}

// availableIfLeftOut accepts a link that was left out. It is for links that a controller's status already covers.
func (f finding) availableIfLeftOut() finding {
	if f.Reason == NotFollowed {
		f.State = health.Available
	}
	return f
}

func (f finding) ok() bool { return f.State == health.Available }

func (f finding) result() Result { return Result{Verdict: f.Verdict, Err: f.err} }

func (f finding) withMessage(format string, args ...any) finding {
	f.Message = health.OneLine(fmt.Sprintf(format, args...))
	return f
}

func (f finding) warn(format string, args ...any) finding {
	return f.withWarnings(health.OneLine(fmt.Sprintf(format, args...)))
}

func (f finding) withWarnings(warnings ...string) finding {
	f.Warnings = appendUnique(slices.Clip(f.Warnings), warnings...)
	return f
}

// warnUnreadable warns that objects which would only have added causes could not be read.
func (f finding) warnUnreadable(what string, err error) finding {
	if errors.Is(err, health.ErrPending) {
		return f
	}
	return f.warn("%s cannot be read, so a cause may not be shown: %v", what, err)
}

func (f finding) markProbeable() finding {
	f.probeable = true
	return f
}

// An objectRef identifies an object in a chain.
type objectRef struct {
	kind            schema.GroupKind
	namespace, name string
}

func (j *judge) cause(target objectRef, v health.Verdict) health.Cause {
	c := health.Cause{Kind: target.kind.Kind, Name: target.name, Reason: v.Reason, Message: v.Message}
	if target.namespace != j.namespace {
		c.Namespace = target.namespace
	}
	return c
}

// displayName returns text such as "Gateway infra/public", with no namespace if it is the judged object's.
func (j *judge) displayName(target objectRef) string {
	if target.namespace == j.namespace || target.namespace == "" {
		return target.kind.Kind + " " + target.name
	}
	return target.kind.Kind + " " + target.namespace + "/" + target.name
}

// asCause lists a finding on another object as a cause, with that finding's own causes below it.
func (j *judge) asCause(target objectRef, f finding) finding {
	if f.ok() || f.State == health.Unknown || f.Reason == NotFollowed {
		return f
	}
	causes := []health.Cause{j.cause(target, f.Verdict)}
	for _, below := range f.Causes {
		below.Depth++
		causes = append(causes, below)
	}
	f.Causes = causes
	return f
}

func severity(f finding) int {
	return slices.Index([]health.State{health.Available, health.Untrackable, health.Suspended, health.NotYet, health.Unknown, health.Failed}, f.State)
}

// worst returns the first of the worst findings, with the warnings and the causes of all.
func worst(links ...finding) finding {
	links = slices.Clone(links)
	slices.SortStableFunc(links, func(a, b finding) int { return severity(b) - severity(a) })
	f := links[0]
	f.Causes, f.Warnings = nil, nil
	topCauses := 0
	for _, link := range links {
		f.Warnings = appendUnique(f.Warnings, link.Warnings...)
		f.probeable = f.probeable && (link.ok() || link.probeable)
		keep := false
		for _, c := range link.Causes {
			if c.Depth == 0 {
				keep = topCauses < maxTopCauses && !slices.ContainsFunc(f.Causes, func(have health.Cause) bool { return sameCause(have, c) })
				if keep {
					topCauses++
				}
			}
			if keep {
				f.Causes = append(f.Causes, c)
			}
		}
	}
	return f
}

func sameCause(a, b health.Cause) bool {
	return a.Kind == b.Kind && a.Namespace == b.Namespace && a.Name == b.Name && a.Message == b.Message
}

// maxWarnings keeps a verdict short, and its cost linear, where thousands of paths each have one.
const maxWarnings = 20

func appendUnique(have []string, more ...string) []string {
	for _, s := range more {
		if len(have) < maxWarnings && !slices.Contains(have, s) {
			have = append(have, s)
		}
	}
	return have
}

// plural returns text such as "1 rule" or "2 rules".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// formatList joins the first few names, or returns "none".
func formatList(names []string) string {
	const most = 6
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
