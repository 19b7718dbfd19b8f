// Package fleet answers "which objects do these clusters have?". It finds clusters in a kubeconfig
// or in kcp, and lists and watches the metadata of a resource across them, in whichever version
// each one serves.
//
// [Contexts] and [Workspaces] find the members, and [Twins] finds those that are the same cluster.
// [List] reads them once, [Watch] delivers each change and each member's [Status], and [Each] runs
// a function on every member with bounded concurrency. [Key] and [NewInformer] keep equal names
// apart in a client of "upyet serve" or of kcp.
//
// A member is unreachable if it cannot be read for any reason, including a denied request. It
// delays no other member and is never left out: its state is Unknown, which is the zero value, and
// its objects are never reported as deleted.
//
// The package never writes to a cluster and never prints. A blocking call returns only after its
// goroutines have exited.
package fleet

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/metawatch"
)

// The annotations that are added to every object, as in kcp.
const (
	// ClusterAnnotation holds the member's name.
	ClusterAnnotation = metawatch.ClusterAnnotation
	// APIVersionAnnotation holds the apiVersion in which the object was read from its member.
	APIVersionAnnotation = metawatch.APIVersionAnnotation
)

// ClusterIDAnnotation is added to the objects of a kcp workspace. It holds the ID of its logical
// cluster, which is what kcp itself puts in ClusterAnnotation.
const ClusterIDAnnotation = metawatch.ClusterIDAnnotation

// Unusable is the reason for a member to which no request can be sent, such as a broken context.
const Unusable = discovery.Unusable

// DefaultConcurrency is how many members are started at once by default.
const DefaultConcurrency = 64

// maxSlotTime is how long one member may keep another from starting.
const maxSlotTime = time.Second

// Member is one cluster.
type Member struct {
	// Name is unique in its fleet.
	Name   string
	Config *rest.Config
	// Namespace is the member's default namespace, such as that of its context.
	Namespace string
	// Err, if set, is why no request can be sent to the member.
	Err error
}

// Status is the state of a query on one member. The zero value is Unknown.
type Status struct {
	Cluster string `json:"cluster"`
	// State is Present if the member's objects are current, Absent if it does not serve the resource,
	// and Unknown if it is unreachable.
	State   apis.State  `json:"state"`
	Reason  apis.Reason `json:"reason"`
	Message string      `json:"message"`
}

func statusOf(cluster string, r apis.Result) Status {
	return Status{Cluster: cluster, State: r.State, Reason: r.Reason, Message: r.Message}
}

// Each calls do concurrently for every member, with its index, and returns when all calls have returned.
//
// At most concurrency calls, or DefaultConcurrency if it is not positive, are in their first second
// at any time. A call that takes longer is assumed to be waiting for its cluster, and no longer
// counts. Once ctx is done, all remaining calls start at once.
func Each(ctx context.Context, members []Member, concurrency int, do func(int, Member)) {
	slots := semaphore.NewWeighted(int64(cmp.Or(max(concurrency, 0), DefaultConcurrency)))
	var wg sync.WaitGroup
	for i, m := range members {
		release := func() {}
		if err := slots.Acquire(ctx, 1); err == nil {
			release = sync.OnceFunc(func() { slots.Release(1) })
		}
		wg.Go(func() {
			defer release()
			defer time.AfterFunc(maxSlotTime, release).Stop()
			do(i, m)
		})
	}
	wg.Wait()
}
