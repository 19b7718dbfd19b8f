package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/hub"
	"github.com/upyet/upyet/work/internal/status"
)

// messageUpdateInterval spaces out the writes that change only messages, as every step of a rollout does.
const messageUpdateInterval = 2 * time.Second

// report writes the Work's status, if it differs from the one on the hub.
func (a *Agent) report(ctx context.Context, name string) {
	a.mu.Lock()
	w := a.works[name]
	if w == nil || w.result == nil || w.latest.GetUID() != w.result.UID {
		a.mu.Unlock()
		return
	}
	latest, result := w.latest, w.result
	a.mu.Unlock()

	if result.Unblocked() {
		a.reconciles.Add(name)
	}
	summary, complete := result.Status()
	if !complete {
		return
	}
	before := api.ReadStatus(latest)
	updated := status.Build(summary, before, time.Now())
	if equality.Semantic.DeepEqual(before, updated) {
		a.setStale(name, w, "")
		return
	}
	if delay := messageUpdateInterval - time.Since(w.reportedAt); delay > 0 && status.EqualIgnoringMessages(before, updated) {
		a.setStale(name, w, "")
		a.reports.AddAfter(name, delay)
		return
	}
	began := time.Now()
	written, err := a.Hub.UpdateStatus(ctx, name, result.UID, updated)
	switch {
	case ctx.Err() != nil, errors.Is(err, hub.ErrNotFound):
	case err != nil:
		a.logHubError(name, err)
		a.setStale(name, w, "it cannot write the status of the Work "+name+": "+string(kube.Classify(err)))
		a.reports.retry(name, err)
	default:
		a.reports.Forget(name)
		a.setStale(name, w, "")
		w.reportedAt = time.Now()
		a.Metrics.reports.Observe(time.Since(began).Seconds())
		a.logChanges(name, before, updated)
		if a.store(written) {
			a.reconciles.Add(name)
		}
	}
}

// setStale ignores a Work that has gone, or is being deleted, as no later report would clear it.
func (a *Agent) setStale(name string, w *workState, why string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.works[name] == w && w.latest.GetDeletionTimestamp() == nil {
		a.stale.set(name, why)
	}
}

func (a *Agent) logChanges(name string, before, updated api.Status) {
	for _, c := range updated.Conditions {
		if !slices.ContainsFunc(before.Conditions, func(was metav1.Condition) bool {
			return was.Type == c.Type && was.Status == c.Status && was.ObservedGeneration == c.ObservedGeneration
		}) {
			a.Log.Info("Reported", "work", name, "generation", c.ObservedGeneration, "condition", c.Type+"="+string(c.Status), "message", c.Message)
		}
	}
}

// conditions returns the conditions that the hub has for the Works' present generations.
func (a *Agent) conditions() (current []metav1.Condition) {
	var objects []*unstructured.Unstructured
	a.mu.Lock()
	for _, w := range a.works {
		if w.latest != nil {
			objects = append(objects, w.latest)
		}
	}
	a.mu.Unlock()
	for _, obj := range objects {
		current = append(current, slices.DeleteFunc(api.ReadStatus(obj).Conditions, func(c metav1.Condition) bool {
			return c.ObservedGeneration != obj.GetGeneration()
		})...)
	}
	return current
}
