// Package membership makes a cluster a member of a KubeFleet: it joins, sends
// heartbeats and properties, and leaves, as the hub's InternalMemberCluster says.
//
// Works are served only between a join and a leave. A leave changes nothing on the member.
package membership

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
	"github.com/upyet/upyet/work/internal/agent"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/hub"
)

const (
	// longestRetry is the longest time between two tries after a failed request to the hub.
	longestRetry = 10 * time.Second
	// heartbeatJitter is the share of a period by which heartbeats vary, so that a fleet's are not in step.
	heartbeatJitter = 0.1
)

// A member is the state of one Run.
type member struct {
	agent.Config
	// wake has the InternalMemberCluster read and written again at once.
	wake listwatch.Signal
	// joined is set between a join and a leave.
	joined *serving
	// cluster is the InternalMemberCluster as it was last read.
	cluster atomic.Pointer[api.InternalMemberCluster]
}

// Run does a leader's work until its term ends. It sets config.OnStale itself.
func Run(term context.Context, config agent.Config) {
	m := &member{Config: config, wake: listwatch.NewSignal()}
	var watching sync.WaitGroup
	watching.Go(func() { m.watch(term) })
	m.run(term)
	if m.joined != nil {
		m.stopServing()
		m.sendLastHeartbeat(term)
	}
	watching.Wait()
}

func (m *member) run(ctx context.Context) {
	backoff, failures := kube.Backoff{Longest: longestRetry}, agent.FailureLog{Log: m.Log}
	var refused kube.FailureTimer
	for {
		err := m.reconcile(ctx)
		period := m.cluster.Load().HeartbeatPeriod()
		delay := wait.Jitter(time.Duration(float64(period)*(1-heartbeatJitter/2)), heartbeatJitter)
		switch {
		case err == nil:
			backoff.Reset()
			failures.Reset()
		case apierrors.IsConflict(err):
			delay = backoff.Next(err)
		case apierrors.IsForbidden(err):
			delay = backoff.Next(err)
			failures.Note(ctx, err, "Waiting for the hub to grant access, which it does while the member has a MemberCluster")
		default:
			delay = backoff.Next(err)
			failures.Note(ctx, err, "A request to the hub failed, and is tried again")
		}
		// A hub that has forced the member out has taken its rights too.
		if refused.Expired(apierrors.IsForbidden(err)) {
			m.stopServing()
		}
		if !kube.Sleep(ctx, delay, m.wake) {
			return
		}
	}
}

// reconcile reads what the hub wants, acts on it, and reports that.
func (m *member) reconcile(ctx context.Context) error {
	cluster, err := m.Hub.GetMemberCluster(ctx)
	if err != nil {
		return err
	}
	m.cluster.Store(cluster)
	if cluster.Joins() {
		if err := m.startServing(ctx, cluster); err != nil {
			return err
		}
		return m.sendHeartbeat(ctx, cluster, m.checkHealth(ctx), m.joined.staleReason())
	}
	m.stopServing()
	if !cluster.Leaves() {
		return nil // It has a state that this agent does not know.
	}
	// Once the hub reads that the member has left, it takes the rights that this needs.
	if err := m.Hub.RemoveAllFinalizers(ctx); err != nil || cluster == nil {
		return err
	}
	return m.reportLeft(ctx, cluster)
}

// A specVersion changes with what the hub wants of the member, and not with a heartbeat.
type specVersion struct {
	uid        types.UID
	generation int64
	readable   bool
}

// watch wakes the member when the hub wants something else, until ctx ends.
func (m *member) watch(ctx context.Context) {
	var last specVersion
	see := func(version specVersion) {
		if version != last {
			last = version
			m.wake.Send()
		}
	}
	onEvent := func(event watch.EventType, obj *unstructured.Unstructured) {
		if event == watch.Deleted {
			see(specVersion{readable: true})
		} else {
			see(specVersion{obj.GetUID(), obj.GetGeneration(), true})
		}
	}
	m.Hub.WatchMemberCluster(ctx, hub.Handler{OnEvent: onEvent, OnList: func(found []*unstructured.Unstructured, err error) {
		if len(found) > 0 {
			onEvent(watch.Added, found[0])
		} else {
			see(specVersion{readable: err == nil})
		}
	}})
}
