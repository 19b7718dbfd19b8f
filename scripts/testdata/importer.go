// Command importer uses the library from another module, on the cluster that try-install has deployed the example to.
package main

import (
	"context"
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/health"
)

func main() {
	ctx, cfg, kind := context.Background(), ctrl.GetConfigOrDie(), apis.Kind{Group: "apps", Kind: "Deployment"}
	discovery, err := apis.NewClient(cfg, apis.Options{})
	must(err)
	mgr, err := gate.NewManager(cfg, ctrl.Options{})
	must(err)
	web := &unstructured.Unstructured{}
	web.SetAPIVersion("apps/v1")
	web.SetKind(kind.Kind)
	must(mgr.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: "shop", Name: "web"}, web))

	served, up := discovery.Check(ctx, kind)[0].State, health.Judge(web, health.Env{}).State
	fmt.Printf("%s is %s, and shop/web is %s\n", kind, served, up)
	if served != apis.Present || up != health.Available {
		log.Fatal("that is wrong")
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
