package apis_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestKindOf(t *testing.T) {
	scheme := runtime.NewScheme()
	tc.Must(t, appsv1.AddToScheme(scheme))
	scheme.AddKnownTypes(schema.GroupVersion{Group: "apps", Version: "v2"}, &appsv1.DaemonSet{})
	accessList := metav1.TypeMeta{APIVersion: "example.com/v1", Kind: "AccessList"}
	for _, c := range []struct {
		obj  runtime.Object
		want string
	}{
		{&appsv1.Deployment{}, "Deployment.apps/v1"},
		{&appsv1.DeploymentList{}, "Deployment.apps/v1"},
		{&appsv1.DaemonSet{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v2", Kind: "DaemonSet"}}, "DaemonSet.apps/v2"},
		{&metav1.PartialObjectMetadata{TypeMeta: accessList}, "AccessList.example.com/v1"},
		{&metav1.PartialObjectMetadataList{TypeMeta: accessList}, "Access.example.com/v1"},
		{tc.Parse(t, tc.ConfigMap("app")), "ConfigMap/v1"},
		{&appsv1.DaemonSet{}, "the scheme has *v1.DaemonSet as each of"},
		{&corev1.Pod{}, "*v1.Pod is not in the scheme"},
		{&unstructured.Unstructured{}, "this *unstructured.Unstructured has no kind"},
		{nil, "finding a kind takes an object"},
		{(*appsv1.Deployment)(nil), "finding a kind takes an object"},
	} {
		kind, err := apis.KindOf(c.obj, scheme)
		if err == nil && kind.String() != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %s and %v, want %s", kind, err, c.want)
		}
	}
}

func TestMustKindPanicsForAnotherPackagesType(t *testing.T) {
	if got := apis.MustKind(&appsv1.Deployment{}, appsv1.AddToScheme); got.String() != "Deployment.apps/v1" {
		t.Errorf("got %s", got)
	}
	defer func() {
		if recover() == nil {
			t.Error("it did not panic")
		}
	}()
	apis.MustKind(&corev1.Pod{}, appsv1.AddToScheme)
}
