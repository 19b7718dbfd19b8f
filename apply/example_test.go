package apply_test

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

func ExampleRun() {
	ctx := context.Background()
	cfg, err := clientcmd.BuildConfigFromFlags("", clientcmd.RecommendedHomeFile)
	if err != nil {
		fmt.Println(err)
		return
	}
	set, err := manifest.Load(ctx, manifest.Input{Paths: []string{"deploy"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	report, err := apply.Run(ctx, cfg, set.Objects, apply.Options{Wait: wait.Options{
		Timeout:  5 * time.Minute,
		OnChange: func(e wait.Event) { fmt.Println(e.Item, e.Item.Message) },
	}})
	fmt.Println(report.State, err)
}
