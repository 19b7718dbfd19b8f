package cluster

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// A faultListener tracks the proxy's TCP connections, so that it can reset or freeze them.
type faultListener struct {
	net.Listener
	mu       sync.Mutex
	refusing bool
	open     map[*faultConn]struct{}
	bytes    atomic.Int64
}

func (l *faultListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		l.mu.Lock()
		c, refusing := &faultConn{Conn: conn, bytes: &l.bytes}, l.refusing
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

func (l *faultListener) refuse(on bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refusing = on
	if on {
		for c := range l.open {
			c.reset()
		}
		clear(l.open)
	}
}

func (l *faultListener) freeze() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.open {
		c.frozen.Store(true)
	}
}

// A faultConn counts its bytes, and discards all traffic once it is frozen.
type faultConn struct {
	net.Conn
	frozen atomic.Bool
	bytes  *atomic.Int64
}

func (c *faultConn) reset() {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = c.Close()
}

func (c *faultConn) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || !c.frozen.Load() {
			c.bytes.Add(int64(n))
			return n, err
		}
	}
}

func (c *faultConn) Write(p []byte) (int, error) {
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
