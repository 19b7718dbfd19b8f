package observer

import (
	"context"
	"time"

	"github.com/upyet/upyet/internal/kube/watchcache"
)

// maxBatch bounds the updates that are applied without blocking before the caller gets to Sync.
const maxBatch = 1024

// Wait blocks until there may be something to Sync, until the deadline if that is not zero, or until
// ctx ends. While pods keep changing it returns up to maxJudgingDelay late, so that one Sync covers many events.
func (o *Observer) Wait(ctx context.Context, deadline time.Time) {
	Receive[struct{}](ctx, o, deadline, nil, nil)
}

// Receive is Wait for a caller that has a channel of its own, which may be nil. It also returns after
// it has passed one or more inputs to handle, which may call Set and Remove. It reports whether the channel is closed.
func Receive[T any](ctx context.Context, o *Observer, deadline time.Time, inputs <-chan T, handle func(T)) (closed bool) {
	r := &receiver[T]{o: o, inputs: inputs, handle: handle}
	r.block(ctx, deadline)
	r.drain()
	if due := o.throttle.notBefore; deadline.IsZero() || due.Before(deadline) {
		deadline = due
	}
	for !r.urgent && time.Now().Before(deadline) {
		r.block(ctx, deadline)
		r.drain()
	}
	return r.closed
}

// A receiver is one call of Receive.
type receiver[T any] struct {
	o      *Observer
	inputs <-chan T
	handle func(T)
	closed bool
	// urgent means that something has been received whose judging may not be deferred.
	urgent bool
	// synced means that an update has had to wait for a Sync.
	synced bool
}

// block receives one thing.
func (r *receiver[T]) block(ctx context.Context, deadline time.Time) {
	var expired <-chan time.Time
	if !deadline.IsZero() {
		expired = time.After(time.Until(deadline))
	}
	select {
	case u := <-r.o.cache.Updates():
		r.apply(u)
		return
	case input, ok := <-r.inputs:
		r.input(input, ok)
	case <-r.o.cache.KindsChanged():
		r.o.cache.ApplyKinds()
	case call := <-r.o.calls:
		call()
	case <-expired:
	case <-ctx.Done():
	}
	r.urgent = true
}

// drain receives what is ready.
func (r *receiver[T]) drain() {
	for range maxBatch {
		select {
		case u := <-r.o.cache.Updates():
			r.apply(u)
		case input, ok := <-r.inputs:
			r.input(input, ok)
		default:
			return
		}
	}
}

func (r *receiver[T]) input(input T, ok bool) {
	r.urgent = true
	if ok {
		r.handle(input)
	} else {
		r.closed, r.inputs = true, nil
	}
}

// apply first judges what the update would overwrite. Once is enough to make up for deferring. What is
// queued after that is a backlog, and judging between its updates could make the verdicts fall ever further behind.
func (r *receiver[T]) apply(u watchcache.Update) {
	event, obj := u.Event()
	if !r.synced && r.o.unjudged.overwrittenBy(event, obj) {
		r.o.Sync()
		r.synced, r.urgent = true, true
	}
	r.o.cache.Apply(u)
	r.o.unjudged.add(obj)
	if !canDefer(event, obj, r.o.opts.Rules) {
		r.urgent, r.o.throttle.urgentAt = true, time.Now()
	}
}
