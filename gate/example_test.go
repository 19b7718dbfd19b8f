package gate_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
)

var serviceMonitor = apis.Kind{Group: "monitoring.coreos.com", Kind: "ServiceMonitor", Versions: []string{"v1"}}

func newServiceMonitor() client.Object {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion("monitoring.coreos.com/v1")
	obj.SetKind("ServiceMonitor")
	return obj
}

// setUpMonitoring takes the place of a reconciler's SetupWithManager.
func setUpMonitoring(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Service{}).Owns(newServiceMonitor()).
		Complete(reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, nil }))
}

// The controller runs whenever the cluster serves ServiceMonitors.
func ExampleManager_When() {
	mgr, err := gate.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := mgr.When("monitoring", serviceMonitor, setUpMonitoring); err != nil {
		log.Fatal(err)
	}
	if err := mgr.Start(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}

// The process exits when ServiceMonitors arrive, and its Deployment starts it again.
func ExampleManager_RestartWhen() {
	mgr, err := gate.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := mgr.RestartWhen("monitoring", serviceMonitor, setUpMonitoring); err != nil {
		log.Fatal(err)
	}
	if err := mgr.Start(ctrl.SetupSignalHandler()); err != nil && !errors.Is(err, gate.ErrRestart) {
		log.Fatal(err)
	}
}

// An always-on controller owns an optional kind, and runs again when that
// comes or goes, or when a right to it is granted.
func ExampleManager_Requeue() {
	mgr, err := gate.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{}, serviceMonitor)
	if err != nil {
		log.Fatal(err)
	}
	err = ctrl.NewControllerManagedBy(mgr).For(&corev1.Service{}).Owns(newServiceMonitor()).
		WatchesRawSource(mgr.Requeue(serviceMonitor, &corev1.ServiceList{})).
		Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			access := mgr.Access(ctx, serviceMonitor, req.Namespace, gate.Create, gate.Update)
			if access.State == gate.Usable {
				log.Println("keep the ServiceMonitor of", req)
			} else {
				log.Println("say in the status of", req, "why it is not monitored:", access.Message)
			}
			return ctrl.Result{}, nil
		}))
	if err != nil {
		log.Fatal(err)
	}
}

// Setup code gets a definite answer, however long the API server is down.
func ExampleManager_Await() {
	ctx := ctrl.SetupSignalHandler()
	mgr, err := gate.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err != nil {
		log.Fatal(err)
	}
	state, err := mgr.Await(ctx, serviceMonitor)
	if err != nil {
		log.Fatal(err)
	}
	log.Println("ServiceMonitors are served:", state == apis.Present)
}

// A server that cannot be reached does not make a kind absent.
func ExampleNewManager() {
	mgr, err := gate.NewManager(&rest.Config{Host: "https://127.0.0.1:0"}, ctrl.Options{}, serviceMonitor)
	if err != nil {
		log.Fatal(err)
	}
	err = mgr.GetClient().Get(context.Background(), client.ObjectKey{Namespace: "shop", Name: "web"}, newServiceMonitor())
	fmt.Println("absent:", meta.IsNoMatchError(err))
	fmt.Println("unknown:", errors.Is(err, gate.ErrUnknown))
	// Output:
	// absent: false
	// unknown: true
}
