// Package fleet asks many clusters at once. It finds them in a kubeconfig or
// in kcp, and lists and watches the metadata of a resource across them,
// whichever version each one serves.
//
// A member that cannot be asked delays no other and is never left out: it is
// Unknown, and its objects are never reported as deleted. Nothing is written.
//
// [Contexts] and [Workspaces] find the members, and [Twins] finds those that are
// the same cluster. [List] reads them once, [Watch] delivers each change and each
// member's [Status], and [Each] runs a function on every member with bounded
// concurrency. [Key] and [NewInformer] keep equal names apart in a client of
// "upyet serve" or of kcp.
package fleet

import (
	"cmp"
	"context"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/metawatch"
)

// The annotations of every object, as in kcp.
const (
	// ClusterAnnotation holds the member's name.
	ClusterAnnotation = metawatch.ClusterAnnotation
	// APIVersionAnnotation holds the apiVersion in which the member was asked.
	APIVersionAnnotation = metawatch.APIVersionAnnotation
)

// Unusable is the reason of a member that cannot be asked at all, such as a broken context.
const Unusable = discovery.Unusable

// DefaultConcurrency is how many members are started at once, unless a caller says otherwise.
const DefaultConcurrency = 64

// turn is how long a member may keep another from starting.
const turn = time.Second

// Member is one cluster.
type Member struct {
	// Name is unique in its fleet.
	Name   string
	Config *rest.Config
	// Namespace is the member's own, such as that of its context.
	Namespace string
	// Err, if set, is why the member cannot be asked at all.
	Err error
}

// Status says how a member stands with what was asked for. The zero value is Unknown.
type Status struct {
	Cluster string `json:"cluster"`
	// State is Present if the member's objects are current, Absent if it serves
	// no such resource, and Unknown if it is dark.
	State   apis.State  `json:"state"`
	Reason  apis.Reason `json:"reason"`
	Message string      `json:"message"`
}

func statusOf(cluster string, r apis.Result) Status {
	return Status{Cluster: cluster, State: r.State, Reason: r.Reason, Message: r.Message}
}

// Each calls do for every member, with its index, and returns when all calls have.
//
// At most concurrency calls, or DefaultConcurrency if it is not positive, are
// in their first second. One that takes longer is waiting for its cluster, and
// makes room for the next. Once ctx has ended the rest start at once.
func Each(ctx context.Context, members []Member, concurrency int, do func(int, Member)) {
	slots := make(chan struct{}, cmp.Or(max(concurrency, 0), DefaultConcurrency))
	var running sync.WaitGroup
	for i, m := range members {
		release := func() {}
		select {
		case slots <- struct{}{}:
			release = sync.OnceFunc(func() { <-slots })
		case <-ctx.Done():
		}
		running.Go(func() {
			defer release()
			defer time.AfterFunc(turn, release).Stop()
			do(i, m)
		})
	}
	running.Wait()
}
