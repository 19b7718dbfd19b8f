package watchcache

import (
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

const (
	// shortestForbidden is the least time for which a verb that RBAC forbade is not tried again.
	shortestForbidden = 30 * time.Second
	// The longest time between two polls of a source is pollSpacing for each source that polls, and at least shortestPace.
	pollSpacing, shortestPace = 50 * time.Millisecond, 2 * time.Second
)

// A pollPace spaces out the reads of a source that may not watch. They slow down while
// nothing changes, until all such sources together send a few dozen requests a second.
type pollPace struct {
	// all counts the sources that poll. If it is nil, the Loop's own backoff applies.
	all     *atomic.Int64
	polling atomic.Bool

	// The rest belongs to the source's goroutine. versions are those of the objects that were last read.
	backoff  kube.Backoff
	versions string
}

func (p *pollPace) setPolling(polling bool) {
	switch {
	case p.all == nil || p.polling.Swap(polling) == polling:
	case polling:
		p.all.Add(1)
	default:
		p.all.Add(-1)
	}
}

func (p *pollPace) longest() time.Duration {
	if p.all == nil {
		return shortestPace
	}
	return max(time.Duration(p.all.Load())*pollSpacing, shortestPace)
}

// forbiddenFor returns how long a verb that RBAC forbade is not tried again.
func (p *pollPace) forbiddenFor() time.Duration { return max(10*p.longest(), shortestForbidden) }

// observe speeds the polls up again if the objects have changed.
func (p *pollPace) observe(objects []*unstructured.Unstructured) {
	if !p.polling.Load() {
		return
	}
	var versions strings.Builder
	for _, obj := range objects {
		versions.WriteString(obj.GetResourceVersion() + " ")
	}
	if versions.String() != p.versions {
		p.versions = versions.String()
		p.backoff.Reset()
	}
}

// delay returns the error with which the Loop waits for the next poll, after one that was forbidden to list or to watch.
func (p *pollPace) delay(forbidden error) error {
	if p.all == nil {
		return forbidden
	}
	p.setPolling(true)
	p.backoff.Longest = p.longest()
	return listwatch.RetryAfter(p.backoff.Next(nil))
}
