package fleet_test

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
)

// A member that cannot be reached is Unknown, not empty.
func ExampleList() {
	config, err := clientcmd.Load([]byte(`
clusters: [{name: eu, cluster: {server: "https://127.0.0.1:0"}}]
contexts: [{name: prod-eu, context: {cluster: eu}}]`))
	if err != nil {
		fmt.Println(err)
		return
	}
	members, err := fleet.Contexts(config, []string{"prod-*"}, nil, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	certificates, _ := apis.ParseType("certificates.cert-manager.io")
	listing, err := fleet.List(context.Background(), members, fleet.Query{Types: []apis.Type{certificates}}, fleet.Options{Partial: true, Timeout: time.Second})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, obj := range listing.Objects {
		fmt.Println(obj.Cluster(), obj.Namespace, obj.Name)
	}
	for _, status := range listing.Members {
		fmt.Println(status.Cluster, status.State, status.Reason)
	}
	// Output: prod-eu Unknown Unreachable
}

// The kubeconfig is the one that upyet serve wrote.
func ExampleNewInformer() {
	cfg, err := clientcmd.BuildConfigFromFlags("", "fleet.kubeconfig")
	if err != nil {
		fmt.Println(err)
		return
	}
	certificates := metadata.NewForConfigOrDie(cfg).Resource(schema.GroupVersionResource{Group: "cert-manager.io", Version: "v1", Resource: "certificates"})
	_, informer := fleet.NewInformer(certificates, metav1.ListOptions{}, cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { fmt.Println(fleet.Key(obj)) },
	})
	informer.RunWithContext(context.Background())
}
