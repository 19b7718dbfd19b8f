package wait_test

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/wait"
)

func ExampleUntil() {
	cfg, err := clientcmd.BuildConfigFromFlags("", clientcmd.RecommendedHomeFile)
	if err != nil {
		fmt.Println(err)
		return
	}
	web := wait.Object(appsv1.SchemeGroupVersion.WithKind("Deployment"), "shop", "web")
	report, err := wait.Until(context.Background(), cfg, []wait.Target{web}, wait.Options{Timeout: 5 * time.Minute})
	if err != nil {
		fmt.Println(err)
	}
	for _, item := range report.Items {
		fmt.Println(item, item.State, item.Message)
	}
}

func ExampleMonitor() {
	cfg, err := clientcmd.BuildConfigFromFlags("", clientcmd.RecommendedHomeFile)
	if err != nil {
		fmt.Println(err)
		return
	}
	deployments := apis.Resource{Group: "apps", Version: "v1", Kind: "Deployment", Plural: "deployments", Namespaced: true, HasStatus: true}
	subjects := make(chan wait.Subject, 1)
	subjects <- wait.Subject{Resource: deployments, Namespace: "shop", Name: "web"}
	see := func(s wait.Sighting) { fmt.Println(s.Item, s.Item.State, s.Item.Message) }
	if err := wait.Monitor(context.Background(), cfg, subjects, see, wait.Options{}); err != nil {
		fmt.Println(err)
	}
}
