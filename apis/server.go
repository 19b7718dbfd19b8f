package apis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/version"

	"github.com/upyet/upyet/internal/kube"
)

// WaitForServer returns nil once the API server answers, even if only with
// 401 or 403. A 429, a 5xx or a page from something else is no answer. It returns
// the last failure after limit, or ctx's error when that ends. With no limit it
// sends one request.
func (c *Client) WaitForServer(ctx context.Context, limit time.Duration) error {
	bounded := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	var backoff kube.Backoff
	var last error
	for {
		info, err := kube.Document[version.Info](bounded, c.conn, "/version", "")
		if err == nil && info.GitVersion == "" {
			err = kube.ErrMalformed
		}
		if err == nil || apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
			return nil
		}
		if last == nil || bounded.Err() == nil {
			last = err
		}
		if limit > 0 && kube.Sleep(bounded, backoff.Next(err), nil) {
			continue
		}
		if ctx.Err() != nil {
			return fmt.Errorf("wait for the API server: %w", ctx.Err())
		}
		return fmt.Errorf("wait for the API server: gave up after %s: %w", max(limit, 0), kube.Described{Err: last})
	}
}

// checkStarted gets /livez, which is plain text, and fails until the server's
// start-up hooks have run. Before that, discovery lacks the custom kinds.
// A proxy may hide or forbid the path for good, so that counts as passing.
func (c *Client) checkStarted(ctx context.Context) error {
	_, err := kube.Document[json.RawMessage](ctx, c.conn, "/livez", "")
	switch code := kube.Status(err).Code; {
	case code >= http.StatusInternalServerError:
		return apierrors.NewServiceUnavailable("it is still starting, or is unhealthy")
	case code == http.StatusTooManyRequests, code == 0 && !errors.Is(err, kube.ErrMalformed):
		return err
	}
	return nil
}
