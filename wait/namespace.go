package wait

import (
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upyet/upyet/internal/kube"
)

// checkNamespace is for an overview that has found nothing, as the server lists
// a namespace that does not exist as empty. It returns an item unless the namespace
// is there, or this user may not ask.
func (w *waiter) checkNamespace(name string) []*entry {
	col := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: "Namespace", MetadataOnly: true}
	item := Item{Cluster: w.opts.Cluster, APIVersion: "v1", Kind: col.Kind, Name: name}
	var backoff kube.Backoff
	for {
		namespace, err := w.conn.Find(w.ctx, col, name)
		switch {
		case namespace != nil, apierrors.IsForbidden(err):
			return nil
		case err == nil:
			item.Verdict = missing(NotFound, "does not exist").Verdict
		case w.patient() && kube.Sleep(w.ctx, backoff.Next(err), nil):
			continue
		default:
			item.Verdict = unreadable(err, false).Verdict
		}
		return []*entry{{item: item}}
	}
}
