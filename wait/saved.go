package wait

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/internal/status/diagnose"
	"github.com/upyet/upyet/internal/status/observer"
)

// Saved is a Look at objects that were saved from a cluster, and needs none.
// The Report has one item for each, in their order.
//
// Their pods and the like are found among them. A kind of which there is none
// counts as not saved, which causes a warning; where there are some of a kind,
// one that is not among them is absent.
func Saved(objects []*unstructured.Unstructured, opts Options) Report {
	set := object.New(objects...)
	// A dump may be days old, so its Events are recent if they are close to its newest.
	diagnosis := diagnose.Options{Env: health.Env{Now: time.Now(), Grace: opts.Grace, Rules: opts.Rules}, NoLogs: opts.NoLogs}
	definitions := map[schema.GroupKind]crd.Definition{}
	crds := map[schema.GroupKind]*unstructured.Unstructured{}
	for _, obj := range objects {
		switch kind := obj.GroupVersionKind().GroupKind(); {
		case crd.Is(kind):
			d := crd.Read(obj)
			definitions[d.GroupKind], crds[d.GroupKind] = d, obj
		case object.IsEvent(kind):
			diagnosis.Latest = latest(diagnosis.Latest, diagnose.LastSeen(obj))
		}
	}

	skips, dump := newSkipMatcher(opts.Skip), observer.NewDump(objects, set)
	items := make([]Item, len(objects))
	for i, obj := range objects {
		gvk := obj.GroupVersionKind()
		definition, defined := definitions[gvk.GroupKind()]
		item := Item{Cluster: opts.Cluster, APIVersion: obj.GetAPIVersion(), Kind: gvk.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
		resource := guessResource(gvk)
		resource.ShortNames = []string{shortName(gvk.Kind)}
		if defined {
			resource.Plural, resource.ShortNames = definition.Plural, definition.ShortNames
		}
		item.Skipped = skips.match(resource, item.Name)
		if item.Skipped {
			item.Verdict = observer.SkippedResult().Verdict
		} else {
			env := diagnosis.Env
			env.CRD, env.NoStatusSubresource = crds[gvk.GroupKind()], defined && definition.LacksStatus(gvk.Version)
			item.Verdict = diagnose.Explain(context.Background(), diagnose.Dump{Set: set}, obj, dump.Judge(obj, env), diagnosis)
			item.Recheck = time.Time{}
		}
		items[i] = item
	}
	report := opts.Summarize(items)
	report.Warnings = skips.warnings()
	return report
}

// shortName returns what discovery would, so that a Pattern means the same with no cluster.
func shortName(kind string) string {
	return map[string]string{
		"Deployment": "deploy", "StatefulSet": "sts", "DaemonSet": "ds", "ReplicaSet": "rs", "ReplicationController": "rc",
		"CronJob": "cj", "Pod": "po", "Service": "svc", "Ingress": "ing", "ConfigMap": "cm", "ServiceAccount": "sa", "Event": "ev",
		"PersistentVolumeClaim": "pvc", "PersistentVolume": "pv", "HorizontalPodAutoscaler": "hpa", "PodDisruptionBudget": "pdb",
		"Namespace": "ns", "Node": "no", "CustomResourceDefinition": "crd", "Gateway": "gtw", "GatewayClass": "gc", "ReferenceGrant": "refgrant",
	}[kind]
}
