package member

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
)

// decode names the manifest as far as it can be read.
func (t *task) decode(ordinal int, raw []byte) *setback {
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
	if err = kube.CheckNames(obj.GetName(), obj.GetNamespace()); err == nil && ssa.IsSecret(obj) {
		err = ssa.CheckSecret(obj)
	}
	if err == nil {
		t.needs, err = ssa.DependsOn(obj)
	}
	if err != nil {
		return undecodable(api.DecodingErred, err.Error())
	}
	t.source = obj
	return nil
}

func undecodable(reason api.Reason, message string) *setback {
	s := refused(reason, apply.Invalid, message)
	s.blind = true
	return s
}

// resolve finds where each manifest is served, and which ones repeat another.
func (p *pass) resolve(ctx context.Context) {
	first := map[api.Key]int{}
	for _, t := range p.tasks {
		if t.source == nil {
			continue
		}
		s := t.locate(ctx, p)
		if ordinal, repeated := first[t.ID.Key()]; s == nil && repeated {
			s = refused(api.Duplicated, apply.Invalid, fmt.Sprintf("manifest %d is the same object; remove one of them", ordinal))
		}
		if s != nil {
			t.resource = apis.Resource{}
			t.fail(s)
			continue
		}
		first[t.ID.Key()] = t.ID.Ordinal
	}
}

// locate keeps to what it knew while discovery cannot be asked.
func (t *task) locate(ctx context.Context, p *pass) *setback {
	answer := p.Kinds.Answer(ctx, t.kind)
	r := answer.Resource
	switch {
	case answer.State == apis.Unknown && t.resource.Kind != "":
		return nil
	case answer.State == apis.Unknown:
		return unanswered(answer)
	case answer.State == apis.Absent:
		s := undecodable(api.DecodingErred, answer.Message)
		if s.Why.Reason = health.Reason(answer.Reason); answer.Reason == apis.KindNotServed {
			s.Why.State = health.NotYet // Another Work, or an operator, may bring it.
		}
		return s
	case r.Kind != t.kind.Kind:
		return undecodable(api.DecodingErred, "the kind is spelled "+r.Kind)
	}
	if r.Plural != t.resource.Plural || r.Namespaced != t.resource.Namespaced || r.HasStatus != t.resource.HasStatus {
		t.resource, t.due, t.watch, t.fields = r, true, nil, digest{}
		if t.ID.Resource, t.ID.Namespace = r.Plural, ""; r.Namespaced {
			t.ID.Namespace = cmp.Or(t.source.GetNamespace(), metav1.NamespaceDefault)
		}
	}
	return nil
}
