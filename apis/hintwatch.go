package apis

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

// A hintWatcher lists and watches one hintSource for a Tracker.
type hintWatcher struct {
	tracker    *Tracker
	source     hintSource
	collection kube.Collection

	listBackoff, forbiddenBackoff kube.Backoff
	// everAllowed means that a watch has been allowed, and everForbidden that a list or a watch has not.
	everAllowed, everForbidden bool
}

// watchHints follows a source until ctx ends, or until the cluster turns out to have no APIBindings.
func (t *Tracker) watchHints(ctx context.Context, source hintSource) {
	w := &hintWatcher{tracker: t, source: source, collection: source.collection(), forbiddenBackoff: kube.Backoff{First: 2 * kube.StartupGrace, Longest: slowPoll}}
	// A list of every CRD is no small request, so a watch that keeps being cut backs off further than others.
	loop := listwatch.Loop{List: w.list, Watch: w.watch, Backoff: kube.Backoff{Longest: 30 * time.Second}, ResetAfter: 5 * time.Second}
	loop.Run(ctx)
}

func (w *hintWatcher) list(ctx context.Context, _ string) (string, error) {
	if w.collection.Resource.Empty() {
		r := w.tracker.discoverBindings(ctx)
		switch r.State {
		case Unknown:
			return "", w.retryList(r.Err)
		case Absent:
			return "", listwatch.ErrStop
		case Present:
			w.collection.Resource = r.Resource.GroupVersionResource()
		}
	}
	objects, version, err := w.tracker.client.conn.List(ctx, w.collection, kube.Filter{})
	if err != nil {
		return "", w.retryList(err)
	}
	w.listBackoff.Reset()
	w.tracker.hintsListed(w.source, objects)
	return version, nil
}

func (w *hintWatcher) retryList(err error) error {
	if isForbiddenOrNotServed(err) {
		return w.retryForbidden(err)
	}
	return listwatch.RetryAfter(w.listBackoff.Next(err))
}

func (w *hintWatcher) watch(ctx context.Context, version string) (string, error) {
	open := listwatch.Objects(w.tracker.client.conn, w.collection, kube.Filter{})
	reached, err := listwatch.Follow(ctx, open, version, listwatch.FollowOptions{LongLived: true}, func(event watch.EventType, obj *unstructured.Unstructured) {
		if event != watch.Bookmark {
			w.tracker.hintChanged(w.source, event, obj)
		}
	})
	w.tracker.hintsInterrupted(w.source)
	if !kube.Classify(err).IsPermanent() {
		w.everAllowed = true
		w.forbiddenBackoff.Reset()
	}
	if isForbiddenOrNotServed(err) {
		return "", w.retryForbidden(err)
	}
	return reached, err
}

// retryForbidden allows for a starting server, which refuses requests until its RBAC
// has loaded. Past that, a watch that was never allowed is taken to be forbidden on purpose.
func (w *hintWatcher) retryForbidden(err error) error {
	if w.everForbidden && !w.everAllowed {
		return listwatch.RetryAfter(slowPoll)
	}
	w.everForbidden = true
	return listwatch.RetryAfter(w.forbiddenBackoff.Next(err))
}

func isForbiddenOrNotServed(err error) bool {
	return kube.Classify(err).IsPermanent() || apierrors.IsNotFound(err)
}
