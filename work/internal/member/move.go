package member

import (
	"cmp"
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/prune"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/work/internal/api"
)

// An object is pruned only this long after it has left its Work, as the Work that it moves to may be written second.
// KubeFleet's hub may also delete the Works of a leaving member just before it says Leave.
const pruneDelay, kubeFleetPruneDelay = time.Second, 5 * time.Second

// maxListAge is how old a list of the Works may be. Works that are pruned together share one.
const maxListAge = time.Second

// pruneDue returns when the last of the candidates will have been out of the Work for long enough.
func (r *reconciler) pruneDue(candidates []inventory.Entry) (due time.Time) {
	delay, now := pruneDelay, time.Now()
	if r.Hub.KubeFleet {
		delay = kubeFleetPruneDelay
	}
	r.result.droppedAt = map[object.Ref]time.Time{}
	for _, e := range candidates {
		dropped := cmp.Or(r.previous.droppedAt[e.Ref], now)
		r.result.droppedAt[e.Ref] = dropped
		due = later(due, dropped.Add(delay))
	}
	return due
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// keepMoved returns a Pruner's Keep that spares an object which another Work has now. That Work then removes this one's owner reference.
func (r *reconciler) keepMoved(due time.Time) func(context.Context, inventory.Entry, *unstructured.Unstructured, string) (prune.Keep, error) {
	since := later(due, time.Now().Add(-maxListAge))
	return func(ctx context.Context, e inventory.Entry, _ *unstructured.Unstructured, _ string) (prune.Keep, error) {
		work, err := r.wantedBy(ctx, e.Ref, since)
		if work == "" {
			return prune.Keep{}, err
		}
		if work != r.work.Name { // Its own change is queued already.
			r.OnMove(work)
		}
		return prune.Keep{Why: "the Work " + work + " has it now, and has not applied it yet"}, nil
	}
}

// A wantedIndex has a Work for each object that one on the hub is to apply.
type wantedIndex struct {
	mu          sync.Mutex
	requestedAt time.Time
	works       map[object.Ref]string
}

// wantedBy returns a Work that is to apply the object, or "", by a list that was requested after since.
func (c *Cluster) wantedBy(ctx context.Context, ref object.Ref, since time.Time) (string, error) {
	c.wanted.mu.Lock()
	defer c.wanted.mu.Unlock()
	if c.wanted.requestedAt.Before(since) {
		now := time.Now()
		works, err := c.Hub.List(ctx)
		if err != nil {
			return "", err
		}
		c.wanted.requestedAt, c.wanted.works = now, indexManifests(works)
	}
	return c.wanted.works[ref], nil
}

// indexManifests enters each object with and without its namespace, as only discovery knows whether its kind has one.
func indexManifests(works []*api.Work) map[object.Ref]string {
	index := map[object.Ref]string{}
	for _, w := range works {
		if w.DeletionTimestamp != nil || w.Strategy.Type == api.ReportDiff {
			continue
		}
		for _, raw := range w.Manifests {
			t := &task{}
			_ = t.decode(0, raw) // It names the manifest as far as it can.
			for _, namespace := range []string{"", cmp.Or(t.ID.Namespace, metav1.NamespaceDefault)} {
				index[object.Ref{Kind: t.ID.GroupKind(), Namespace: namespace, Name: t.ID.Name}] = w.Name
			}
		}
	}
	return index
}
