package release

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/applier"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/route"
	"github.com/upyet/upyet/wait"
)

// noteNeeds keeps what an object that stays cannot work without.
func (p *pruning) noteNeeds(obj *unstructured.Unstructured, namespace string) {
	user := object.RefTo(obj)
	user.Namespace = namespace
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, ref := range object.Needs(obj) {
		if ref.Namespace == "" {
			ref.Namespace = namespace
		}
		p.neededBy[ref] = user
	}
}

// noteNeedsOfKept is noteNeeds for a workload that the pruning spares. Workloads are pruned before what they read.
func (p *pruning) noteNeedsOfKept(ctx context.Context, ref object.Ref) error {
	if ref.Kind.Group != "apps" && ref.Kind.Group != "batch" {
		return nil
	}
	live, err := p.findWhole(ctx, ref)
	if live != nil {
		p.noteNeeds(live, ref.Namespace)
	}
	return err
}

func (p *pruning) userOf(ref object.Ref) (user object.Ref, needed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	user, needed = p.neededBy[ref]
	return user, needed
}

// failStranded fails each Service of the input that is available only through pods which the pruning would delete.
func (d *deploy) failStranded(report *wait.Report, objects []applier.Object) {
	leaving, namespaces := map[types.UID]object.Ref{}, map[string]bool{}
	for ref, o := range d.index.Objects {
		if o.Left && d.mayPrune(o) && mayHavePods(ref) {
			leaving[o.UID], namespaces[ref.Namespace] = ref, true
		}
	}
	if len(leaving) == 0 {
		return
	}
	ctx, cancel := d.timeLeft(finishTimeout)
	defer cancel()
	tracker := discovery.Start(ctx, d.newClient())
	defer tracker.Stop()
	for i, obj := range objects {
		item := &report.Items[i]
		selector, _, _ := unstructured.NestedStringMap(obj.Manifest.Object, "spec", "selector")
		if obj.Ref.Kind.String() != "Service" || !namespaces[obj.Ref.Namespace] || len(selector) == 0 || item.Skipped {
			continue
		}
		old, err := retried(ctx, func() (object.Ref, error) { return d.onlyOwner(ctx, tracker, obj.Ref.Namespace, selector, leaving) })
		switch {
		case err != nil:
			item.Verdict = health.Verdict{Reason: health.Reason(kube.Classify(err)), Message: "find out whether it has pods that are not about to be pruned: " + kube.Describe(err)}
		case old.Name != "":
			item.Verdict = health.Verdict{State: health.Failed, Reason: route.SelectorMatchesNothing, Message: fmt.Sprintf(
				"its selector %s matches only pods of %s, which has left the input; correct the selector, or leave the Service out with --skip", labels.Set(selector), old)}
		default:
			continue
		}
		d.notify(*item)
		summary := d.opts.Apply.Wait.Summarize(report.Items)
		report.State, report.ExitCode = summary.State, summary.ExitCode
	}
}

func mayHavePods(ref object.Ref) bool {
	return ref.Kind.Group == "apps" || ref.Kind.String() == "Pod" || !object.IsBuiltIn(ref.Kind) && !crd.Is(ref.Kind)
}

// onlyOwner returns one of the leaving objects if all selected pods are theirs. Pods that may not be read are nobody's.
func (s *session) onlyOwner(ctx context.Context, tracker *discovery.Tracker, namespace string, selector labels.Set, leaving map[types.UID]object.Ref) (owner object.Ref, err error) {
	col := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("pods"), Kind: "Pod", Namespace: namespace, MetadataOnly: true}
	pods, _, err := s.conn.List(ctx, col, kube.Filter{Labels: kube.Labels(selector.AsSelectorPreValidated())})
	above := map[types.UID][]metav1.OwnerReference{}
	for _, pod := range slices.DeleteFunc(pods, func(pod *unstructured.Unstructured) bool { return pod.GetDeletionTimestamp() != nil }) {
		owner = leaving[pod.GetUID()]
		for refs, depth := pod.GetOwnerReferences(), 0; owner.Name == "" && len(refs) > 0 && depth < maxOwners && err == nil; depth++ {
			ref := refs[0]
			if _, read := above[ref.UID]; !read && leaving[ref.UID].Name == "" {
				above[ref.UID], err = s.ownersOf(ctx, tracker, ref, namespace)
			}
			owner, refs = leaving[ref.UID], above[ref.UID]
		}
		if owner.Name == "" {
			break
		}
	}
	if apierrors.IsForbidden(err) {
		return object.Ref{}, nil
	}
	return owner, err
}

// warnOfUnproven says that objects were pruned although one that may replace them was not seen to work.
func (d *deploy) warnOfUnproven(items []wait.Item) {
	i := slices.IndexFunc(items, func(item wait.Item) bool {
		return (item.Skipped || item.State == health.Suspended) && item.Action == wait.Created
	})
	if i >= 0 && slices.ContainsFunc(d.pruned, func(item wait.Item) bool { return item.Action == wait.Pruned }) {
		d.warnings = append(d.warnings, fmt.Sprintf("objects were pruned although the new %s was not seen to work, as it is skipped or suspended", items[i]))
	}
}
