// Package blocking bounds a call that takes no context, such as opening a named pipe.
package blocking

import (
	"cmp"
	"context"
)

// Call returns the error of f, or that of ctx if ctx has ended. In that case f may
// still be running, so the caller must not touch what it writes to.
func Call(ctx context.Context, f func() error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	done := make(chan error, 1)
	go func() { done <- f() }()
	select {
	case err := <-done:
		return cmp.Or(ctx.Err(), err)
	case <-ctx.Done():
		return ctx.Err()
	}
}
