package apis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/internal/kube"
)

// secondLookAfter outlasts the moment in which a starting server answers 404.
const secondLookAfter = 250 * time.Millisecond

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
	present map[string]Result
}

// NewClient sends nothing. A request fails after 10s of silence, or after
// cfg.Timeout if that is set.
func NewClient(cfg *rest.Config, opts Options) (*Client, error) {
	conn, err := kube.Connect(cfg)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, opts: opts, present: map[string]Result{}}, nil
}

// Close releases the client's connections.
func (c *Client) Close() { c.conn.Close() }

// Check looks once, and gives one Result for each kind, in order. Kinds in
// one group version share a request. A kind that this Client has seen Present
// turns Absent only after a second look, and a list that also gets 404.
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
	case apierrors.IsNotFound(err):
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
		err = c.conn.Touch(ctx, kube.Collection{Resource: r.GroupVersionResource(), Namespace: namespace, MetadataOnly: true})
		if !apierrors.IsForbidden(err) {
			break
		}
	}
	return err
}

func (c *Client) recall(kind Kind) (Result, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	result, ok := c.present[kind.String()]
	return result, ok
}

func (c *Client) remember(kind Kind, result Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch result.State {
	case Present:
		c.present[kind.String()] = result
	case Absent:
		delete(c.present, kind.String())
	case Unknown:
	}
}

// at answers for one kind. Named versions are asked alongside the group's
// list of versions, so that the common case takes one round trip.
func (l *look) at(kind Kind) Result {
	if err := checkNames(kind); err != nil {
		return unknown(err)
	}
	for _, version := range kind.Versions {
		l.version(schema.GroupVersion{Group: kind.Group, Version: version})
	}
	group := l.group(kind.Group).get()
	versions := slices.Clone(kind.Versions)
	for _, version := range group.value {
		if !slices.Contains(versions, version) {
			versions = append(versions, version)
			l.version(schema.GroupVersion{Group: kind.Group, Version: version})
		}
	}
	findings := make([]finding, len(versions))
	for i, version := range versions {
		listed := l.version(schema.GroupVersion{Group: kind.Group, Version: version}).get()
		findings[i] = finding{version: version, err: listed.err}
		findings[i].resource, findings[i].listed = lookUp(listed.value, kind.Kind)
	}
	return decide(kind, findings, group.err)
}

// A finding is what one version of a group says about a kind.
type finding struct {
	version  string
	resource Resource
	listed   bool
	err      error
}

// decide takes the findings for the kind's own versions first, then the group's others.
func decide(kind Kind, findings []finding, groupErr error) Result {
	var served []string
	for _, f := range findings {
		if f.listed {
			served = append(served, f.version)
		}
	}
	named := len(kind.Versions) > 0
	var doubt error
	if named {
		findings = findings[:len(kind.Versions)]
	} else {
		doubt = groupErr
	}
	for _, f := range findings {
		if f.listed {
			return present(f.resource, served)
		}
		if f.err != nil && doubt == nil {
			doubt = f.err
		}
		if doubt != nil && named {
			break // A better version may be served, so a worse one is no answer.
		}
	}

	name := Kind{Group: kind.Group, Kind: kind.Kind}
	var result Result
	switch {
	case doubt != nil:
		result = unknown(doubt)
	case len(served) > 0:
		result = Result{State: Absent, Reason: VersionNotServed, Message: fmt.Sprintf(
			"%s is served as %s, not %s", name, strings.Join(served, ", "), strings.Join(kind.Versions, " or "))}
	default:
		result = Result{State: Absent, Reason: KindNotServed, Message: fmt.Sprintf("the cluster does not serve %s", name)}
	}
	result.Versions = served
	return result
}

func present(r Resource, versions []string) Result {
	return Result{State: Present, Reason: Served, Message: "served as " + strings.Join(versions, ", "), Versions: versions, Resource: r}
}

func unknown(err error) Result {
	return Result{State: Unknown, Reason: Reason(kube.Classify(err)), Message: kube.Describe(err), Err: err}
}

// checkNames keeps a group or a version from changing the path that is asked.
func checkNames(kind Kind) error {
	for _, segment := range append([]string{kind.Group}, kind.Versions...) {
		if len(rest.IsValidPathSegmentName(segment)) > 0 {
			return apierrors.NewBadRequest(fmt.Sprintf("%q is not a valid API group or version", segment))
		}
	}
	return nil
}
