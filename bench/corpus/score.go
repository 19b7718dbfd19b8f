package corpus

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

// Answer is what a classifier says of an object.
type Answer struct {
	Available, Untrackable bool
	Text                   string
}

// Classifier judges one object, with nothing else to go by.
type Classifier func(*unstructured.Unstructured) Answer

// Upyet judges as "upyet status --local" does.
func Upyet(rules *health.Rules) Classifier {
	return func(obj *unstructured.Unstructured) Answer {
		item := wait.Saved([]*unstructured.Unstructured{obj}, wait.Options{Rules: rules}).Items[0]
		return Answer{
			Available: item.State == health.Available, Untrackable: item.State == health.Untrackable,
			Text: fmt.Sprintf("%s (%s): %s", item.State, item.DecidedBy, item.Message),
		}
	}
}

// Kstatus counts Current as available, and an error as not.
func Kstatus(obj *unstructured.Unstructured) Answer {
	result, err := status.Compute(obj)
	if err != nil {
		return Answer{Text: err.Error()}
	}
	return Answer{Available: result.Status == status.CurrentStatus, Text: result.Status.String() + ": " + result.Message}
}

// Share is a count out of a total.
type Share struct{ Count, Of int }

// Percent is 0 of none.
func (s Share) Percent() float64 { return 100 * float64(s.Count) / float64(max(s.Of, 1)) }

func (s Share) String() string { return fmt.Sprintf("%.1f%% (%d/%d)", s.Percent(), s.Count, s.Of) }

func (s *Share) add(counts bool) {
	if s.Of++; counts {
		s.Count++
	}
}

// Miss is a case on which a classifier and the label disagree.
type Miss struct {
	Case
	Answer
}

// Score is how a classifier did.
type Score struct {
	// Agreement is of all cases: available exactly when labelled Healthy.
	Agreement Share
	// FalseReady is of the cases that are not Healthy, and Recognised of those that are.
	FalseReady, Recognised Share
	Untrackable            Share
	Misses                 []Miss
}

// Measure runs a classifier on every case.
func Measure(cases []Case, classify Classifier) (s Score) {
	for _, c := range cases {
		answer, healthy := classify(c.Object), c.Label == Healthy
		s.Agreement.add(answer.Available == healthy)
		s.Untrackable.add(answer.Untrackable)
		if healthy {
			s.Recognised.add(answer.Available)
		} else {
			s.FalseReady.add(answer.Available)
		}
		if answer.Available != healthy {
			s.Misses = append(s.Misses, Miss{c, answer})
		}
	}
	return s
}
