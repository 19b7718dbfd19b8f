package spool_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/upyet/upyet/internal/cli/spool"
)

const patience = time.Minute

// A slowStream takes some time for each write, on the clock of a synctest bubble.
type slowStream struct {
	delay time.Duration
	text  strings.Builder
}

func (s *slowStream) Write(p []byte) (int, error) {
	<-time.After(s.delay)
	return s.text.Write(p)
}

func write(s *spool.Spool, priority spool.Priority, text string) {
	_, _ = io.WriteString(s.Writer(priority), text)
}

func TestSlowReaderLosesOnlyProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stream := &slowStream{delay: patience / 2}
		s, report := spool.New(stream), strings.Repeat("r", 20000)
		for range 3 {
			write(s, spool.Progress, "progress ")
			write(s, spool.Message, "warning ")
		}
		write(s, spool.Result, report)
		err := s.Flush(t.Context(), patience)
		if got := stream.text.String(); err != nil || got != "progress warning warning warning "+report {
			t.Errorf("%v, and got %.80q", err, got)
		}
	})
}

func TestFlushGivesUpOnAStalledReader(t *testing.T) {
	for name, c := range map[string]struct {
		priority      spool.Priority
		timeout, want time.Duration
	}{
		"progress is not worth a wait": {spool.Progress, time.Hour, spool.Grace},
		"a message is":                 {spool.Message, time.Hour, patience},
		"but not beyond the timeout":   {spool.Message, 5 * time.Second, 5 * time.Second},
		"the last words get a chance":  {spool.Message, 0, spool.Grace},
	} {
		synctest.Test(t, func(t *testing.T) {
			reader, writer := io.Pipe()
			defer func() { _ = reader.Close() }()
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			defer cancel()
			s, started := spool.New(writer), time.Now()
			write(s, spool.Progress, "first")
			write(s, c.priority, "second")
			if err := s.Flush(ctx, patience); !errors.Is(err, spool.ErrStalled) || time.Since(started) != c.want {
				t.Errorf("%s: %v after %s", name, err, time.Since(started))
			}
		})
	}
}

func TestBacklogOfProgressIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stream := &slowStream{delay: time.Millisecond}
		s, line := spool.New(stream), strings.Repeat("p", 1<<19)
		for range 5 {
			write(s, spool.Progress, line)
		}
		write(s, spool.Message, "warning")
		if err := s.Flush(t.Context(), patience); err != nil || stream.text.String() != line+line+"warning" {
			t.Errorf("%v, and got %d bytes", err, stream.text.Len())
		}
	})
}
