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
	// secondLookAfter outlasts the moment in which a starting server answers 404.
	secondLookAfter = 250 * time.Millisecond
	// unconfirmedAfter is how long discovery must go on denying a kind that may
	// not be listed. It ends before a command would give up on the refusal.
	unconfirmedAfter = kube.StartupGrace - time.Second
)

// Options configure a Client.
type Options struct {
	// Namespaces are where to list a namespaced kind to confirm that it has
	// gone, for callers that may not list it everywhere. The first that is not
	// forbidden counts.
	Namespaces []string
}

// Client asks one cluster. It is safe for concurrent use.
type Client struct {
	conn *kube.Conn
	opts Options

	mu sync.Mutex
	// present holds the last Present result of each question, which is held
	// to a higher standard before it turns Absent.
	present map[string]*sighting
}

type sighting struct {
	Result
	// deniedSince is when discovery dropped a kind that may not be listed.
	deniedSince time.Time
}

// NewClient sends nothing. A request fails after 10s of silence, or after
// cfg.Timeout if that is set.
func NewClient(cfg *rest.Config, opts Options) (*Client, error) {
	conn, err := kube.Connect(cfg)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, opts: opts, present: map[string]*sighting{}}, nil
}

// Close releases the client's connections.
func (c *Client) Close() { c.conn.Close() }

// Check looks once, and gives one Result for each kind, in order. Kinds in
// one group version share a request. A kind that this Client has seen Present
// turns Absent only after a second look, and a list that also gets 404. Where
// that list is forbidden, discovery has to keep to its answer for four seconds.
func (c *Client) Check(ctx context.Context, kinds ...Kind) []Result {
	return c.check(ctx, newLook(ctx, c.conn), kinds)
}

func (c *Client) check(ctx context.Context, first *look, kinds []Kind) []Result {
	second := newLook(ctx, c.conn)
	results := make([]Result, len(kinds))
	var wg sync.WaitGroup
	for i, kind := range kinds {
		wg.Go(func() {
			result := first.at(kind)
			if was, ok := c.recall(kind); ok && lost(was, result) {
				result = c.confirmGone(ctx, second, kind, was)
			}
			c.remember(kind, result)
			results[i] = result
		})
	}
	wg.Wait()
	return results
}

// lost also covers a fall to another version, which a stray 404 would cause just as well.
func lost(was, now Result) bool {
	return now.State != Unknown && !slices.Contains(now.Versions, was.Resource.Version)
}

func (c *Client) confirmGone(ctx context.Context, second *look, kind Kind, was Result) Result {
	if !kube.Sleep(ctx, secondLookAfter, nil) {
		return unknown(ctx.Err())
	}
	result := second.at(kind)
	if !lost(was, result) {
		return result
	}
	switch err := c.touch(ctx, was.Resource); {
	case err == nil:
		return was
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err) && c.deniedFor(kind) >= unconfirmedAfter && c.started(ctx) == nil:
		return result
	default:
		result = unknown(err)
		result.Message = fmt.Sprintf("discovery no longer lists %s, and a list to confirm that failed: %s", kind, result.Message)
		return result
	}
}

func (c *Client) touch(ctx context.Context, r Resource) (err error) {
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

func (c *Client) recall(kind Kind) (Result, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.present[kind.String()]; s != nil {
		return s.Result, true
	}
	return Result{}, false
}

func (c *Client) deniedFor(kind Kind) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.present[kind.String()]
	if s == nil {
		return 0
	}
	if s.deniedSince.IsZero() {
		s.deniedSince = time.Now()
	}
	return time.Since(s.deniedSince)
}

func (c *Client) remember(kind Kind, result Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch s := c.present[kind.String()]; {
	case result.State == Present:
		c.present[kind.String()] = &sighting{Result: result}
	case result.State == Absent:
		delete(c.present, kind.String())
	case s != nil && result.Reason != Forbidden:
		s.deniedSince = time.Time{}
	}
}
