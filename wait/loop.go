package wait

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/internal/status/diagnose"
	"github.com/upyet/upyet/internal/status/observer"
	"github.com/upyet/upyet/internal/status/probe"
)

const (
	// oneMoment is how far apart reads may be and still count as one look.
	oneMoment = time.Second
	// lastLook is how long the server gets to answer once time has run out.
	lastLook = 3 * time.Second
	// longestLastLook bounds one whose reads queue up for their turns, while their answers keep coming.
	longestLastLook = 30 * time.Second
	// maxBatch bounds the updates taken in between two rounds of judging.
	maxBatch = 1024
)

// A plan is what tells the entry points apart.
type plan struct {
	targets    []Target
	steps      <-chan Step
	halt       func()
	singleLook bool
	overview   bool
	// subjects and see are a Monitor's.
	subjects <-chan Subject
	see      func(Sighting)
}

// A waiter belongs to one goroutine. Others reach it through the mirror and the inbox.
type waiter struct {
	ctx     context.Context
	running sync.WaitGroup
	opts    Options
	plan    plan
	conn    *kube.Conn
	tracker *discovery.Tracker
	mirror  *watchcache.Cache[*entry]
	chain   *observer.Live[*entry]
	inbox   chan func()

	// prober is nil unless the options ask for probes.
	prober *probe.Prober
	trials map[*entry]*trial

	began, deadline time.Time
	// handedOver is when the last step arrived.
	handedOver time.Time
	// changed means that the writer has created or configured something.
	changed bool
	// outOfTime means that no settle time can be waited for.
	outOfTime bool

	roots    []*entry
	steps    map[int]*entry
	peers    map[peerKey]int
	tally    map[standing]int
	skipUsed skipUse

	cluster *diagnose.Cluster
	// puzzles have had a verdict that names no cause since the given time. sweep is set while one is due or running.
	puzzles map[*entry]time.Time
	sweep   *time.Timer
}

func run(ctx context.Context, cfg *rest.Config, opts Options, p plan) (Report, error) {
	w := &waiter{
		opts: opts, plan: p, inbox: make(chan func()), began: time.Now(), outOfTime: opts.Once,
		steps: map[int]*entry{}, peers: map[peerKey]int{}, tally: map[standing]int{}, skipUsed: skipUse{}, puzzles: map[*entry]time.Time{},
		trials: map[*entry]*trial{},
	}
	if opts.Timeout > 0 {
		w.deadline = w.began.Add(opts.Timeout)
	}
	report, err := w.work(ctx, cfg)
	if err != nil {
		return Report{ExitCode: ExitUsage}, err
	}
	err = ctx.Err()
	switch {
	case errors.Is(err, context.Canceled):
		report.ExitCode = ExitInterrupted
	case err != nil && report.ExitCode == ExitOK:
		report.ExitCode = ExitUnknown // It looked done, but that was not confirmed.
	}
	return report, err
}

func (w *waiter) work(ctx context.Context, cfg *rest.Config) (Report, error) {
	if len(w.plan.targets) == 0 && w.plan.steps == nil && w.plan.see == nil {
		return Report{}, errors.New("there is nothing to wait for")
	}
	if w.opts.Probe != nil {
		if err := probe.Options(*w.opts.Probe).Check(); err != nil {
			return Report{}, err
		}
		w.prober = probe.New(probe.Options(*w.opts.Probe))
	}
	var err error
	if w.conn, err = kube.ConnectBounded(cfg, w.inFlight()); err != nil {
		return Report{}, err
	}
	defer w.conn.Close()
	client, err := apis.NewClient(w.conn.Config(), apis.Options{Namespaces: []string{firstNamespace(w.plan.targets)}})
	if err != nil {
		return Report{}, err
	}

	w.cluster = &diagnose.Cluster{Conn: w.conn, APIs: client}
	ctx, cancel := context.WithCancel(ctx)
	w.ctx, w.tracker = ctx, discovery.Start(ctx, client)
	w.mirror = watchcache.New[*entry](ctx, w.conn, w.tracker, !w.opts.Once)
	w.chain = observer.NewLive(w.mirror, w.tracker)
	defer func() {
		cancel()
		if w.sweep != nil {
			w.sweep.Stop()
		}
		w.mirror.Stop()
		w.tracker.Stop()
		w.running.Wait()
	}()
	if err := w.addTargets(ctx, client, w.plan.targets); err != nil {
		return Report{}, err
	}
	if w.plan.see != nil {
		w.monitor()
		return Report{}, nil
	}
	w.loop()
	w.mirror.Stop()
	return w.report(), nil
}

// inFlight is no bound for a Monitor, which has no such option.
func (w *waiter) inFlight() int {
	if w.plan.see != nil {
		return 0
	}
	return cmp.Or(max(w.opts.Concurrency, 0), DefaultConcurrency)
}

func firstNamespace(targets []Target) string {
	for _, t := range targets {
		if t.namespace != "" {
			return t.namespace
		}
	}
	return ""
}

func (w *waiter) loop() {
	// Once there is a reason to stop, it has to survive a read of everything
	// that is sent no earlier than confirmFrom.
	var confirmFrom, giveUp time.Time
	var unread int
	for {
		w.mirror.ProcessQueue(w.visit)
		// A writer that has more to say has the same context and deadline.
		now, writing := time.Now(), w.plan.steps != nil
		switch {
		case !writing && w.ctx.Err() != nil:
			return
		case !giveUp.IsZero():
			left := w.mirror.PendingSince(confirmFrom)
			if left < unread && now.Sub(confirmFrom) < longestLastLook-lastLook {
				giveUp = now.Add(lastLook)
			}
			unread = left
		case !writing && !w.deadline.IsZero() && !now.Before(w.deadline):
			confirmFrom, giveUp, unread = now, now.Add(lastLook), w.mirror.PendingSince(now)
			w.endSettling()
			w.mirror.ProcessQueue(w.visit)
		case !w.decided(now):
			confirmFrom = time.Time{}
		case confirmFrom.IsZero():
			confirmFrom = w.confirmFrom(now)
		}

		if !confirmFrom.IsZero() {
			if w.reprobe(confirmFrom) && w.tally[pending] == 0 && w.mirror.AnsweredSince(confirmFrom) {
				if !writing {
					return
				}
				w.haltWriter()
				confirmFrom = time.Time{}
				continue
			}
			if !giveUp.IsZero() && !now.Before(giveUp) {
				w.mirror.Abandon(confirmFrom)
				w.abandonProbes(confirmFrom)
				w.mirror.ProcessQueue(w.visit)
				return
			}
			w.mirror.Refresh(confirmFrom)
		}
		w.receive(firstAfter(now, w.deadline, giveUp, w.patienceEnds()))
	}
}

func (w *waiter) decided(now time.Time) bool {
	switch {
	case w.plan.steps != nil:
		return w.tally[stuck] > 0 && !w.opts.Once
	case w.opts.Once:
		return w.tally[retrying] == 0 || !now.Before(w.patienceEnds())
	}
	return w.tally[stuck]+w.tally[held] > 0 || w.tally[pending]+w.tally[retrying]+w.tally[open] == 0
}

func (w *waiter) confirmFrom(now time.Time) time.Time {
	if w.opts.Once {
		return latest(w.began, w.handedOver)
	}
	return latest(w.mirror.LastChange(), now.Add(-oneMoment))
}

func (w *waiter) patienceEnds() time.Time {
	return latest(w.began, w.handedOver).Add(kube.StartupGrace)
}

func (w *waiter) patient() bool { return time.Now().Before(w.patienceEnds()) }

// receive waits for news or for the alarm, and then takes in what else is ready.
func (w *waiter) receive(alarm time.Time) {
	var ring <-chan time.Time
	if !alarm.IsZero() {
		ring = time.After(time.Until(alarm))
	}
	var interrupted <-chan struct{}
	if w.plan.steps == nil {
		interrupted = w.ctx.Done()
	}
	select {
	case <-interrupted:
	case <-ring:
	case <-w.mirror.KindsChanged():
		w.mirror.ApplyKinds()
	case call := <-w.inbox:
		call()
	case u := <-w.mirror.Updates():
		w.mirror.Apply(u)
	case step, ok := <-w.plan.steps:
		w.take(step, ok)
	case s, ok := <-w.plan.subjects:
		w.takeSubject(s, ok)
	}
	for range maxBatch {
		select {
		case u := <-w.mirror.Updates():
			w.mirror.Apply(u)
		case step, ok := <-w.plan.steps:
			w.take(step, ok)
		case s, ok := <-w.plan.subjects:
			w.takeSubject(s, ok)
		default:
			return
		}
	}
}

// post runs a call in the waiter's goroutine, unless the wait ends first.
func (w *waiter) post(call func()) {
	select {
	case w.inbox <- call:
	case <-w.ctx.Done():
	}
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// firstAfter is the earliest of the times that is still to come, or zero.
func firstAfter(now time.Time, times ...time.Time) time.Time {
	var first time.Time
	for _, t := range times {
		if t.After(now) && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
