package observer

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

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

// related is a health.Related that remembers the failures that make a verdict Unknown.
// A 403 is not one: it would leave that user with no verdict at all, so health only warns.
type related struct {
	reader
	// failedLease is a failed read of a Work's Lease, without which its status may be a dead agent's.
	failedLease watchcache.Answer
	// failedPods is a failed read of pods, other than a 404 from a control plane that has none.
	failedPods watchcache.Answer
}

func (r *related) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	answer := r.read(watchcache.Query{
		Collection: kube.Collection{Resource: kube.GuessResource(q.Kind), Kind: q.Kind.Kind, Namespace: q.Namespace},
		Name:       q.Name, Owner: q.Owner, Selector: kube.Labels(q.Selector),
	})
	switch {
	case answer.Err == nil && answer.RequestedAt.IsZero():
		return nil, health.ErrPending
	case answer.Err == nil:
		return answer.Objects, nil
	case apierrors.IsForbidden(answer.Err):
	case q.Kind.Kind == "Lease":
		r.failedLease = answer
	case q.Kind.Kind == "Pod" && !apierrors.IsNotFound(answer.Err):
		r.failedPods = answer
	}
	return nil, errors.New(kube.Describe(answer.Err))
}

// CachedTyped is an optional interface of health.Related.
func (r *related) CachedTyped(obj *unstructured.Unstructured) runtime.Object {
	return r.o.typed.CachedTyped(obj)
}
