package apis

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/upyet/upyet/internal/kube"
)

const (
	// firstLagStep is about how long discovery takes to follow a CRD.
	firstLagStep = 10 * time.Millisecond
	// watchAfter is how long a kind that is followed until Present is polled before that is worth a watch.
	watchAfter = 2 * time.Second
	// rarely paces what is not expected to change: a watch that RBAC forbids,
	// and aggregated APIs where only CRDs may be watched.
	rarely = 5 * time.Minute
)

// A group is the questions that share requests.
type group struct {
	name string
	wake wakeUp

	// These are guarded by the Tracker's lock.
	running   bool
	questions map[string]*question
	// unsettled is until when discovery may lag behind an APIService.
	unsettled time.Time

	// read holds the group's CRDs by plural, for its own goroutine.
	read map[string]definition
}

// keep asks the group's questions whenever there is a reason to.
func (t *Tracker) keep(ctx context.Context, g *group, opts TrackOptions) {
	var failing kube.Backoff
	polling := kube.Backoff{Longest: opts.Poll}
	lagging := kube.Backoff{First: firstLagStep, Longest: opts.Poll}
	var retry <-chan time.Time
	confirmed := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-g.wake:
			failing.Reset()
			polling.Reset()
			lagging.Reset()
			confirmed = false
		case <-retry:
		}
		retry = nil

		open, listed := t.round(ctx, g, opts.OnChange)
		if t.retire(g) {
			return
		}
		if len(open) == 0 {
			continue
		}
		if i := slices.IndexFunc(open, func(a Answer) bool { return a.Err != nil }); i >= 0 {
			retry = time.After(failing.Next(open[i].Err))
			continue
		}
		failing.Reset()
		switch o := t.outlook(ctx, g, open, listed); {
		case o == unwatched:
			retry = time.After(polling.Next(nil))
		case o == behind:
			retry = time.After(lagging.Next(nil))
		case !confirmed && slices.ContainsFunc(open, g.unexplained):
			retry, confirmed = time.After(kube.StartupGrace), true
		case o == partlyWatched:
			retry = time.After(rarely)
		}
	}
}

// retire drops a group that has no questions left.
func (t *Tracker) retire(g *group) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(g.questions) > 0 {
		return false
	}
	delete(t.groups, g.name)
	return true
}

// round asks the open questions. It gives the answers to those that stay open, and all that the group lists.
func (t *Tracker) round(ctx context.Context, g *group, onChange func([]Answer)) (open []Answer, listed listing) {
	var asking []*question
	var before []Answer
	t.mu.Lock()
	for _, name := range slices.Sorted(maps.Keys(g.questions)) {
		if q := g.questions[name]; q.open() {
			asking, before = append(asking, q), append(before, q.answer)
		}
	}
	t.mu.Unlock()
	if len(asking) == 0 {
		return nil, listing{}
	}

	asked := time.Now()
	results, l := t.client.lookAgain(ctx, before)
	listed = l.listed(g.name)
	if ctx.Err() != nil {
		return nil, listing{} // Results cut off by the end of the work say nothing about the server.
	}

	var changes []Answer
	t.reporting.Lock()
	defer t.reporting.Unlock()
	t.mu.Lock()
	for i, q := range asking {
		if q.take(results[i], asked) {
			changes = append(changes, q.answer)
		}
		if q.open() {
			open = append(open, q.answer)
		}
		if !q.absentSince.IsZero() && asked.Sub(q.absentSince) >= watchAfter {
			t.wantHints()
		}
	}
	close(t.answered)
	t.answered = make(chan struct{})
	t.mu.Unlock()
	if onChange != nil && len(changes) > 0 {
		onChange(changes)
	}
	return open, listed
}

// take stores a result, and reports whether it is news.
func (q *question) take(r Result, asked time.Time) bool {
	was := q.answer
	refused := r.Err != nil && kube.Classify(r.Err).IsPermanent()
	q.answer = Answer{Kind: was.Kind, Result: r, Asked: asked, Hopeless: q.refusals.Expired(refused)}
	if r.State != Absent {
		q.absentSince = time.Time{}
	} else if was.State != Absent {
		q.absentSince = asked
	}
	return was.Reason != r.Reason || !slices.Equal(was.Versions, r.Versions) || !reflect.DeepEqual(was.Resource, r.Resource)
}

// lookAgain is Check, except that a kind turns from Unknown to Absent only on
// a server that had finished starting before the look.
func (c *Client) lookAgain(ctx context.Context, before []Answer) ([]Result, *look) {
	kinds := make([]Kind, len(before))
	for i, a := range before {
		kinds[i] = a.Kind
	}
	l := newLook(ctx, c.conn)
	results := c.check(ctx, l, kinds)
	var hasty []int
	for i, r := range results {
		if r.State == Absent && before[i].State == Unknown {
			hasty = append(hasty, i)
		}
	}
	if len(hasty) == 0 {
		return results, l
	}
	if err := c.started(ctx); err != nil {
		for _, i := range hasty {
			results[i] = unknown(err)
		}
		return results, l
	}
	l = newLook(ctx, c.conn)
	return c.check(ctx, l, kinds), l
}
