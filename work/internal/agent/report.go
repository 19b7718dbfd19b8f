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

// wordingGap spaces out the writes that change only messages, as every step of a rollout does.
const wordingGap = 2 * time.Second

// report writes the status, if the hub has another.
func (a *Agent) report(ctx context.Context, name string) {
	a.mu.Lock()
	w := a.works[name]
	if w == nil || w.placement == nil || w.latest.GetUID() != w.placement.UID {
		a.mu.Unlock()
		return
	}
	latest, placement := w.latest, w.placement
	a.mu.Unlock()

	if placement.Unblocked() {
		a.syncs.Add(name)
	}
	summary, complete := placement.Status()
	if !complete {
		return
	}
	before := api.ReadStatus(latest)
	now := status.Of(summary, before, time.Now())
	if equality.Semantic.DeepEqual(before, now) {
		a.setBehind(name, w, "")
		return
	}
	if early := wordingGap - time.Since(w.reported); early > 0 && status.Wording(before, now) {
		a.setBehind(name, w, "")
		a.reports.AddAfter(name, early)
		return
	}
	began := time.Now()
	written, err := a.Hub.Report(ctx, name, placement.UID, now)
	switch {
	case ctx.Err() != nil, errors.Is(err, hub.ErrGone):
	case err != nil:
		a.troubled(name, err)
		a.setBehind(name, w, "it cannot write the status of the Work "+name+": "+string(kube.Classify(err)))
		a.reports.AddAfter(name, w.reportRetry.Next(err))
	default:
		w.reportRetry.Reset()
		a.setBehind(name, w, "")
		w.reported = time.Now()
		a.Metrics.reports.Observe(time.Since(began).Seconds())
		a.logChanges(name, before, now)
		if a.store(written) {
			a.syncs.Add(name)
		}
	}
}

// setBehind leaves out a Work that has gone, or is going, as no later report would clear it.
func (a *Agent) setBehind(name string, w *work, why string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.works[name] == w && w.latest.GetDeletionTimestamp() == nil {
		a.arrears.set(name, why)
	}
}

func (a *Agent) logChanges(name string, before, now api.Status) {
	for _, c := range now.Conditions {
		if !slices.ContainsFunc(before.Conditions, func(was metav1.Condition) bool {
			return was.Type == c.Type && was.Status == c.Status && was.ObservedGeneration == c.ObservedGeneration
		}) {
			a.Log.Info("Reported", "work", name, "generation", c.ObservedGeneration, "condition", c.Type+"="+string(c.Status), "message", c.Message)
		}
	}
}

// conditions are those that the hub has for the Works' present generations.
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
