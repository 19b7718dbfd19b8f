package manifest

import (
	"context"
	"io"
)

// untilDone runs read, and abandons it if ctx ends first. After an error the
// caller must not touch what read writes to, as read may still be running.
func untilDone(ctx context.Context, name string, read func() error) error {
	var err error
	if ctx.Err() == nil {
		done := make(chan error, 1)
		go func() { done <- read() }()
		select {
		case err = <-done:
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return errorAt(Source{File: name}, "reading it did not finish: %w", ctx.Err())
	}
	return err
}

// A contextReader keeps an abandoned read from taking the rest of a stream.
type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
