package agent

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/hub"
)

// watchWorks queues each Work that changes, until ctx ends. It calls onListed after each list of all.
// A Work that seems to have gone is queued too, as the Agent believes only the hub's answer to a get.
func (a *Agent) watchWorks(ctx context.Context, onListed func()) {
	failures := FailureLog{Log: a.Log}
	a.Hub.WatchWorks(ctx, hub.Handler{
		OnList: func(works []*unstructured.Unstructured, err error) {
			if err != nil {
				failures.Note(ctx, kube.Described{Err: err}, "The Works on the hub cannot be listed, which is tried again")
				return
			}
			failures.Reset()
			a.observeAll(works)
			onListed()
		},
		OnEvent: func(event watch.EventType, work *unstructured.Unstructured) {
			if event == watch.Deleted {
				a.reconciles.Add(work.GetName())
			} else {
				a.observe(work)
			}
		},
	})
}

func (a *Agent) observeAll(works []*unstructured.Unstructured) {
	a.mu.Lock()
	gone := sets.KeySet(a.works)
	a.mu.Unlock()
	for _, work := range works {
		gone.Delete(work.GetName())
		a.observe(work)
	}
	for name := range gone {
		a.reconciles.Add(name)
	}
}

func (a *Agent) observe(work *unstructured.Unstructured) {
	work.SetManagedFields(nil)
	if a.store(work) {
		a.reconciles.Add(work.GetName())
	}
	a.reports.Add(work.GetName())
}
