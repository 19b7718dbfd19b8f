package wait

import (
	"context"
	"errors"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/status/observer"
)

// Subject tells a Monitor which object to watch under an index, in place of
// the one that it watched there before. One with no Name only ends that watch.
type Subject struct {
	Index           int
	Resource        apis.Resource
	Namespace, Name string
	// Since, if set, is the object as the caller has written or read it. Nothing older counts.
	Since *unstructured.Unstructured
	// Action is what that write did. A Service that was Configured is first checked against its pods.
	Action Action
	// Unjudged asks only for changes. The object is Untrackable while it exists.
	Unjudged bool
	// Settle is how long the object's own pods must have been ready. The default is no time.
	Settle health.Settle
}

// Sighting is an update about a Subject: another verdict, or another version of the object.
type Sighting struct {
	Index int
	Item  Item
	// Object is nil if there is none, or if it cannot be read. It must not be
	// changed. For a kind that only holds data, such as a Secret, it may have only the metadata.
	Object *unstructured.Unstructured
}

// Monitor watches a changing set of objects until the context ends, and calls
// see, from one goroutine, with each change. No verdict is final: an object
// that was Available or Failed is judged again whenever it changes. Of the
// options, only Grace, Rules, NoLogs and Cluster apply.
//
// Unlike a wait, it does not read again to confirm a verdict. A watch that goes
// silent on a healthy connection goes unnoticed for up to a minute.
func Monitor(ctx context.Context, cfg *rest.Config, subjects <-chan Subject, see func(Sighting), opts Options) error {
	if subjects == nil || see == nil {
		return errors.New("a monitor needs a channel of subjects, and a function for what it sees")
	}
	conn, client, err := connect(cfg, 0, "")
	if err != nil {
		return err
	}
	defer conn.Close()
	m := &monitor{cluster: opts.Cluster, see: see, subscriptions: map[int]*subscription{}}
	m.observer = observer.Start(ctx, conn, client, observer.Options{
		Mode: observer.Continuous, Grace: opts.Grace, Rules: opts.Rules, NoLogs: opts.NoLogs, OnStatus: m.notify,
	})
	defer m.observer.Stop()
	for ctx.Err() == nil {
		m.observer.Sync()
		closed := observer.Receive(ctx, m.observer, time.Time{}, subjects, m.subscribe)
		if closed {
			subjects = nil
		}
	}
	return nil
}

// A monitor turns Subjects into targets, and statuses into Sightings.
type monitor struct {
	observer      *observer.Observer
	cluster       string
	see           func(Sighting)
	subscriptions map[int]*subscription
}

type subscription struct {
	action Action
	// latest is the last item, pending or not. version is the object's resource version in the last Sighting.
	latest  Item
	version string
}

func (m *monitor) subscribe(s Subject) {
	m.observer.Remove(s.Index)
	delete(m.subscriptions, s.Index)
	if s.Name == "" {
		return
	}
	target := observer.Object{
		Kind: observer.KindOf(s.Resource.GroupVersionKind()), Resource: s.Resource, Namespace: s.Namespace, Name: s.Name,
		Since: s.Since, Configured: s.Action == Configured, Settle: s.Settle,
	}
	if s.Unjudged {
		target.Goal = observer.Exists
	}
	m.subscriptions[s.Index] = &subscription{action: s.Action}
	m.observer.Set(s.Index, target)
}

func (m *monitor) notify(s observer.Status) {
	sub := m.subscriptions[s.ID.Key]
	if sub.action == Configured && (Options{}).Done(s.State) {
		sub.action = "" // The check that it asked for is over.
	}
	item := itemOf(m.cluster, s, s.Explained())
	item.Action = sub.action
	var version string
	if s.Object != nil {
		version = s.Object.GetResourceVersion()
	}
	changed := version != sub.version || !reflect.DeepEqual(item, sub.latest)
	sub.latest = item
	if changed && !s.Pending {
		sub.version = version
		m.see(Sighting{Index: s.ID.Key, Item: item, Object: s.Object})
	}
}
