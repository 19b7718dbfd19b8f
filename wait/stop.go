package wait

import (
	"math"
	"time"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/observer"
)

const (
	// maxReadAge is how old a read may be and still confirm a verdict, if nothing has changed since.
	maxReadAge = time.Second
	// finalReadTimeout is how long the server gets to answer after the deadline. Each answer renews it,
	// as reads queue up behind the limit on concurrent requests, until maxFinalRead has passed in all.
	finalReadTimeout = 3 * time.Second
	maxFinalRead     = 30 * time.Second
)

// A phase is how close a wait is to its end.
type phase int

const (
	// phaseWatching has no reason to stop.
	phaseWatching phase = iota
	// phaseConfirming has one, which must survive a fresh read of everything: a silent watch looks like an idle one.
	phaseConfirming
	// phaseFinalRead is past the deadline, and reads everything once more for the report.
	phaseFinalRead
	phaseDone
)

// An action is what the stop rule asks of the loop.
type action int

const (
	// actWait waits for a change.
	actWait action = iota
	// actResync requests again what is older than the cutoff, and waits.
	actResync
	// actCheck calls the rule again at once, as the cutoff has moved.
	actCheck
	// actEndSettling cuts the settle times short, and calls the rule again at once.
	actEndSettling
	// actHaltWriter makes the failures final, tells the writer, and calls the rule again at once.
	actHaltWriter
	// actAbandon turns what is older than the cutoff into a timeout, and ends the wait.
	actAbandon
	// actStop ends the wait.
	actStop
)

// counts holds the number of rows in each class.
type counts struct{ pending, retrying, waiting, done, failed, blocked int }

// allDone ignores pending rows, which the callers test for themselves.
func (c counts) allDone() bool { return c.retrying+c.waiting+c.failed+c.blocked == 0 }

// stopState is what the stop rule remembers. The zero value is the start of a wait.
type stopState struct {
	phase phase
	// since is the time from which reads count, in phaseConfirming and phaseFinalRead.
	since time.Time
	// success means that what is being confirmed is a success.
	success bool
	// giveUpAt and unreadLists track the progress of the final read.
	giveUpAt    time.Time
	unreadLists int
}

// cutoff returns how recent the verdicts' inputs must be. A wait that does not succeed anyway repeats no probe.
func (s stopState) cutoff(c counts) observer.Cutoff {
	if !c.allDone() {
		return observer.Cutoff{Reads: s.since}
	}
	return observer.Cutoff{Reads: s.since, Probes: s.since}
}

// stopInput is the present, as the stop rule needs to know it.
type stopInput struct {
	now    time.Time
	counts counts
	// unread is what is older than the state's cutoff.
	unread observer.Unread
	// lastChange is when something that had been read last changed.
	lastChange time.Time
	// lastInput is when the wait began, or its last Step arrived.
	lastInput time.Time
	// writing means that more Steps may come. The writer has the same context
	// and deadline, so neither ends the wait before the writer does.
	writing bool
	// canceled means that the context has ended.
	canceled bool
}

// retriesEnd returns the time until which a single read tries failed requests again.
func (in stopInput) retriesEnd() time.Time { return in.lastInput.Add(kube.StartupGrace) }

// A stopRule decides when a wait ends. It does no I/O, and reads no clock.
type stopRule struct {
	// deadline is zero if there is none.
	deadline time.Time
	// decide reports whether there is a reason to stop, and from when on reads confirm it.
	decide func(stopInput) (since time.Time, decided bool)
}

// whenFinished stops when every row is done, or one can never be.
func whenFinished(in stopInput) (since time.Time, decided bool) {
	since = latest(in.lastChange, in.now.Add(-maxReadAge))
	c := in.counts
	if in.writing {
		return since, c.failed > 0
	}
	return since, c.failed+c.blocked > 0 || c.pending == 0 && c.allDone()
}

// whenRead stops when every row has been read once.
func whenRead(in stopInput) (since time.Time, decided bool) {
	return in.lastInput, !in.writing && (in.counts.retrying == 0 || !in.now.Before(in.retriesEnd()))
}

// next returns the next state, and what to do.
func (r stopRule) next(s stopState, in stopInput) (stopState, action) {
	switch {
	case s.phase == phaseDone, in.canceled && !in.writing:
		return stopState{phase: phaseDone}, actStop
	case s.phase == phaseFinalRead:
		return finalRead(s, in)
	case !in.writing && !r.deadline.IsZero() && !in.now.Before(r.deadline):
		return stopState{phase: phaseFinalRead, since: in.now, giveUpAt: in.now.Add(finalReadTimeout), unreadLists: math.MaxInt}, actEndSettling
	}

	// A success needs reads from after the change that completed it. Later changes that leave
	// it a success do not move the cutoff: on a busy cluster the wait would never end.
	since, decided := r.decide(in)
	wasSuccess := s.success
	s.success = in.counts.pending == 0 && in.counts.allDone()
	switch {
	case !decided:
		return stopState{phase: phaseWatching}, actWait
	case s.phase == phaseWatching, s.success && !wasSuccess:
		return stopState{phase: phaseConfirming, since: since, success: s.success}, actCheck
	case !confirmed(in):
		return s, actResync
	case in.writing:
		return stopState{phase: phaseWatching}, actHaltWriter
	}
	return stopState{phase: phaseDone}, actStop
}

func finalRead(s stopState, in stopInput) (stopState, action) {
	if in.unread.Lists < s.unreadLists && in.now.Sub(s.since) < maxFinalRead-finalReadTimeout {
		s.giveUpAt = in.now.Add(finalReadTimeout)
	}
	s.unreadLists = in.unread.Lists
	switch {
	case confirmed(in):
		return stopState{phase: phaseDone}, actStop
	case !in.now.Before(s.giveUpAt):
		return stopState{phase: phaseDone, since: s.since}, actAbandon
	}
	return s, actResync
}

func confirmed(in stopInput) bool { return in.counts.pending == 0 && !in.unread.Any }

// wakeAt returns the next time at which the rule may decide differently though nothing changes, or zero.
func (r stopRule) wakeAt(s stopState, in stopInput) (first time.Time) {
	for _, t := range []time.Time{r.deadline, s.giveUpAt, in.retriesEnd()} {
		if t.After(in.now) && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
