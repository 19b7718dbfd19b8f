package route

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1alpha2 "sigs.k8s.io/gateway-api/apis/v1alpha2"
	gatewayv1alpha3 "sigs.k8s.io/gateway-api/apis/v1alpha3"
	gatewayv1beta1 "sigs.k8s.io/gateway-api/apis/v1beta1"

	"github.com/upyet/upyet/health"
)

// The kinds that a Source is asked for, besides the routes and the workloads. They never change.
var (
	serviceKind      = schema.GroupKind{Kind: "Service"}
	podKind          = schema.GroupKind{Kind: "Pod"}
	secretKind       = schema.GroupKind{Kind: "Secret"}
	namespaceKind    = schema.GroupKind{Kind: "Namespace"}
	sliceKind        = schema.GroupKind{Group: discoveryv1.GroupName, Kind: "EndpointSlice"}
	ingressKind      = schema.GroupKind{Group: networkingv1.GroupName, Kind: "Ingress"}
	ingressClassKind = schema.GroupKind{Group: networkingv1.GroupName, Kind: "IngressClass"}
	gatewayKind      = schema.GroupKind{Group: gatewayv1.GroupName, Kind: "Gateway"}
	gatewayClassKind = schema.GroupKind{Group: gatewayv1.GroupName, Kind: "GatewayClass"}
	listenerSetKind  = schema.GroupKind{Group: gatewayv1.GroupName, Kind: "ListenerSet"}
	grantKind        = schema.GroupKind{Group: gatewayv1.GroupName, Kind: "ReferenceGrant"}
)

var errMalformed = errors.New("not valid")

// scheme knows the kinds of typed objects, whose TypeMeta is usually empty. It never changes.
var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, discoveryv1.AddToScheme, networkingv1.AddToScheme,
		gatewayv1.Install, gatewayv1beta1.Install, gatewayv1alpha2.Install, gatewayv1alpha3.Install)
	utilruntime.Must(groups.AddToScheme(s))
	return s
})

func kindOf(obj runtime.Object) schema.GroupKind {
	if kinds, _, err := scheme().ObjectKinds(obj); err == nil {
		return currentGroupKind(kinds[0].GroupKind())
	}
	return currentGroupKind(obj.GetObjectKind().GroupVersionKind().GroupKind())
}

// currentGroupKind maps a kind that old dumps hold to its current group.
func currentGroupKind(kind schema.GroupKind) schema.GroupKind {
	if kind == (schema.GroupKind{Group: "extensions", Kind: ingressKind.Kind}) {
		return ingressKind
	}
	return kind
}

// Decode returns an object in the form that Judge works on: its kind's v1 type, or only the metadata
// where no more is read. A Source that holds unstructured objects can cache the results, so that Judge
// need not convert them again.
func Decode(obj runtime.Object) (runtime.Object, error) {
	if isNil(obj) {
		return nil, errors.New("there is no object to judge")
	}
	return decodeAs(kindOf(obj), obj)
}

func isNil(obj runtime.Object) bool {
	value := reflect.ValueOf(obj)
	return obj == nil || value.Kind() == reflect.Pointer && value.IsNil()
}

func decodeAs(kind schema.GroupKind, obj runtime.Object) (runtime.Object, error) {
	if isNil(obj) {
		return nil, fmt.Errorf("a nil %s is %w", kind.Kind, errMalformed)
	}
	target := scheme().AllKnownTypes()[kind.WithVersion("v1")]
	if !readInFull(kind) {
		target = reflect.TypeFor[metav1.PartialObjectMetadata]()
	}
	if reflect.TypeOf(obj) == reflect.PointerTo(target) {
		return obj, nil
	}
	decoded := reflect.New(target).Interface().(runtime.Object)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err == nil && kind == ingressKind {
		fields = convertV1beta1Ingress(fields)
	}
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, decoded)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is %w: %w", strings.TrimSpace(kind.Kind+" "+(&unstructured.Unstructured{Object: fields}).GetName()), errMalformed, err)
	}
	decoded.GetObjectKind().SetGroupVersionKind(kind.WithVersion("v1"))
	return decoded, nil
}

func readInFull(kind schema.GroupKind) bool {
	return Covers(kind) || kind.Group == appsv1.GroupName && slices.Contains(workloadKinds, kind.Kind) ||
		slices.Contains([]schema.GroupKind{podKind, sliceKind, ingressClassKind, gatewayClassKind, listenerSetKind, grantKind}, kind)
}

// ownVerdict returns health's verdict on a decoded object, without any related objects.
func ownVerdict(obj runtime.Object) health.Verdict {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return malformed(err).Verdict
	}
	u := &unstructured.Unstructured{Object: fields}
	u.SetGroupVersionKind(kindOf(obj).WithVersion("v1"))
	return health.Judge(u, health.Env{Grace: -1})
}
