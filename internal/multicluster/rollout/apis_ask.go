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
	// oneMoment is how far apart answers may be and still count as one look.
	oneMoment = time.Second
	// lastLook is how long the server gets to answer once time has run out.
	lastLook = 3 * time.Second
)

// APIOptions configure AskAPIs.
type APIOptions struct {
	// Wait goes on until everything is Present. Without it, only a failed request is retried, for kube.StartupGrace.
	Wait bool
	// Timeout bounds the work. With none, Wait has no effect.
	Timeout   time.Duration
	Cluster   string
	Namespace string
	// Elsewhere is as in wait.Options.
	Elsewhere func(context.Context, apis.Type) apis.Found
	// OnChange hears of every look at an item, news or not.
	OnChange func(APIItem)
}

type asker struct {
	APIOptions
	conn   *kube.Conn
	client *apis.Client
	// deadline is when to stop asking.
	deadline time.Time
	began    time.Time
}

// AskAPIs reports on the kinds, or with none on all that the cluster serves. If ctx
// ends it reports what it knows. An error means that the arguments are unusable.
func AskAPIs(ctx context.Context, cfg *rest.Config, kinds []apis.Kind, opts APIOptions) (APIReport, error) {
	conn, err := kube.Connect(cfg)
	if err != nil {
		return APIReport{}, err
	}
	defer conn.Close()
	client, err := apis.NewClient(conn.Config(), apis.Options{Namespaces: []string{opts.Namespace, ""}})
	if err != nil {
		return APIReport{}, err
	}
	a := &asker{APIOptions: opts, conn: conn, client: client, began: time.Now()}
	if opts.Timeout == 0 {
		a.Wait, a.Timeout = false, time.Hour // Each request has a deadline of its own.
	}
	a.deadline = a.began.Add(a.Timeout)
	ctx, cancel := context.WithDeadline(ctx, a.deadline.Add(lastLook))
	defer cancel()

	if len(kinds) == 0 {
		return summarizeAPIs(a.list(ctx)), nil
	}
	items, err := a.kinds(ctx, kinds)
	return summarizeAPIs(items), err
}

func (a *asker) outOfTime() bool {
	return !time.Now().Before(a.deadline) || !a.Wait && time.Since(a.began) >= kube.StartupGrace
}

// insist repeats a look that reports a failure for as long as that may help.
func (a *asker) insist(ctx context.Context, look func() ([]APIItem, error)) []APIItem {
	var backoff kube.Backoff
	var refusals kube.FailureTimer
	var items []APIItem
	for {
		latest, failure := look()
		if items == nil || ctx.Err() == nil {
			items = latest // An earlier failure says more than the end of the work does.
		}
		if failure == nil {
			return latest
		}
		for _, item := range items {
			if item.State == apis.Unknown {
				a.OnChange(item)
			}
		}
		if refusals.Expired(kube.Classify(failure).IsPermanent()) || a.outOfTime() ||
			!kube.Sleep(ctx, min(backoff.Next(failure), time.Until(a.deadline)), nil) {
			return items
		}
	}
}

func (a *asker) list(ctx context.Context) []APIItem {
	return a.insist(ctx, func() (items []APIItem, doubt error) {
		entries, err := a.client.List(ctx)
		if err != nil {
			return []APIItem{newAPIItem(a.Cluster, apis.Kind{}, discovery.Failure(err))}, err
		}
		for _, e := range entries {
			items = append(items, newAPIItem(a.Cluster, e.Kind, e.Result))
			if e.Err != nil && a.Wait {
				doubt = e.Err // The server has said that this part is broken, so one look does not insist.
			}
		}
		return items, doubt
	})
}

// follow ends only on answers that were all asked for at one moment, as a silent watch looks like one with no news.
func (a *asker) follow(ctx context.Context, kinds []apis.Kind) ([]APIItem, error) {
	tracker := discovery.Start(ctx, a.client)
	defer tracker.Stop()
	var since, groupsDue time.Time
	groups := kube.Backoff{First: 2 * time.Second, Longest: time.Minute}
	for {
		changed := tracker.Answered()
		answers := tracker.Get(kinds...)
		if suspects := mayBeGroups(answers); len(suspects) > 0 && (time.Now().After(groupsDue) || a.decided(answers)) {
			if err := a.refuseGroups(ctx, suspects); err != nil {
				return nil, err
			}
			groupsDue = time.Now().Add(groups.Next(nil))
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
			since = time.Now().Add(-oneMoment)
		default:
			since = a.began
		}
		if !since.IsZero() && !slices.ContainsFunc(answers, func(answer discovery.Answer) bool { return answer.Asked.Before(since) }) || ctx.Err() != nil {
			return a.items(answers, since), nil
		}

		var alarm <-chan time.Time
		if since.IsZero() {
			alarm = time.After(min(time.Until(a.deadline), oneMoment))
		} else {
			for _, kind := range kinds {
				tracker.Recheck(kind, since)
			}
		}
		select {
		case <-changed:
		case <-alarm:
		case <-ctx.Done():
		}
	}
}

func (a *asker) decided(answers []discovery.Answer) bool {
	open := func(answer discovery.Answer) bool {
		return answer.State == apis.Unknown || a.Wait && answer.State == apis.Absent
	}
	return a.outOfTime() || !slices.ContainsFunc(answers, open) || slices.ContainsFunc(answers, func(answer discovery.Answer) bool { return answer.Hopeless })
}

// items turns an answer that was not confirmed in time into Unknown.
func (a *asker) items(answers []discovery.Answer, since time.Time) []APIItem {
	items := make([]APIItem, len(answers))
	for i, answer := range answers {
		if answer.Asked.IsZero() || answer.Asked.Before(since) && answer.Err == nil {
			answer.Result = discovery.Unanswered(since).Result
		}
		items[i] = newAPIItem(a.Cluster, answer.Kind, answer.Result)
	}
	return items
}
