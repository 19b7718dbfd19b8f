package wait

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/observer"
)

// at returns the time that many seconds into a wait.
func at(seconds float64) time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(seconds * float64(time.Second)))
}

func TestStopRule(t *testing.T) {
	var (
		finished = stopRule{deadline: at(60), decide: whenFinished}
		endless  = stopRule{decide: whenFinished}
		once     = stopRule{decide: whenRead}

		watching, done = stopState{}, stopState{phase: phaseDone}
		confirming     = func(since float64) stopState { return stopState{phase: phaseConfirming, since: at(since)} }
		succeeding     = func(since float64) stopState {
			return stopState{phase: phaseConfirming, since: at(since), success: true}
		}
		final = func(giveUp float64, lists int) stopState {
			return stopState{phase: phaseFinalRead, since: at(60), giveUpAt: at(giveUp), unreadLists: lists}
		}
		abandoned = stopState{phase: phaseDone, since: at(60)}
		unread    = func(lists int) observer.Unread { return observer.Unread{Any: true, Lists: lists} }

		allDone, oneWaiting, oneFailed = counts{done: 2}, counts{done: 1, waiting: 1}, counts{failed: 1, waiting: 1}
	)
	for name, c := range map[string]struct {
		rule   stopRule
		state  stopState
		in     stopInput
		next   stopState
		action action
	}{
		"a row that is not done keeps it watching": {finished, watching, stopInput{now: at(9), counts: oneWaiting}, watching, actWait},
		"so does one with no answer yet":           {finished, watching, stopInput{now: at(9), counts: counts{done: 1, pending: 1}}, watching, actWait},
		"so does one that cannot be read":          {finished, watching, stopInput{now: at(9), counts: counts{done: 1, retrying: 1}}, watching, actWait},
		"no deadline is none":                      {endless, watching, stopInput{now: at(1e6), counts: oneWaiting}, watching, actWait},

		"success needs a read after the last change": {finished, watching, stopInput{now: at(9), counts: allDone, lastChange: at(8.5)}, succeeding(8.5), actCheck},
		"and one that is at most a second old":       {finished, watching, stopInput{now: at(9), counts: allDone, lastChange: at(2)}, succeeding(8), actCheck},
		"one failure is a reason to stop":            {finished, watching, stopInput{now: at(9), counts: oneFailed}, confirming(8), actCheck},
		"so is a row that nobody will write":         {finished, watching, stopInput{now: at(9), counts: counts{blocked: 1, waiting: 1}}, confirming(8), actCheck},

		"what is unread is requested":             {finished, succeeding(8), stopInput{now: at(9), counts: allDone, unread: unread(1)}, succeeding(8), actResync},
		"a probe or a kind is no list but counts": {finished, succeeding(8), stopInput{now: at(9), counts: allDone, unread: unread(0)}, succeeding(8), actResync},
		"a failure waits for pending rows":        {finished, confirming(8), stopInput{now: at(9), counts: counts{failed: 1, pending: 1}}, confirming(8), actResync},
		"a harmless change keeps the cutoff":      {finished, succeeding(8), stopInput{now: at(12), counts: allDone, unread: unread(1), lastChange: at(12)}, succeeding(8), actResync},
		"a failure that heals moves it":           {finished, confirming(8), stopInput{now: at(9), counts: allDone, lastChange: at(9)}, succeeding(9), actCheck},
		"a read that disagrees starts over":       {finished, succeeding(8), stopInput{now: at(9), counts: oneWaiting}, watching, actWait},
		"a confirmed success ends it":             {finished, succeeding(8), stopInput{now: at(9), counts: allDone}, done, actStop},
		"a confirmed failure ends it":             {finished, confirming(8), stopInput{now: at(9), counts: oneFailed}, done, actStop},

		"the deadline starts the final read":   {finished, watching, stopInput{now: at(60), counts: oneWaiting}, final(63, math.MaxInt), actEndSettling},
		"even in the middle of confirming":     {finished, succeeding(59), stopInput{now: at(60), counts: allDone}, final(63, math.MaxInt), actEndSettling},
		"an answered final read ends it":       {finished, final(63, 1), stopInput{now: at(61), counts: oneWaiting}, done, actStop},
		"silence does not renew its time":      {finished, final(63, 2), stopInput{now: at(62), counts: allDone, unread: unread(2)}, final(63, 2), actResync},
		"nor does more to read":                {finished, final(63, 2), stopInput{now: at(62), counts: allDone, unread: unread(3)}, final(63, 3), actResync},
		"an answer does":                       {finished, final(63, 2), stopInput{now: at(62), counts: allDone, unread: unread(1)}, final(65, 1), actResync},
		"but not beyond the limit":             {finished, final(89, 2), stopInput{now: at(87), counts: allDone, unread: unread(1)}, final(89, 1), actResync},
		"what is unread by then is abandoned":  {finished, final(63, 2), stopInput{now: at(63), counts: allDone, unread: unread(2)}, abandoned, actAbandon},
		"a pending row is not waited for ever": {finished, final(63, 0), stopInput{now: at(63), counts: counts{pending: 1}}, abandoned, actAbandon},

		"the context ends it while watching":    {finished, watching, stopInput{now: at(9), counts: oneWaiting, canceled: true}, done, actStop},
		"the context ends it in the final read": {finished, final(63, 2), stopInput{now: at(61), unread: unread(2), canceled: true}, done, actStop},
		"done is final":                         {finished, done, stopInput{now: at(9), counts: oneWaiting}, done, actStop},

		"a writer may add to a success":        {finished, watching, stopInput{now: at(9), counts: allDone, writing: true}, watching, actWait},
		"or write a blocked row":               {finished, watching, stopInput{now: at(9), counts: counts{blocked: 1}, writing: true}, watching, actWait},
		"it minds the deadline itself":         {finished, watching, stopInput{now: at(61), counts: oneWaiting, writing: true}, watching, actWait},
		"and the context":                      {finished, watching, stopInput{now: at(9), counts: oneWaiting, writing: true, canceled: true}, watching, actWait},
		"a failure is confirmed for a writer":  {finished, watching, stopInput{now: at(9), counts: oneFailed, writing: true}, confirming(8), actCheck},
		"which is not halted before that":      {finished, confirming(8), stopInput{now: at(9), counts: oneFailed, writing: true, unread: unread(1)}, confirming(8), actResync},
		"and is halted then, as the wait runs": {finished, confirming(8), stopInput{now: at(9), counts: oneFailed, writing: true}, watching, actHaltWriter},

		"one read takes any state":          {once, watching, stopInput{now: at(1), counts: oneWaiting, lastInput: at(0), lastChange: at(1)}, confirming(0), actCheck},
		"but needs every answer":            {once, confirming(0), stopInput{now: at(9), counts: counts{pending: 1}, lastInput: at(0)}, confirming(0), actResync},
		"it retries a failed request":       {once, watching, stopInput{now: at(4), counts: counts{retrying: 1}, lastInput: at(0)}, watching, actWait},
		"for five seconds":                  {once, watching, stopInput{now: at(5), counts: counts{retrying: 1}, lastInput: at(0)}, confirming(0), actCheck},
		"it reads after the last write":     {once, watching, stopInput{now: at(9), counts: allDone, lastInput: at(7)}, succeeding(7), actCheck},
		"and halts no writer for a failure": {once, watching, stopInput{now: at(9), counts: oneFailed, writing: true}, watching, actWait},
	} {
		t.Run(name, func(t *testing.T) {
			if next, act := c.rule.next(c.state, c.in); next != c.next || act != c.action {
				t.Errorf("got %+v and action %d, want %+v and action %d", next, act, c.next, c.action)
			}
		})
	}
}

func TestOnlyASuccessRepeatsItsProbes(t *testing.T) {
	s := stopState{phase: phaseConfirming, since: at(8)}
	for c, probes := range map[counts]time.Time{
		{done: 1}: at(8), {done: 1, pending: 1}: at(8),
		{done: 1, failed: 1}: {}, {done: 1, blocked: 1}: {}, {done: 1, waiting: 1}: {}, {done: 1, retrying: 1}: {},
	} {
		if got, want := s.cutoff(c), (observer.Cutoff{Reads: at(8), Probes: probes}); got != want {
			t.Errorf("%+v: got %+v, want %+v", c, got, want)
		}
	}
}

// A simulation is a cluster with some objects, a server that may be slow or silent, and perhaps a writer.
type simulation struct {
	*rand.Rand
	now time.Time
	// rows holds each object's class, as counts of one.
	rows []counts
	// readAt is when the last answered read of each object was sent. sentAt is the same for one in flight, or zero.
	readAt, sentAt        []time.Time
	lastChange, lastInput time.Time
	// doneSince is when the rows last became all done.
	doneSince                time.Time
	silentFrom, writingUntil time.Time
}

func newSimulation(seed uint64) *simulation {
	s := &simulation{Rand: rand.New(rand.NewPCG(seed, 0)), now: at(0), lastInput: at(0)}
	for range 1 + s.IntN(12) {
		s.rows, s.readAt, s.sentAt = append(s.rows, counts{pending: 1}), append(s.readAt, time.Time{}), append(s.sentAt, s.now)
	}
	s.silentFrom = at(s.Float64() * 120)
	if s.IntN(3) == 0 {
		s.writingUntil = at(s.Float64() * 40)
	}
	return s
}

func (s *simulation) counts() (sum counts) {
	for _, c := range s.rows {
		sum = counts{sum.pending + c.pending, sum.retrying + c.retrying, sum.waiting + c.waiting, sum.done + c.done, sum.failed + c.failed, sum.blocked + c.blocked}
	}
	return sum
}

func (s *simulation) succeeded() bool { return s.counts().done == len(s.rows) }

func (s *simulation) input(state stopState) stopInput {
	in := stopInput{now: s.now, counts: s.counts(), lastChange: s.lastChange, lastInput: s.lastInput, writing: s.now.Before(s.writingUntil)}
	for _, read := range s.readAt {
		if read.IsZero() || read.Before(state.since) {
			in.unread = observer.Unread{Any: true, Lists: in.unread.Lists + 1}
		}
	}
	return in
}

func (s *simulation) resync(since time.Time) {
	for i := range s.rows {
		if s.readAt[i].Before(since) && s.sentAt[i].IsZero() {
			s.sentAt[i] = s.now
		}
	}
}

// wait advances to the next answer or change, or to the earliest of wake and the writer's end. It reports false if nothing will ever happen.
func (s *simulation) wait(wake time.Time) bool {
	if s.now.Before(s.writingUntil) && (wake.IsZero() || s.writingUntil.Before(wake)) {
		wake = s.writingUntil
	}
	next := s.now.Add(time.Duration(1 + s.Int64N(int64(time.Second))))
	if next.After(s.silentFrom) || !wake.IsZero() && wake.Before(next) {
		s.now = wake
		if wake.Equal(s.writingUntil) {
			s.lastInput = wake
		}
		return !wake.IsZero()
	}
	s.now = next
	i, before := s.IntN(len(s.rows)), s.succeeded()
	switch {
	case !s.sentAt[i].IsZero():
		s.readAt[i], s.sentAt[i] = s.sentAt[i], time.Time{}
		if s.rows[i].pending > 0 {
			s.rows[i] = s.randomClass()
		}
	case s.IntN(2) == 0 && s.rows[i].blocked == 0:
		s.rows[i], s.lastChange = s.randomClass(), s.now
	}
	if !before && s.succeeded() {
		s.doneSince = s.now
	}
	return true
}

func (s *simulation) randomClass() counts {
	switch n := s.IntN(40); {
	case n == 0:
		return counts{failed: 1}
	case n < 3:
		return counts{retrying: 1}
	case n < 8:
		return counts{waiting: 1}
	}
	return counts{done: 1}
}

// checkConfirmed fails unless every object was read after the change that completed the success, and at most maxReadAge before that was noticed.
func (s *simulation) checkConfirmed(t *testing.T, seed uint64, changedAt time.Time) {
	for i, read := range s.readAt {
		if read.Before(changedAt) || read.Before(s.doneSince.Add(-maxReadAge)) {
			t.Fatalf("seed %d: a success rests on a read of object %d from %v, though something changed at %v", seed, i, read, changedAt)
		}
	}
}

func TestStopRuleOnRandomClusters(t *testing.T) {
	var successes, abandoned, halts int
	for seed := range uint64(3000) {
		s := newSimulation(seed)
		rule := stopRule{deadline: at(30), decide: whenFinished}
		if seed%4 == 0 {
			rule.decide = whenRead
		}
		var state stopState
		var act action
		var changedAt time.Time
		for calls := 0; state.phase != phaseDone; calls++ {
			in := s.input(state)
			if !s.succeeded() || s.doneSince.Equal(s.now) {
				changedAt = s.lastChange
			}
			state, act = rule.next(state, in)
			switch {
			case calls > 10000:
				t.Fatalf("seed %d: the rule spins in %+v", seed, state)
			case state.phase == phaseDone && in.writing:
				t.Fatalf("seed %d: it ended before the writer did", seed)
			case act == actHaltWriter && (in.counts.failed == 0 || in.unread.Any):
				t.Fatalf("seed %d: it halted the writer with no confirmed failure: %+v", seed, in)
			case act == actHaltWriter:
				halts++
				for i, c := range s.rows {
					s.rows[i].failed, s.rows[i].blocked = 0, c.blocked+c.failed
				}
			case act == actResync:
				s.resync(state.since)
				fallthrough
			case act == actWait:
				if !s.wait(rule.wakeAt(state, in)) {
					t.Fatalf("seed %d: it would wait for ever in %+v", seed, state)
				}
			}
		}

		if limit := latest(rule.deadline, s.writingUntil).Add(maxFinalRead); s.now.After(limit) {
			t.Fatalf("seed %d: it ended %s too late", seed, s.now.Sub(limit))
		}
		early := s.now.Before(rule.deadline)
		switch c := s.counts(); {
		case act == actAbandon:
			abandoned++
		case c.pending > 0:
			t.Fatalf("seed %d: it stopped with %+v", seed, c)
		case seed%4 == 0:
			if early && c.retrying > 0 && s.now.Sub(s.lastInput) < kube.StartupGrace {
				t.Fatalf("seed %d: a single read did not retry", seed)
			}
		case early && s.succeeded():
			successes++
			s.checkConfirmed(t, seed, changedAt)
		case early && c.failed+c.blocked == 0:
			t.Fatalf("seed %d: it gave up before the deadline with %+v", seed, c)
		case !early:
			s.doneSince = time.Time{}
			s.checkConfirmed(t, seed, rule.deadline)
		}
	}
	if min(successes, abandoned, halts) < 50 {
		t.Errorf("the simulation met only %d successes, %d abandoned reads and %d halts", successes, abandoned, halts)
	}
}
