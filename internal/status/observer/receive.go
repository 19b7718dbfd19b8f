package observer

import (
	"context"
	"time"
)

// maxBatch bounds the updates that are applied without blocking before the caller gets to Sync.
const maxBatch = 1024

// Wait blocks until there may be something to Sync, until the deadline if that is not zero, or until ctx ends.
func (o *Observer) Wait(ctx context.Context, deadline time.Time) {
	Receive[struct{}](ctx, o, deadline, nil, nil)
}

// Receive is Wait for a caller that has a channel of its own, which may be nil. It also returns after
// it has passed one or more inputs to handle, which may call Set and Remove. It reports whether the channel is closed.
func Receive[T any](ctx context.Context, o *Observer, deadline time.Time, inputs <-chan T, handle func(T)) (closed bool) {
	var expired <-chan time.Time
	if !deadline.IsZero() {
		expired = time.After(time.Until(deadline))
	}
	receive := func(input T, ok bool) {
		if ok {
			handle(input)
		} else {
			closed, inputs = true, nil
		}
	}
	select {
	case <-ctx.Done():
	case <-expired:
	case <-o.cache.KindsChanged():
		o.cache.ApplyKinds()
	case call := <-o.calls:
		call()
	case u := <-o.cache.Updates():
		o.cache.Apply(u)
	case input, ok := <-inputs:
		receive(input, ok)
	}
	for range maxBatch {
		select {
		case u := <-o.cache.Updates():
			o.cache.Apply(u)
		case input, ok := <-inputs:
			receive(input, ok)
		default:
			return closed
		}
	}
	return closed
}
