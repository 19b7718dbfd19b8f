package observer

import (
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// What the conventions need besides the object and its workloads is listed, and not watched.
const (
	// crdMaxAge is when a CRD is read again, by the next object of its kind that is judged.
	crdMaxAge = 5 * time.Minute
	// The list of pods is repeated after a change of the object, and ever more slowly while that is not available.
	minPodsInterval, maxPodsInterval = time.Second, 30 * time.Second
	// NotOfWorkloads leaves out the pods of Deployments, DaemonSets and Jobs.
	NotOfWorkloads = "!pod-template-hash,!pod-template-generation,!batch.kubernetes.io/job-name"
)

// readDefinition sets env.CRD or, if there is none to read, env.Table. It reports false while it has no answer.
func (r *related) readDefinition(env *health.Env, obj *unstructured.Unstructured, resource apis.Resource) bool {
	crds := schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	q := watchcache.Query{Collection: kube.Collection{Resource: crds, Kind: "CustomResourceDefinition"}, Name: resource.Plural + "." + resource.Group, Unwatched: true}
	answer := r.read(q)
	r.o.cache.RefreshQuery(q, env.Now.Add(-crdMaxAge))
	switch {
	case len(answer.Objects) > 0:
		env.CRD = answer.Objects[0]
		return true
	case answer.RequestedAt.IsZero():
		return false
	case isOutage(answer.Err):
		r.failed = failedRead{"its CRD", answer}
		return true
	}

	r.forbiddenCRD = apierrors.IsForbidden(answer.Err)
	q.Collection, q.Name = kube.Collection{Resource: resource.GroupVersionResource(), Kind: resource.Kind, Namespace: obj.GetNamespace(), AsTable: true}, obj.GetName()
	answer = r.read(q)
	if isOutage(answer.Err) {
		r.failed = failedRead{"its printer columns", answer}
	}
	for _, row := range answer.Objects {
		table := &metav1.Table{}
		if order, _ := resourceversion.CompareResourceVersion(row.GetResourceVersion(), obj.GetResourceVersion()); order >= 0 &&
			runtime.DefaultUnstructuredConverter.FromUnstructured(row.Object, table) == nil {
			env.Table = table
		}
	}
	if env.Table == nil && answer.Err == nil && answer.RequestedAt.Before(r.changedAt) {
		r.o.cache.RefreshQuery(q, r.changedAt)
		return false
	}
	return true
}

// isOutage reports whether a read has failed for another cause than a missing right or a control plane that lacks the kind.
func isOutage(err error) bool {
	return err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err)
}

// readOwnedPods finds the pods by a list of metadata, as the server cannot select by owner, and watches only those that have their labels.
func (r *related) readOwnedPods(q watchcache.Query) watchcache.Answer {
	r.podList = q
	r.podList.MetadataOnly, r.podList.Unwatched, r.podList.Selector = true, true, NotOfWorkloads
	listed := r.read(r.podList)
	if r.podsListedAt = listed.RequestedAt; len(listed.Objects) == 0 {
		return listed
	}
	common := listed.Objects[0].GetLabels()
	for _, pod := range listed.Objects {
		own := pod.GetLabels()
		maps.DeleteFunc(common, func(key, value string) bool { return !labels.Set(own).Has(key) || own[key] != value })
	}
	if q.Selector = labels.Set(common).String(); q.Selector != "" {
		return r.read(q)
	}
	all := watchcache.Answer{RequestedAt: listed.RequestedAt}
	for _, pod := range listed.Objects {
		q.Namespace, q.Name = pod.GetNamespace(), pod.GetName()
		answer := r.read(q)
		if answer.Err != nil || answer.RequestedAt.IsZero() {
			all.RequestedAt, all.Err = answer.RequestedAt, answer.Err
		}
		all.Objects = slices.Concat(all.Objects, answer.Objects)
	}
	return all
}

// relistPods repeats the list of pods if that is due, and has the verdict checked again when it next is.
func (r *related) relistPods(v *health.Verdict, now time.Time) {
	interval := min(max(now.Sub(r.changedAt)/2, minPodsInterval), maxPodsInterval)
	switch {
	case r.podsListedAt.IsZero(), !r.o.opts.Mode.watches():
		return
	case r.podsListedAt.Before(r.changedAt):
		interval = minPodsInterval
	case v.State != health.NotYet:
		return
	}
	due := r.podsListedAt.Add(interval)
	if !now.Before(due) {
		r.o.cache.RefreshQuery(r.podList, due)
		due = now.Add(interval)
	}
	if v.Recheck.IsZero() || due.Before(v.Recheck) {
		v.Recheck = due
	}
}
