package cluster

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// links are the proxy's TCP connections.
type links struct {
	net.Listener
	mu       sync.Mutex
	refusing bool
	open     map[*link]struct{}
	bytes    atomic.Int64
}

func (l *links) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		l.mu.Lock()
		c, refusing := &link{Conn: conn, bytes: &l.bytes}, l.refusing
		if !refusing {
			l.open[c] = struct{}{}
		}
		l.mu.Unlock()
		if !refusing {
			return c, nil
		}
		c.reset()
	}
}

func (l *links) refuse(on bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusing = on; on {
		for c := range l.open {
			c.reset()
		}
		clear(l.open)
	}
}

func (l *links) freeze() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.open {
		c.frozen.Store(true)
	}
}

type link struct {
	net.Conn
	frozen atomic.Bool
	bytes  *atomic.Int64
}

func (c *link) reset() {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = c.Close()
}

func (c *link) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || !c.frozen.Load() {
			c.bytes.Add(int64(n))
			return n, err
		}
	}
}

func (c *link) Write(p []byte) (int, error) {
	if c.frozen.Load() {
		return len(p), nil
	}
	c.bytes.Add(int64(len(p)))
	return c.Conn.Write(p)
}

// A stream is one response in flight.
type stream struct {
	http.ResponseWriter
	cut             context.CancelFunc
	watch           bool
	accepted, muted atomic.Bool
}

func (s *stream) WriteHeader(code int) {
	s.accepted.Store(code == http.StatusOK)
	s.ResponseWriter.WriteHeader(code)
}

func (s *stream) Write(p []byte) (int, error) {
	if s.muted.Load() {
		return len(p), nil
	}
	return s.ResponseWriter.Write(p)
}

func (s *stream) Unwrap() http.ResponseWriter { return s.ResponseWriter }
