package observer

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

// replayTimeout is ample: the deletion has happened, so the server sends it at once or never.
const replayTimeout = 30 * time.Second

// A deletedJob finds the result of a Job that deletes itself when it finishes. If the Job
// went while no watch was open, its deletion is replayed from the server's watch history.
type deletedJob struct {
	// replaying is the state from which a replay is under way.
	replaying *unstructured.Unstructured
	// final is the Job as it was deleted. lost means that the replay could not find that.
	final *unstructured.Unstructured
	lost  bool
}

// result returns the Result for an object that has been deleted, which is Missing
// for all but such a Job, and the newest state of the object that is known.
// last is the newest that was judged, and deleted, if set, the newest that the cache saw.
func (j *deletedJob) result(from reader, col kube.Collection, last, deleted *unstructured.Unstructured) (Result, *unstructured.Unstructured) {
	if !deletesItself(last) {
		return MissingResult(NotFound, "was deleted"), last
	}
	if deleted != nil && deleted.GetUID() == last.GetUID() {
		*j = deletedJob{final: deleted}
	}
	if j.final != nil {
		last = j.final
	}
	switch v := health.Judge(last, health.Env{Grace: -1, Rules: from.o.opts.Rules}); {
	case v.State == health.Available || v.State == health.Failed:
		return Result{Verdict: v}, last
	case j.final != nil:
		return MissingResult(NotFound, "was deleted before it finished"), last
	case j.lost:
		return Result{Permanent: true, Verdict: health.Verdict{
			Reason: ResultLost, Message: "the job was deleted before its result could be read; raise its ttlSecondsAfterFinished",
		}}, last
	case j.replaying == nil:
		j.replay(from, col, last)
	}
	return pendingResult(), last
}

func (j *deletedJob) replay(from reader, col kube.Collection, last *unstructured.Unstructured) {
	j.replaying = last
	from.o.running.Go(func() {
		final := finalState(from.o.ctx, from.o.conn, col, last)
		from.o.post(func() {
			if j.replaying == last { // Otherwise a new object has taken the name.
				*j = deletedJob{final: final, lost: final == nil}
				from.enqueue()
			}
		})
	})
}

// finalState returns the object as it was deleted, or nil if the server no longer has that history or will not show it.
func finalState(ctx context.Context, conn *kube.Conn, col kube.Collection, last *unstructured.Unstructured) (final *unstructured.Unstructured) {
	ctx, cancel := context.WithTimeout(ctx, replayTimeout)
	defer cancel()
	open := listwatch.Objects(conn, col, kube.ByName(last.GetName()))
	// Any error leaves final nil, which is reported as ResultLost.
	_ = listwatch.Until(ctx, open, last.GetResourceVersion(), func(event watch.EventType, obj *unstructured.Unstructured) bool {
		if event == watch.Deleted && obj.GetUID() == last.GetUID() {
			final = obj
		}
		return final != nil
	})
	return final
}

func deletesItself(obj *unstructured.Unstructured) bool {
	_, hasTTL, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "ttlSecondsAfterFinished")
	return hasTTL && isJob(obj)
}

func isJob(obj *unstructured.Unstructured) bool {
	return obj.GroupVersionKind().GroupKind() == schema.GroupKind{Group: "batch", Kind: "Job"}
}
