package apis

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/version"

	"github.com/upyet/upyet/internal/kube"
)

// WaitForServer returns nil once the API server answers, even if only with
// 401 or 403. A 429, a 5xx or a page from something else is no answer. It gives
// up after limit, with the last failure, or with ctx's error when that ends.
func (c *Client) WaitForServer(ctx context.Context, limit time.Duration) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var backoff kube.Backoff
	var last error
	for {
		info, err := kube.Document[version.Info](bounded, c.conn, "/version", "")
		if err == nil && info.GitVersion == "" {
			err = kube.ErrGarbled
		}
		if err == nil || apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
			return nil
		}
		if last == nil || bounded.Err() == nil {
			last = err
		}
		if kube.Sleep(bounded, backoff.Next(err), nil) {
			continue
		}
		if ctx.Err() != nil {
			return fmt.Errorf("wait for the API server: %w", ctx.Err())
		}
		return fmt.Errorf("wait for the API server: gave up after %s: %s", limit, kube.Describe(last))
	}
}

// started asks /livez, which is plain text, and fails until the server's
// start-up hooks have run. Before that, discovery lacks the custom kinds.
func (c *Client) started(ctx context.Context) error {
	_, err := kube.Document[json.RawMessage](ctx, c.conn, "/livez", "")
	if kube.Status(err).Code >= http.StatusInternalServerError {
		return apierrors.NewServiceUnavailable("it is still starting, or is unhealthy")
	}
	return nil
}
