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

// One part that is Absent decides All, whatever is known of the others.
func ExampleAll() {
	issuer, route := apis.Kind{Group: "cert-manager.io", Kind: "Issuer"}, apis.Kind{Group: "route.openshift.io", Kind: "Route"}
	known := map[string]apis.State{"Issuer": apis.Unknown, "Route": apis.Absent}
	of := func(kind apis.Kind) apis.State { return known[kind.Kind] }
	fmt.Println(apis.All(issuer, route).State(of), apis.Any(issuer, route).State(of))
	// Output: Absent Unknown
}

func ExampleTracker() {
	client, err := apis.NewClient(&rest.Config{Host: "https://127.0.0.1:0"}, apis.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	tracker := apis.NewTracker(client)
	tracker.Follow(apis.Kind{Group: "cert-manager.io", Kind: "Issuer"})
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	tracker.Run(ctx, apis.TrackOptions{OnChange: func(answers []apis.Answer) {
		fmt.Println(answers[0].Kind, "is", answers[0].State)
		stop()
	}})
	// Output: Issuer.cert-manager.io is Unknown
}
