package metawatch

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
)

// isWorkspace reports whether a server's URL is that of a kcp workspace.
// Rancher's proxy has ordinary clusters at /k8s/clusters/NAME.
func isWorkspace(host string) bool {
	parent, _ := path.Split(strings.TrimRight(host, "/"))
	return strings.HasSuffix(parent, "/clusters/") && !strings.HasSuffix(parent, "/k8s/clusters/")
}

// mayBeBound reports whether the resource may come from an APIBinding. Kubernetes
// ends a watch when its CRD changes or goes, but kcp does not when its binding does.
func (w *Watcher) mayBeBound() bool {
	return w.cluster.isWorkspace && !object.IsBuiltIn(w.served.Resource.GroupVersionKind().GroupKind())
}

// awaitVersionChange reports true once the resource is gone or is served in another version, and false when ctx ends.
func (w *Watcher) awaitVersionChange(ctx context.Context, version string) bool {
	w.tracker.Follow(w.spec.kind())
	_, ok := discovery.Await(ctx, w.tracker, w.spec.kind(), time.Time{}, func(a discovery.Answer) bool {
		return a.State != apis.Unknown && a.Resource.Version != version
	})
	return ok
}
