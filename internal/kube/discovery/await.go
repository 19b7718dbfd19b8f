package discovery

import (
	"context"
	"time"

	"github.com/upyet/upyet/apis"
)

// Await is AwaitAll for one kind.
func Await(ctx context.Context, tracker *apis.Tracker, kind apis.Kind, since time.Time, until func(Answer) bool) (answer Answer, ok bool) {
	answers, ok := AwaitAll(ctx, tracker, []apis.Kind{kind}, since, func(answers []Answer) bool {
		return until == nil || until(answers[0])
	})
	return answers[0], ok
}

// AwaitAll waits until every kind has an answer that was requested no earlier
// than since, and until accepts those answers. A zero since allows any answer,
// and a nil until accepts the first ones. Otherwise until is called whenever
// the tracker gets an answer for any kind, so it may see the same ones again.
//
// A kind that is not tracked yet is from now on, until it is Present.
//
// If ctx ends first, ok is false, and each kind that still lacks such an answer
// has Unanswered(since).
func AwaitAll(ctx context.Context, tracker *apis.Tracker, kinds []apis.Kind, since time.Time, until func([]Answer) bool) (answers []Answer, ok bool) {
	for _, kind := range kinds {
		tracker.Recheck(kind, since)
	}
	for {
		answered := tracker.Answered()
		answers, complete := answersSince(tracker, kinds, since)
		if complete && (until == nil || until(answers)) {
			return answers, true
		}
		select {
		case <-answered:
		case <-ctx.Done():
			return answers, false
		}
	}
}

func answersSince(tracker *apis.Tracker, kinds []apis.Kind, since time.Time) (answers []Answer, complete bool) {
	answers, complete = make([]Answer, len(kinds)), true
	for i, answer := range tracker.Latest(kinds...) {
		answers[i] = Answer(answer)
		if answer.Asked.IsZero() || answer.Asked.Before(since) {
			answers[i], complete = Unanswered(since), false
			answers[i].Kind = answer.Kind
		}
	}
	return answers, complete
}
