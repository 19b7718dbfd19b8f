// Package spool writes to a stream in the background, so that a reader that has stopped never
// holds up the program. It never reorders what it writes.
package spool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

// Grace is how long Flush waits for what is not worth holding up the program.
const Grace = time.Second

// chunkSize is a page of a pipe. Writing no more at once tells a slow reader from a stalled one.
const chunkSize = 4096

// ErrStalled means that Flush gave up.
var ErrStalled = errors.New("nothing reads it")

// Priority says how readily text is dropped.
type Priority int

const (
	// Progress is dropped above a backlog of 1 MiB, and when it delays a Flush.
	Progress Priority = iota
	// Message is dropped above a backlog of 16 MiB, which bounds the memory of a program that runs for months.
	Message
	// Result is never dropped.
	Result
)

var maxBacklog = map[Priority]int{Progress: 1 << 20, Message: 16 << 20}

// A Spool is the queue of one stream. It is safe for concurrent use.
type Spool struct {
	to io.Writer

	mu sync.Mutex
	// jobs[0] is running. There is a goroutine only while there are jobs.
	jobs    []job
	backlog [Result + 1]int
	// advanced is closed and replaced when a job has finished.
	advanced chan struct{}
	err      error
}

type job struct {
	priority Priority
	size     int
	run      func() error
}

// New returns a Spool that writes to the stream.
func New(to io.Writer) *Spool { return &Spool{to: to, advanced: make(chan struct{})} }

// Writer returns a writer that never blocks or fails, and whose writes do not interleave with others.
func (s *Spool) Writer(priority Priority) io.Writer { return writer{s, priority} }

type writer struct {
	spool    *Spool
	priority Priority
}

func (w writer) Write(p []byte) (int, error) {
	size := chunkSize
	if w.priority != Result {
		size = max(len(p), 1) // A line is written whole, or not at all.
	}
	var jobs []job
	for chunk := range slices.Chunk(bytes.Clone(p), size) {
		jobs = append(jobs, job{w.priority, len(chunk), func() error {
			_, err := w.spool.to.Write(chunk)
			return err
		}})
	}
	w.spool.add(w.priority, jobs...)
	return len(p), nil
}

// Do queues a function that writes to the stream by other means.
func (s *Spool) Do(f func()) {
	s.add(Result, job{priority: Result, run: func() error { f(); return nil }})
}

// Redirect changes the destination of everything that is written after it.
func (s *Spool) Redirect(to io.Writer) { s.Do(func() { s.to = to }) }

func (s *Spool) add(priority Priority, jobs ...job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(jobs) == 0 || priority != Result && s.backlog[priority] >= maxBacklog[priority] {
		return
	}
	if len(s.jobs) == 0 {
		go s.drain(jobs[0])
	}
	s.jobs = append(s.jobs, jobs...)
	for _, j := range jobs {
		s.backlog[priority] += j.size
	}
}

func (s *Spool) drain(j job) {
	for more := true; more; {
		j, more = s.advance(j.run())
	}
}

// advance records the end of the running job, and returns the next.
func (s *Spool) advance(err error) (next job, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backlog[s.jobs[0].priority] -= s.jobs[0].size
	s.jobs[0] = job{}
	s.jobs, s.err = s.jobs[1:], cmp.Or(s.err, err)
	close(s.advanced)
	s.advanced = make(chan struct{})
	if len(s.jobs) == 0 {
		return job{}, false
	}
	return s.jobs[0], true
}

// Flush waits until everything is written, and returns the first error of any write. It gives up
// when the reader has taken nothing for as long as patience. That shrinks to Grace once ctx is
// done, or if only progress is left.
func (s *Spool) Flush(ctx context.Context, patience time.Duration) error {
	done, late, since := ctx.Done(), time.After(Grace), time.Now()
	for {
		s.mu.Lock()
		idle, advanced, err := len(s.jobs) == 0, s.advanced, s.err
		s.mu.Unlock()
		if idle {
			return err
		}
		select {
		case <-advanced:
			since = time.Now()
		case <-late:
			if !s.dropProgress() {
				patience = Grace
			}
		case <-done:
			done, patience = nil, Grace
		case <-time.After(patience - time.Since(since)):
			return ErrStalled
		}
	}
}

// dropProgress drops the progress that is queued, and reports whether anything else is.
func (s *Spool) dropProgress() (more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var kept []job
	for i, j := range s.jobs {
		if i > 0 && j.priority == Progress {
			s.backlog[Progress] -= j.size
		} else {
			kept = append(kept, j)
		}
	}
	s.jobs = kept
	return slices.ContainsFunc(kept, func(j job) bool { return j.priority != Progress })
}
