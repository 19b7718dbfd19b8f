package work_test

import (
	"context"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/work"
)

func ExampleRun() {
	hub, err := clientcmd.BuildConfigFromFlags("", "/etc/upyet/hub/kubeconfig")
	if err != nil {
		fmt.Println(err)
		return
	}
	member, err := rest.InClusterConfig()
	if err == nil {
		err = work.Run(context.Background(), hub, member, "prod-eu", work.Options{HealthAddress: ":8081"})
	}
	fmt.Println(err)
}
