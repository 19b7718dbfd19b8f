package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/upyet/upyet/manifest"
)

// timeout is a command's --timeout, which also covers reading its input.
type timeout struct {
	// limit is not positive if there is none.
	limit   time.Duration
	started time.Time
	// reading is the time that the input has taken.
	reading time.Duration
}

func startTimeout(flags *pflag.FlagSet) timeout {
	limit, _ := flags.GetDuration("timeout") // Not every command has the flag.
	return timeout{limit: limit, started: time.Now()}
}

// left returns what reading has left of the limit. It is zero only if there is no limit.
func (t *timeout) left() time.Duration {
	if t.limit <= 0 {
		return 0
	}
	return max(t.limit-t.reading, time.Nanosecond)
}

// read calls load with a context that ends at the limit, and counts the time that it takes.
func (t *timeout) read(ctx context.Context, load func(context.Context) error) error {
	if t.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, t.left())
		defer cancel()
	}
	started := time.Now()
	err := load(ctx)
	t.reading += time.Since(started)
	if err == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	late := &manifest.Error{Err: fmt.Errorf("the input did not end within --timeout %s, so nothing was sent", t.limit)}
	if cause, ok := errors.AsType[*manifest.Error](err); ok {
		late.Source = cause.Source
	}
	return late
}
