package observer

import (
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// A reader reads the cache on behalf of one entry. The cache then watches what
// was read, and enqueues the entry when that changes.
type reader struct {
	o     *Observer
	entry entry
}

func (r reader) read(q watchcache.Query) watchcache.Answer { return r.o.cache.Read(r.entry, q, 0) }

func (r reader) discover(kind apis.Kind) discovery.Answer { return r.o.cache.Kind(r.entry, kind) }

func (r reader) enqueue() { r.o.cache.Enqueue(r.entry) }

// related is a health.Related for one judging, which remembers the failures that make a verdict Unknown.
// A 403 for pods or workloads is not one: it would leave that user with no verdict at all, so health only warns.
type related struct {
	reader
	// changedAt is when this version of the judged object was first seen.
	changedAt time.Time
	// failedLease is a failed read of a Work's Lease, without which its status may be a dead agent's.
	failedLease watchcache.Answer
	// failed is a read without which the object may not pass. failedNamed is any failed read of a named object, which a rule may need.
	failed, failedNamed failedRead
	// forbiddenCRD means that the Table has had to stand in for the CRD.
	forbiddenCRD bool
	// podList is the query for the pods that a custom object may control, which was last sent at podsListedAt.
	podList      watchcache.Query
	podsListedAt time.Time
}

type failedRead struct {
	what string
	watchcache.Answer
}

func (r *related) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	answer := r.answer(q)
	switch {
	case answer.Err == nil && answer.RequestedAt.IsZero():
		return nil, health.ErrPending
	case answer.Err == nil:
		return answer.Objects, nil
	case q.Kind.Kind == "Lease" && !apierrors.IsForbidden(answer.Err):
		r.failedLease = answer
	case q.Name != "":
		r.failedNamed = failedRead{q.Kind.Kind + "/" + q.Name, answer}
	case apierrors.IsNotFound(answer.Err) && q.Owner != "" && q.Selector == nil && q.Kind.Kind != "Event":
		return nil, nil // A custom object controls no workloads on a control plane that has none.
	case q.Kind.Kind == "Pod" && isOutage(answer.Err):
		r.failed = failedRead{"its pods", answer}
	case q.Kind.Group == "apps" && q.Kind.Kind != "ReplicaSet" && isOutage(answer.Err):
		r.failed = failedRead{"the " + q.Kind.Kind + "s that it may control", answer}
	}
	return nil, kube.Described{Err: answer.Err}
}

func (r *related) answer(q health.Query) watchcache.Answer {
	query := watchcache.Query{
		Collection: kube.Collection{Resource: kube.GuessResource(q.Kind), Kind: q.Kind.Kind, Namespace: q.Namespace, MetadataOnly: q.Kind.Kind == "Secret"},
		Name:       q.Name, Owner: q.Owner, Selector: kube.Labels(q.Selector),
	}
	if q.Kind.Kind == "Pod" && q.Owner != "" && q.Selector == nil {
		return r.readOwnedPods(query)
	}
	// Only discovery knows whether a kind that a rule names has namespaces.
	if scheme.Scheme.Recognizes(q.Kind) && (q.Name == "" || q.Namespace == "" || q.Kind.Group == "apps" || q.Kind.Kind == "Lease") {
		return r.read(query)
	}
	served := r.discover(apis.Kind{Group: q.Kind.Group, Kind: q.Kind.Kind})
	if served.State != apis.Present {
		return watchcache.Answer{RequestedAt: served.Asked, Err: served.Err, Permanent: served.Hopeless}
	}
	query.Resource = served.Resource.GroupVersionResource()
	if slices.Contains(served.Versions, q.Kind.Version) {
		query.Resource.Version = q.Kind.Version
	}
	if !served.Resource.Namespaced {
		query.Namespace = ""
	}
	return r.read(query)
}

// CachedTyped is an optional interface of health.Related.
func (r *related) CachedTyped(obj *unstructured.Unstructured) runtime.Object {
	return r.o.typed.CachedTyped(obj)
}
