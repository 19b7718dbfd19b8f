package agent

import (
	"context"
	"math/rand/v2"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/upyet/upyet/internal/kube"
)

// firstRetry and longestRetry bound the backoff after a failed request to the hub.
const firstRetry, longestRetry = 50 * time.Millisecond, 10 * time.Second

// A queue holds the names of Works.
type queue struct {
	workqueue.TypedRateLimitingInterface[string]
	limiter workqueue.TypedRateLimiter[string]
}

func newQueue() queue {
	limiter := jitteredLimiter{workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, longestRetry)}
	return queue{workqueue.NewTypedRateLimitingQueue[string](limiter), limiter}
}

// retry adds the Work again after its backoff, and after any Retry-After in err.
func (q queue) retry(name string, err error) {
	if delay := kube.RetryAfter(err); delay > 0 {
		q.AddAfter(name, delay+q.limiter.When(name))
	} else {
		q.AddRateLimited(name)
	}
}

// process handles one Work at a time, until the queue is shut down or ctx ends.
func (q queue) process(ctx context.Context, handle func(context.Context, string)) {
	for {
		name, shutDown := q.Get()
		if shutDown || ctx.Err() != nil {
			return
		}
		handle(ctx, name)
		q.Done(name)
	}
}

// A jitteredLimiter keeps the agents of a fleet from retrying in step after an outage of the hub.
type jitteredLimiter struct {
	workqueue.TypedRateLimiter[string]
}

func (l jitteredLimiter) When(name string) time.Duration {
	delay := l.TypedRateLimiter.When(name)
	return delay/2 + rand.N(delay/2+1)
}
