package route_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
)

func TestAKindThatWasNeverGivenIsUnread(t *testing.T) {
	var objects route.Objects
	web := route.Query{Kind: schema.GroupKind{Kind: "Service"}, Namespace: "shop", Name: "web"}
	if found, err := objects.Find(web); err == nil {
		t.Errorf("got %v", found)
	}
	objects.Add(&corev1.ServiceList{Items: []corev1.Service{{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}}})
	if found, err := objects.Find(web); err != nil || len(found) != 1 {
		t.Errorf("got %v and %v from a list", found, err)
	}
}

// That keeps the cost linear where each of many tenants has its own grant, or many Services are idle.
func TestOnlyWhatMentionsANameIsFound(t *testing.T) {
	var s scenario
	for i := range 50 {
		name := fmt.Sprint("n", i)
		s.related = append(s.related, tc.Grant(name, "HTTPRoute", name, tc.AnyService), tc.HTTPRoute(name, public, "", tc.To("{name: "+name+"}", "{name: "+name+"}")))
	}
	for _, kind := range []string{"ReferenceGrant", "HTTPRoute"} {
		if found, err := s.source(t).Find(route.Query{Kind: schema.GroupKind{Group: tc.GatewayAPI, Kind: kind}, Namespace: "shop", Mentions: "n7"}); err != nil || len(found) != 1 {
			t.Errorf("got %d of %s, and %v", len(found), kind, err)
		}
	}
}
