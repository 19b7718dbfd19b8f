package member

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/work/internal/api"
)

// decode reads the manifest. Even if that fails, it sets as much of the ID as it can.
func (t *task) decode(ordinal int, raw []byte) *applyError {
	t.ID.Ordinal = ordinal
	obj := &unstructured.Unstructured{}
	if kjson.UnmarshalCaseSensitivePreserveInts(raw, &obj.Object) != nil {
		return undecodable(api.DecodingErred, "a manifest has to be an object")
	}
	gvk := obj.GroupVersionKind()
	if t.resource.Kind == "" {
		t.ID = api.Identifier{Ordinal: ordinal, Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
	}
	t.kind = apis.Kind{Group: gvk.Group, Kind: gvk.Kind, Versions: []string{gvk.Version}}

	// An Unstructured reads a field of the wrong type as empty, and a namespace that is lost would be "default".
	var typed struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(raw, &typed); err != nil {
		return undecodable(api.DecodingErred, "its metadata cannot be read; a number or a boolean needs quotes: "+err.Error())
	}
	parsed, err := apis.ParseKind(t.kind.String())
	switch {
	case err != nil || !reflect.DeepEqual(parsed, t.kind):
		return undecodable(api.DecodingErred, "it needs an apiVersion such as apps/v1, and a kind such as Deployment")
	case obj.GetName() == "" && obj.GetGenerateName() != "":
		return undecodable(api.FoundGenerateName, "an object with a generated name could not be found again; give it a metadata.name")
	case obj.GetName() == "":
		return undecodable(api.DecodingErred, "it needs a metadata.name")
	case gvk.Group == api.Group && gvk.Kind == api.AppliedWorkKind:
		return undecodable(api.DecodingErred, "an AppliedWork is the agent's own record; take it out of the Work")
	}
	if err := cmp.Or(kube.CheckNames(obj.GetName(), obj.GetNamespace()), plan.Validate(obj)); err != nil {
		return undecodable(api.DecodingErred, err.Error())
	}
	t.source = obj
	return nil
}

func undecodable(reason api.Reason, message string) *applyError {
	failure := failed(reason, apply.Invalid, message)
	failure.blocksPrune = true
	return failure
}

// resolveAll finds where each manifest is served, and which ones repeat another.
func (r *reconciler) resolveAll(ctx context.Context) {
	first := map[object.Ref]int{}
	for _, t := range r.tasks {
		if t.source == nil {
			continue
		}
		failure := t.resolve(r.discover(ctx, t.kind, time.Time{}))
		if ordinal, repeated := first[t.ID.Ref()]; failure == nil && repeated {
			failure = failed(api.Duplicated, apply.Invalid, fmt.Sprintf("manifest %d is the same object; remove one of them", ordinal))
		}
		if failure != nil {
			t.resource = apis.Resource{}
			t.fail(failure)
			continue
		}
		first[t.ID.Ref()] = t.ID.Ordinal
	}
}

// resolve sets the task's resource and namespace. While discovery fails, it keeps the last known ones.
func (t *task) resolve(answer discovery.Answer) *applyError {
	resource := answer.Resource
	switch {
	case answer.State == apis.Unknown && t.resource.Kind != "":
		return nil
	case answer.State == apis.Unknown:
		return undiscovered(answer)
	case answer.State == apis.Absent:
		failure := undecodable(api.DecodingErred, answer.Message)
		failure.Why.Reason = health.Reason(answer.Reason)
		if answer.Reason == apis.KindNotServed {
			failure.Why.State = health.NotYet // Another Work, or an operator, may bring it.
		}
		return failure
	case resource.Kind != t.kind.Kind:
		return undecodable(api.DecodingErred, "the kind is spelled "+resource.Kind)
	}
	if resource.Plural != t.resource.Plural || resource.Namespaced != t.resource.Namespaced || resource.HasStatus != t.resource.HasStatus {
		t.resource, t.due, t.watch, t.ownedFields = resource, true, nil, digest{}
		t.ID.Resource, t.ID.Namespace = resource.Plural, ""
		if resource.Namespaced {
			t.ID.Namespace = cmp.Or(t.source.GetNamespace(), metav1.NamespaceDefault)
		}
	}
	return nil
}
