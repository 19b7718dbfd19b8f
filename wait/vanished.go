package wait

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

type replayState int

const (
	notReplayed replayState = iota
	replaying
	// replayed means that the entry's last state is the object's final one.
	replayed
	replayFailed
)

// vanished gives the verdict on an object that does not exist. That is
// Missing, except for a Job that deletes itself when it finishes, whose result
// stands. If such a Job went while no watch was open, its end is read back
// from the server's history.
func (w *waiter) vanished(e *entry, col kube.Collection, deleted *unstructured.Unstructured) outcome {
	if e.last == nil {
		return missing(NotFound, "does not exist")
	}
	if !deletesItself(e.last) {
		return missing(NotFound, "was deleted")
	}
	if deleted != nil && deleted.GetUID() == e.last.GetUID() {
		e.last, e.replay = deleted, replayed
	}
	if v := health.Judge(e.last, health.Env{Grace: -1, Rules: w.opts.Rules}); v.State == health.Available || v.State == health.Failed {
		return outcome{Verdict: v}
	}
	switch e.replay {
	case replayed:
		return missing(NotFound, "was deleted before it finished")
	case replayFailed:
		return outcome{hopeless: true, Verdict: health.Verdict{
			Reason: ResultLost, Message: "the job was deleted before its result could be read; raise its ttlSecondsAfterFinished",
		}}
	case notReplayed:
		e.replay = replaying
		w.startReplay(e, col, e.last)
	case replaying:
	}
	return notAsked()
}

func deletesItself(obj *unstructured.Unstructured) bool {
	_, hasTTL, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "ttlSecondsAfterFinished")
	return hasTTL && isJob(obj)
}

func isJob(obj *unstructured.Unstructured) bool {
	return obj.GroupVersionKind().GroupKind() == schema.GroupKind{Group: "batch", Kind: "Job"}
}

func (w *waiter) startReplay(e *entry, col kube.Collection, last *unstructured.Unstructured) {
	w.running.Go(func() {
		final := finalState(w.ctx, w.conn, col, last)
		w.post(func() {
			if e.replay != replaying {
				return // A new object has taken the name.
			}
			if e.replay = replayFailed; final != nil {
				e.last, e.replay = final, replayed
			}
			w.mirror.Enqueue(e)
		})
	})
}

// replayLimit is ample: the deletion has happened, so the server sends it at once or never.
const replayLimit = 30 * time.Second

// finalState is nil if the server no longer has the history, or will not show it.
func finalState(ctx context.Context, conn *kube.Conn, col kube.Collection, last *unstructured.Unstructured) (final *unstructured.Unstructured) {
	ctx, cancel := context.WithTimeout(ctx, replayLimit)
	defer cancel()
	open := listwatch.Objects(conn, col, kube.ByName(last.GetName()))
	_ = listwatch.Until(ctx, open, last.GetResourceVersion(), func(event watch.EventType, obj *unstructured.Unstructured) bool {
		if event == watch.Deleted && obj.GetUID() == last.GetUID() {
			final = obj
		}
		return final != nil
	})
	return final
}
