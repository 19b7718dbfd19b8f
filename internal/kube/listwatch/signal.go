package listwatch

import "context"

// Signal wakes a goroutine. Signals that are sent before it wakes count as one.
// A nil Signal never delivers.
type Signal chan struct{}

// NewSignal returns a Signal with nothing pending.
func NewSignal() Signal { return make(Signal, 1) }

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Interrupt calls f with a context that a signal cancels, and reports whether it received one.
func (s Signal) Interrupt(ctx context.Context, f func(context.Context)) bool {
	if s == nil {
		f(ctx)
		return false
	}
	ctx, cancel := context.WithCancel(ctx)
	received := make(chan bool)
	go func() {
		select {
		case <-s:
			cancel()
			received <- true
		case <-ctx.Done():
			received <- false
		}
	}()
	f(ctx)
	cancel()
	return <-received
}
