package object_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
)

var podKind = schema.GroupKind{Kind: "Pod"}

func parse(t *testing.T, document string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(document), obj); err != nil {
		t.Fatal(err)
	}
	return obj
}

func pod(t *testing.T, name, metadata string) *unstructured.Unstructured {
	return parse(t, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: %q, %s}}", name, metadata))
}

func names(objects []*unstructured.Unstructured) string {
	var names []string
	for _, obj := range objects {
		names = append(names, obj.GetName())
	}
	return strings.Join(names, " ")
}

func sample(t *testing.T) *object.Set {
	return object.New(
		pod(t, "z", "labels: {app: web}, ownerReferences: [{uid: u1, controller: true}]"),
		pod(t, "a", "labels: {app: web, tier: front}, ownerReferences: [{uid: u1}]"),
		pod(t, "adopted", "labels: {app: db}, ownerReferences: [{uid: u1}, {uid: u2, controller: true}]"),
		pod(t, "by-name", "ownerReferences: [{kind: ReplicaSet, name: web}]"),
		parse(t, "{apiVersion: v1, kind: Pod, metadata: {namespace: other, name: far, labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web}]}}"),
		parse(t, "{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: key, labels: {app: web}, ownerReferences: [{uid: u1}]}}"),
		parse(t, "{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: core}, involvedObject: {uid: u1}}"),
		parse(t, "{apiVersion: events.k8s.io/v1, kind: Event, metadata: {namespace: shop, name: core}, regarding: {uid: u1}}"),
		parse(t, "{apiVersion: events.k8s.io/v1, kind: Event, metadata: {namespace: shop, name: newer}, regarding: {uid: u1}}"),
		parse(t, "{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: no-uid}, involvedObject: {kind: ReplicaSet, name: web}}"),
	)
}

func TestFindKeepsTheOrderOfTheInput(t *testing.T) {
	selector := func(text string) labels.Selector {
		s, err := labels.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	set := sample(t)
	for name, c := range map[string]struct {
		query health.Query
		want  string
	}{
		"by name":                          {health.Query{Name: "a"}, "a"},
		"by a name that is not there":      {health.Query{Name: "far"}, ""},
		"by owner, unless another's":       {health.Query{Owner: "u1"}, "z a"},
		"by owner and label":               {health.Query{Owner: "u1", Selector: selector("tier")}, "a"},
		"by label":                         {health.Query{Selector: selector("app=web")}, "z a"},
		"by two labels":                    {health.Query{Selector: selector("app=web,tier=front")}, "a"},
		"by an expression":                 {health.Query{Selector: selector("app notin (web)")}, "adopted by-name"},
		"by a selector of nothing":         {health.Query{Selector: labels.Nothing()}, ""},
		"an empty selector is no wildcard": {health.Query{Selector: labels.Everything()}, ""},
		"Events of both groups, once each": {health.Query{Kind: schema.GroupVersionKind{Version: "v1", Kind: "Event"}, Owner: "u1"}, "core newer"},
	} {
		c.query.Namespace = "shop"
		if c.query.Kind.Empty() {
			c.query.Kind = podKind.WithVersion("v1")
		}
		if got, err := set.Find(c.query); err != nil || names(got) != c.want {
			t.Errorf("%s: got %q and %v, want %q", name, names(got), err, c.want)
		}
	}
}

func TestReferencesGoByNameOnlyWithoutAUID(t *testing.T) {
	set := sample(t)
	for uid, want := range map[string][2]string{
		"u1": {"z a adopted key by-name", "core newer no-uid"},
		"":   {"by-name", "no-uid"},
	} {
		owner := parse(t, fmt.Sprintf("{apiVersion: apps/v1, kind: ReplicaSet, metadata: {namespace: shop, name: web, uid: %q}}", uid))
		if got := [2]string{names(set.OwnedBy(owner)), names(set.EventsAbout(owner))}; got != want {
			t.Errorf("UID %q: got %q, want %q", uid, got, want)
		}
	}
}

func TestFirstOfTwoWithOneNameIsKeptAndNamelessOnesAllAre(t *testing.T) {
	first := pod(t, "a", "labels: {app: web}")
	set := object.New(first, pod(t, "a", "labels: {app: web}"), pod(t, "", "labels: {app: web}"), pod(t, "", "labels: {app: web}"))
	found, err := set.Find(health.Query{Kind: podKind.WithVersion("v1"), Namespace: "shop", Selector: labels.Set{"app": "web"}.AsSelector()})
	if err != nil || len(found) != 3 || found[0] != first {
		t.Errorf("got %v and %v", found, err)
	}
	if obj, _ := set.Get(object.Ref{Kind: podKind, Namespace: "shop"}); obj != nil {
		t.Errorf("an empty name finds %v", obj)
	}
}

func TestKindThatWasNotListedIsNeverEmpty(t *testing.T) {
	forbidden := errors.New("forbidden")
	for name, c := range map[string]struct {
		prepare func(*object.Set)
		known   bool
	}{
		"never listed":      {func(*object.Set) {}, false},
		"listed, and empty": {func(s *object.Set) { s.MarkListed(podKind, nil) }, true},
		"has an object":     {func(s *object.Set) { s.Add(pod(t, "other", "")) }, true},
		"failed, though it has an object": {func(s *object.Set) {
			s.MarkListed(podKind, forbidden)
			s.Add(pod(t, "other", ""))
		}, false},
	} {
		set := object.New()
		c.prepare(set)
		_, getErr := set.Get(object.Ref{Kind: podKind, Namespace: "shop", Name: "a"})
		_, findErr := set.Find(health.Query{Kind: podKind.WithVersion("v1"), Owner: "u1"})
		if (getErr == nil) != c.known || (findErr == nil) != c.known {
			t.Errorf("%s: got %v and %v", name, getErr, findErr)
		}
	}
}

func TestIncompleteDoesNotDependOnOrder(t *testing.T) {
	a, b := errors.New("a"), errors.New("b")
	for _, errs := range [][]error{{a, b}, {b, a}} {
		set := object.New()
		if err := set.Incomplete(); err != nil {
			t.Errorf("a new Set has %v", err)
		}
		for _, err := range errs {
			set.MarkIncomplete(err)
		}
		if err := set.Incomplete(); !errors.Is(err, a) {
			t.Errorf("got %v", err)
		}
	}
}
