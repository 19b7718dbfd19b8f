package apis_test

import (
	"context"
	"fmt"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
)

// A server that cannot be reached does not make a kind absent.
func ExampleClient_Check() {
	client, err := apis.NewClient(&rest.Config{Host: "https://127.0.0.1:0"}, apis.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	route := apis.Kind{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute", Versions: []string{"v1", "v1beta1"}}
	result := client.Check(context.Background(), route)[0]
	fmt.Println(result.State, result.Reason)
	// Output: Unknown Unreachable
}
