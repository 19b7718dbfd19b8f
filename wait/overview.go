package wait

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/observer"
)

// Overview is a Look at the workloads, Services, Ingresses, Gateways, routes and
// claims in a namespace, or in all if it is empty. Objects whose controller is among them
// are left to that controller's verdict. A namespace that does not exist is Missing. The selector may be nil.
func Overview(ctx context.Context, cfg *rest.Config, namespace string, selector labels.Selector, opts Options) (Report, error) {
	r, err := startRun(ctx, cfg, opts, snapshotStrategy(), namespace)
	if err != nil {
		return usageError(err)
	}
	defer r.close()
	if err := kube.CheckNames(namespace, ""); err != nil {
		return usageError(err)
	}
	r.observer.Set(0, observer.Selection{Kinds: overviewKinds(), Namespace: namespace, Selector: kube.Labels(selector), Goal: opts.goal(), Optional: true})
	r.loop(ctx, noInput{r.observer})

	rows := withoutOwned(r.table.sorted())
	if len(rows) == 0 && namespace != "" {
		rows = r.checkNamespace(ctx, namespace)
	}
	return r.report(ctx, rows)
}

func overviewKinds() (kinds []apis.Kind) {
	for _, kind := range []string{
		"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "ReplicationController",
		"CronJob.batch", "Job.batch", "Pod", "Service", "Ingress.networking.k8s.io", "PersistentVolumeClaim",
	} {
		kinds = append(kinds, observer.KindOf(schema.ParseGroupKind(kind).WithVersion("v1")))
	}
	for _, kind := range []string{"Gateway", "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"} {
		kinds = append(kinds, apis.Kind{Group: gatewayv1.GroupName, Kind: kind})
	}
	return kinds
}

// withoutOwned drops the objects whose controller is among the rows.
func withoutOwned(rows []*row) []*row {
	listed := map[types.UID]bool{}
	for _, r := range rows {
		if r.status.Last != nil {
			listed[r.status.Last.GetUID()] = true
		}
	}
	return slices.DeleteFunc(rows, func(r *row) bool {
		if r.status.Last == nil {
			return false
		}
		owner := metav1.GetControllerOfNoCopy(r.status.Last)
		return owner != nil && listed[owner.UID]
	})
}

// checkNamespace is for an overview that has found nothing, as the server lists a namespace
// that does not exist as empty. It returns a row unless the namespace exists, or this user may not get it.
func (r *run) checkNamespace(ctx context.Context, name string) []*row {
	col := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: "Namespace", MetadataOnly: true}
	status := observer.Status{Identity: observer.Identity{APIVersion: "v1", Kind: col.Kind, Name: name}}
	var backoff kube.Backoff
	for {
		namespace, err := r.conn.Find(ctx, col, name)
		switch {
		case namespace != nil, apierrors.IsForbidden(err):
			return nil
		case err == nil:
			status.Result = observer.NotFoundResult()
		case time.Since(r.began) < kube.StartupGrace && kube.Sleep(ctx, backoff.Next(err), nil):
			continue
		default:
			status.Result = observer.ErrorResult(err, false)
		}
		return []*row{{status: status}}
	}
}
