package rollout

import (
	"context"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
)

const (
	// simultaneous is how far apart answers may be and still count as one consistent read.
	simultaneous = time.Second
	// finalReadTimeout is how long the server has to answer after the timeout has passed.
	finalReadTimeout = 3 * time.Second
)

// APIOptions configure CheckAPIs.
type APIOptions struct {
	// Wait continues until every API is Present. Without it, only failed requests are retried, for kube.StartupGrace.
	Wait bool
	// Timeout bounds the check. If it is zero, Wait has no effect.
	Timeout   time.Duration
	Cluster   string
	Namespace string
	// Elsewhere is as in wait.Options.
	Elsewhere func(context.Context, apis.Type) apis.Found
	// OnChange is called for every read of an item, whether or not it has changed.
	OnChange func(APIItem)
}

// An apiChecker holds the state of one call of CheckAPIs.
type apiChecker struct {
	APIOptions
	conn   *kube.Conn
	client *apis.Client
	// deadline is when to stop retrying and waiting.
	deadline time.Time
	started  time.Time
}

// CheckAPIs reports whether one cluster serves the kinds, or with no kinds lists all that it
// serves. If ctx is done, it reports what it knows so far. An error means that the arguments are
// invalid.
func CheckAPIs(ctx context.Context, cfg *rest.Config, kinds []apis.Kind, opts APIOptions) (APIReport, error) {
	conn, err := kube.Connect(cfg)
	if err != nil {
		return APIReport{}, err
	}
	defer conn.Close()
	client, err := apis.NewClient(conn.Config(), apis.Options{Namespaces: []string{opts.Namespace, ""}})
	if err != nil {
		return APIReport{}, err
	}
	a := &apiChecker{APIOptions: opts, conn: conn, client: client, started: time.Now()}
	if opts.Timeout == 0 {
		a.Wait, a.Timeout = false, time.Hour // Each request has a deadline of its own.
	}
	a.deadline = a.started.Add(a.Timeout)
	ctx, cancel := context.WithDeadline(ctx, a.deadline.Add(finalReadTimeout))
	defer cancel()

	if len(kinds) == 0 {
		return summarizeAPIs(a.list(ctx)), nil
	}
	items, err := a.checkKinds(ctx, kinds)
	return summarizeAPIs(items), err
}

func (a *apiChecker) timedOut() bool {
	return !time.Now().Before(a.deadline) || !a.Wait && time.Since(a.started) >= kube.StartupGrace
}

// retry calls read until it succeeds, fails permanently, or time runs out.
func (a *apiChecker) retry(ctx context.Context, read func() ([]APIItem, error)) []APIItem {
	var backoff kube.Backoff
	var permanent kube.FailureTimer
	var items []APIItem
	for {
		latest, failure := read()
		if items == nil || ctx.Err() == nil {
			items = latest // An earlier failure is more informative than a canceled context.
		}
		if failure == nil {
			return latest
		}
		for _, item := range items {
			if item.State == apis.Unknown {
				a.OnChange(item)
			}
		}
		if permanent.Expired(kube.Classify(failure).IsPermanent()) || a.timedOut() ||
			!kube.Sleep(ctx, min(backoff.Next(failure), time.Until(a.deadline)), nil) {
			return items
		}
	}
}

// list returns an item for everything in discovery.
func (a *apiChecker) list(ctx context.Context) []APIItem {
	return a.retry(ctx, func() (items []APIItem, retryErr error) {
		entries, err := a.client.List(ctx)
		if err != nil {
			return []APIItem{newAPIItem(a.Cluster, apis.Kind{}, discovery.Failure(err))}, err
		}
		for _, e := range entries {
			items = append(items, newAPIItem(a.Cluster, e.Kind, e.Result))
			if e.Err != nil && a.Wait {
				retryErr = e.Err // The server itself reports this group as broken, so only a wait retries.
			}
		}
		return items, retryErr
	})
}

// track waits for the answers about the kinds. It returns only answers that were all requested at
// about the same time, because a stalled watch is indistinguishable from an idle one.
func (a *apiChecker) track(ctx context.Context, kinds []apis.Kind) ([]APIItem, error) {
	tracker := discovery.Start(ctx, a.client)
	defer tracker.Stop()
	var since, nextGroupCheck time.Time
	groupBackoff := kube.Backoff{First: 2 * time.Second, Longest: time.Minute}
	for {
		changed := tracker.Answered()
		answers := tracker.Get(kinds...)
		if candidates := mayBeGroups(answers); len(candidates) > 0 && (time.Now().After(nextGroupCheck) || a.decided(answers)) {
			if err := a.rejectGroups(ctx, candidates); err != nil {
				return nil, err
			}
			nextGroupCheck = time.Now().Add(groupBackoff.Next(nil))
		}
		for _, answer := range answers {
			if !answer.Asked.IsZero() {
				a.OnChange(newAPIItem(a.Cluster, answer.Kind, answer.Result))
			}
		}
		switch {
		case !a.decided(answers):
			since = time.Time{}
		case !since.IsZero():
		case a.Wait:
			since = time.Now().Add(-simultaneous)
		default:
			since = a.started
		}
		if !since.IsZero() && !slices.ContainsFunc(answers, func(answer discovery.Answer) bool { return answer.Asked.Before(since) }) || ctx.Err() != nil {
			return a.items(answers, since), nil
		}

		var recheck <-chan time.Time
		if since.IsZero() {
			recheck = time.After(min(time.Until(a.deadline), simultaneous))
		} else {
			for _, kind := range kinds {
				tracker.Recheck(kind, since)
			}
		}
		select {
		case <-changed:
		case <-recheck:
		case <-ctx.Done():
		}
	}
}

// decided reports whether there is no reason to wait for other answers.
func (a *apiChecker) decided(answers []discovery.Answer) bool {
	pending := func(answer discovery.Answer) bool {
		return answer.State == apis.Unknown || a.Wait && answer.State == apis.Absent
	}
	return a.timedOut() || !slices.ContainsFunc(answers, pending) || slices.ContainsFunc(answers, func(answer discovery.Answer) bool { return answer.Hopeless })
}

// items converts answers to items. An answer that was not confirmed in time becomes Unknown.
func (a *apiChecker) items(answers []discovery.Answer, since time.Time) []APIItem {
	items := make([]APIItem, len(answers))
	for i, answer := range answers {
		if answer.Asked.IsZero() || answer.Asked.Before(since) && answer.Err == nil {
			answer.Result = discovery.Unanswered(since).Result
		}
		items[i] = newAPIItem(a.Cluster, answer.Kind, answer.Result)
	}
	return items
}
