package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/metawatch"
)

// searchGap is how often a Watch looks for new meanings of its types, where there can be some.
const searchGap = 10 * time.Second

// A part is one member's share of a span.
type part struct {
	*span
	member Member
	// heard gives up the member's turn.
	heard func()

	// These are guarded by the span's lock.
	// search is Unknown until the member has said what the types mean to it.
	search apis.Result
	feeds  []*sink
	said   Status
}

func (p *part) run(ctx context.Context) {
	defer p.heard()
	conn, err := discovery.Connect(p.member.Config, p.member.Err)
	if err != nil {
		p.note(&p.search, discovery.Failure(err))
		p.searched(false)
		return
	}
	defer conn.Close()
	bounded, cancel := p.bound(ctx)
	defer cancel()
	if !p.find(bounded, conn) {
		p.searched(false)
		return
	}

	var running sync.WaitGroup
	defer running.Wait()
	for first := true; ; first = false {
		p.mu.Lock()
		for _, resource := range p.resources[len(p.feeds):] {
			s := &sink{part: p, began: time.Now()}
			p.feeds = append(p.feeds, s)
			running.Go(func() { s.follow(ctx, conn, resource) })
		}
		if len(p.feeds) == 0 {
			p.heard()
		}
		if p.said != (Status{}) {
			p.tell() // A search may have failed and then worked.
		}
		changed, complete := p.changed, p.searching == 0
		var due <-chan time.Time
		if p.mayGrow() {
			due = time.After(searchGap)
		}
		p.mu.Unlock()
		switch {
		case first:
			p.searched(true)
		case p.once && complete:
			return
		case ctx.Err() != nil:
			return
		default:
			select {
			case <-changed:
			case <-due:
				p.find(ctx, conn)
			case <-ctx.Done():
			}
		}
	}
}

// bound gives one step of a List its own time, so that none is lost in waiting for another member.
func (p *part) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if p.once && p.opts.Timeout > 0 {
		return context.WithTimeout(ctx, p.opts.Timeout)
	}
	return context.WithCancel(ctx)
}

// find reports whether the member has said what the types mean to it.
func (p *part) find(ctx context.Context, conn *kube.Conn) bool {
	client, err := apis.NewClient(conn.Config(), apis.Options{})
	if err != nil {
		p.note(&p.search, discovery.Failure(err))
		return false
	}
	var backoff kube.Backoff
	for began, tries := time.Now(), 0; ; tries++ {
		found, err := client.Find(ctx, p.query.Types...)
		if err == nil {
			err = p.learn(found)
		}
		if err == nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.search = apis.Result{State: apis.Present}
			return true
		}
		if ctx.Err() == nil || tries == 0 && p.search.State != apis.Present { // An earlier failure says more than the end of the work does.
			p.note(&p.search, discovery.Failure(err))
		}
		if p.once && time.Since(began) >= kube.StartupGrace || !kube.Sleep(ctx, backoff.Next(err), nil) {
			return false
		}
	}
}

func (p *part) note(where *apis.Result, r apis.Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*where = r
	p.tell()
}

// tell hands the member's Status over, if it is known and has changed.
func (p *part) tell() {
	if s, known := p.status(); known && s != p.said {
		p.heard()
		if p.said = s; p.handler.OnStatus != nil {
			p.handler.OnStatus(s)
		}
	}
}

// status sums the feeds up. It is not known while one has yet to answer, and none has failed.
func (p *part) status() (s Status, known bool) {
	results := []apis.Result{p.search}
	for _, f := range p.feeds {
		results = append(results, f.result)
	}
	if i := slices.IndexFunc(results, func(r apis.Result) bool { return r.Err != nil }); i >= 0 {
		return statusOf(p.member.Name, results[i]), true
	}
	if slices.ContainsFunc(results, func(r apis.Result) bool { return r.State == apis.Unknown }) {
		return statusOf(p.member.Name, discovery.Unanswered(time.Time{}).Result), false
	}
	if i := slices.IndexFunc(p.feeds, func(f *sink) bool { return f.result.State == apis.Present }); i >= 0 {
		return statusOf(p.member.Name, p.feeds[i].result), true
	}
	names := make([]string, len(p.query.Types))
	for i, t := range p.query.Types {
		names[i] = t.String()
	}
	return Status{p.member.Name, apis.Absent, apis.KindNotServed, fmt.Sprintf("the cluster does not serve %s", strings.Join(names, " or "))}, true
}

// A sink takes the news of one resource on one member.
type sink struct {
	*part
	began time.Time
	// result is guarded by the span's lock.
	result apis.Result
}

func (s *sink) follow(ctx context.Context, conn *kube.Conn, resource schema.GroupResource) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	metawatch.New(conn, metawatch.Spec{Cluster: s.member.Name, Resource: resource, Namespace: s.query.namespace(s.member), Filter: s.query.filter()}).Run(ctx, s)
}

func (s *sink) Change(c metawatch.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.handler.OnChange != nil {
		s.handler.OnChange(Event{c.Type, Object{c.Object, c.Kind}})
	}
}

func (s *sink) Status(status metawatch.Status) bool {
	s.note(&s.result, status.Result)
	return !s.once || status.State == apis.Unknown && time.Since(s.began) < kube.StartupGrace
}
