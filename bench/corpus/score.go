package corpus

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

// Answer is a classifier's result for one object.
type Answer struct {
	Available, Untrackable bool
	Text                   string
}

// Classifier judges one object, without any related objects.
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

// Percent returns the share as a percentage, or 0 if the total is zero.
func (s Share) Percent() float64 { return 100 * float64(s.Count) / float64(max(s.Of, 1)) }

func (s Share) String() string { return fmt.Sprintf("%.1f%% (%d/%d)", s.Percent(), s.Count, s.Of) }

func (s *Share) add(counts bool) {
	s.Of++
	if counts {
		s.Count++
	}
}

// Miss is a case on which a classifier and the label disagree.
type Miss struct {
	Case
	Answer
}

// Score is the result of one classifier on a set of cases.
type Score struct {
	// Agreement is the share of all cases that are judged available exactly when they are labelled Healthy.
	Agreement Share
	// FalseReady and Recognised are the shares judged available, of the unhealthy and of the Healthy cases.
	FalseReady, Recognised Share
	// Passing is the share of the unhealthy cases that exit 0: those judged available or untrackable.
	Passing Share
	Misses  []Miss

	passingByVendor map[string]Share
}

// MeanPassing returns the mean of Passing over the vendors, in percent, so that one with many cases weighs no more than another.
func (s Score) MeanPassing() (mean float64) {
	for _, share := range s.passingByVendor {
		mean += share.Percent() / float64(len(s.passingByVendor))
	}
	return mean
}

// Measure runs a classifier on every case.
func Measure(cases []Case, classify Classifier) (s Score) {
	s.passingByVendor = map[string]Share{}
	for _, c := range cases {
		answer, healthy := classify(c.Object), c.Label == Healthy
		s.Agreement.add(answer.Available == healthy)
		if healthy {
			s.Recognised.add(answer.Available)
		} else {
			s.FalseReady.add(answer.Available)
			passes, ofVendor := answer.Available || answer.Untrackable, s.passingByVendor[c.vendor()]
			s.Passing.add(passes)
			ofVendor.add(passes)
			s.passingByVendor[c.vendor()] = ofVendor
		}
		if answer.Available != healthy || answer.Untrackable {
			s.Misses = append(s.Misses, Miss{c, answer})
		}
	}
	return s
}
