package kube

import (
	"net/http"
	"sync"
	"time"
)

// A serverClock reads the API server's time from the Date header of its responses.
type serverClock struct {
	next http.RoundTripper

	mu             sync.Mutex
	date, received time.Time
}

func (c *serverClock) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := c.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.date, c.received = date, time.Now()
	}
	return resp, nil
}

// ServerTime returns what the API server's clock shows at a local time. It may
// be a second behind, and is never ahead. It is zero until the first response.
func (c *Conn) ServerTime(local time.Time) time.Time {
	c.clock.mu.Lock()
	defer c.clock.mu.Unlock()
	if c.clock.date.IsZero() {
		return time.Time{}
	}
	return c.clock.date.Add(local.Sub(c.clock.received))
}
