package operand

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/health"
)

// The reasons of a condition that is about no single operand.
const (
	OperandsAvailable health.Reason = "OperandsAvailable"
	NoOperands        health.Reason = "NoOperands"
)

const (
	// recheckPeriod is how often an operand that is not available is checked. A pod can fail with no change to its workload.
	recheckPeriod = 10 * time.Second
	// maxNamed is how many operands a condition's message names.
	maxNamed = 5
)

// Item is the verdict on one operand.
type Item struct {
	Kind, Namespace, Name string
	health.Verdict
}

// Report is the result of a Check.
type Report struct {
	// Items are in the order of the operands.
	Items []Item
	// RequeueAfter is for the reconcile's Result. It is zero if no verdict will
	// change without a change to an operand, which the controller should watch.
	RequeueAfter time.Duration
}

func requeueAfter(items []Item, now time.Time) (after time.Duration) {
	atMost := func(d time.Duration) { after = min(cmp.Or(after, d), d) }
	for _, item := range items {
		if item.State != health.Available && item.State != health.Untrackable {
			atMost(recheckPeriod)
		}
		if !item.Recheck.IsZero() {
			atMost(max(item.Recheck.Sub(now), time.Second))
		}
	}
	return after
}

// Condition returns the report as a condition for an object of that generation.
// It is True if every operand is Available, and False if one is known not to be.
// Otherwise it is Unknown: an operand could not be read or is Untrackable, or
// there are none. The reason is that of the worst operand, and the message
// names the worst few, each with its first cause and warning.
func (r Report) Condition(conditionType string, generation int64) metav1.Condition {
	c := metav1.Condition{Type: conditionType, Status: metav1.ConditionUnknown, ObservedGeneration: generation}
	problems := slices.DeleteFunc(slices.Clone(r.Items), func(item Item) bool { return item.State == health.Available })
	switch {
	case len(r.Items) == 0:
		c.Reason, c.Message = string(NoOperands), "there are no operands to check"
		return c
	case len(problems) == 0:
		c.Status, c.Reason, c.Message = metav1.ConditionTrue, string(OperandsAvailable), "every operand is available"
		if warned := slices.DeleteFunc(slices.Clone(r.Items), func(item Item) bool { return len(item.Warnings) == 0 }); len(warned) > 0 {
			c.Message += "; " + describe(warned)
		}
		return c
	}

	slices.SortStableFunc(problems, func(a, b Item) int { return cmp.Compare(rank(a.State), rank(b.State)) })
	worst := problems[0]
	if worst.State != health.Unknown && worst.State != health.Untrackable {
		c.Status = metav1.ConditionFalse
	}
	c.Reason, c.Message = string(worst.Reason.Or(health.NotReady)), describe(problems)
	return c
}

// describe names the first few items.
func describe(items []Item) string {
	var messages []string
	for _, item := range items[:min(len(items), maxNamed)] {
		messages = append(messages, item.describe())
	}
	if more := len(items) - maxNamed; more > 0 {
		messages = append(messages, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(messages, "; ")
}

// rank is 0 for the worst state.
func rank(state health.State) int {
	return slices.Index([]health.State{
		health.Failed, health.Missing, health.Terminating, health.Suspended, health.NotYet, health.Unknown, health.Untrackable,
	}, state)
}

func (i Item) describe() string {
	if i.Kind == "" {
		return i.Message
	}
	text := fmt.Sprintf("%s/%s is %s: %s", i.Kind, i.Name, i.State, i.Message)
	if len(i.Causes) > 0 && !strings.Contains(i.Message, i.Causes[0].Message) {
		text += fmt.Sprintf(" (%s/%s: %s)", i.Causes[0].Kind, i.Causes[0].Name, i.Causes[0].Message)
	}
	if len(i.Warnings) > 0 {
		text += " (" + i.Warnings[0] + ")"
	}
	return text
}
