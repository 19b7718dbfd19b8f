package apis

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/kube"
)

const (
	// recheckDelay outlasts the moment in which a starting server answers 404.
	recheckDelay = 250 * time.Millisecond
	// absentAfter is how long a kind that may not be listed must be missing from
	// discovery to be Absent. It ends before a command would give up on the 403.
	absentAfter = kube.StartupGrace - time.Second
)

// Options configure a Client.
type Options struct {
	// Namespaces are where to list a namespaced kind to confirm that it has
	// gone, for callers that may not list it everywhere. The first that is not
	// forbidden counts.
	Namespaces []string
}

// Client reads the discovery of one cluster. It is safe for concurrent use.
type Client struct {
	conn *kube.Conn
	opts Options

	mu sync.Mutex
	// present holds the last Present result of each kind. Such a kind turns
	// Absent only once that is confirmed.
	present map[string]*lastPresent
}

type lastPresent struct {
	Result
	// missingSince is when discovery dropped a kind that may not be listed.
	missingSince time.Time
}

// NewClient returns a Client, and sends no request. A request fails after 10s
// without a byte from the server, or after cfg.Timeout if that is set.
func NewClient(cfg *rest.Config, opts Options) (*Client, error) {
	conn, err := kube.Connect(cfg)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, opts: opts, present: map[string]*lastPresent{}}, nil
}

// Close releases the client's connections.
func (c *Client) Close() { c.conn.Close() }

// Check reads discovery once, and returns one Result for each kind, in order.
// Kinds in one group version share a request. A kind that this Client has seen
// Present turns Absent only after a second read, and a list that also gets 404.
// Where that list is forbidden, discovery has to omit the kind for four seconds.
func (c *Client) Check(ctx context.Context, kinds ...Kind) []Result {
	return c.check(ctx, newSnapshot(ctx, c.conn), kinds)
}

func (c *Client) check(ctx context.Context, first *snapshot, kinds []Kind) []Result {
	second := newSnapshot(ctx, c.conn)
	results := make([]Result, len(kinds))
	var wg sync.WaitGroup
	for i, kind := range kinds {
		wg.Go(func() {
			result := first.resolve(kind)
			if was, ok := c.lastResult(kind); ok && versionGone(was, result) {
				result = c.confirmGone(ctx, second, kind, was)
			}
			c.record(kind, result)
			results[i] = result
		})
	}
	wg.Wait()
	return results
}

// versionGone reports whether the version that was in use is no longer listed. That
// includes a fallback to another version, which a stray 404 would cause just as well.
func versionGone(was, now Result) bool {
	return now.State != Unknown && !slices.Contains(now.Versions, was.Resource.Version)
}

func (c *Client) confirmGone(ctx context.Context, second *snapshot, kind Kind, was Result) Result {
	if !kube.Sleep(ctx, recheckDelay, nil) {
		return unknown(ctx.Err())
	}
	result := second.resolve(kind)
	if !versionGone(was, result) {
		return result
	}
	switch err := c.listOne(ctx, was.Resource); {
	case err == nil:
		return was
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err) && c.missingFor(kind) >= absentAfter && c.checkStarted(ctx) == nil:
		return result
	default:
		result = unknown(err)
		result.Message = fmt.Sprintf("discovery no longer lists %s, and a list to confirm that failed: %s", kind, result.Message)
		return result
	}
}

// listOne lists a resource in the first namespace where that is not forbidden.
func (c *Client) listOne(ctx context.Context, r Resource) (err error) {
	namespaces := c.opts.Namespaces
	if !r.Namespaced || len(namespaces) == 0 {
		namespaces = []string{""}
	}
	for _, namespace := range namespaces {
		err = c.conn.ListOne(ctx, kube.Collection{Resource: r.GroupVersionResource(), Namespace: namespace, MetadataOnly: true})
		if !apierrors.IsForbidden(err) {
			break
		}
	}
	return err
}

func (c *Client) lastResult(kind Kind) (Result, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.present[kind.String()]; s != nil {
		return s.Result, true
	}
	return Result{}, false
}

// missingFor returns how long the kind has been missing from discovery, counted from the first call.
func (c *Client) missingFor(kind Kind) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.present[kind.String()]
	if s == nil {
		return 0
	}
	if s.missingSince.IsZero() {
		s.missingSince = time.Now()
	}
	return time.Since(s.missingSince)
}

func (c *Client) record(kind Kind, result Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch s := c.present[kind.String()]; {
	case result.State == Present:
		c.present[kind.String()] = &lastPresent{Result: result}
	case result.State == Absent:
		delete(c.present, kind.String())
	case s != nil && result.Reason != Forbidden:
		s.missingSince = time.Time{}
	}
}
