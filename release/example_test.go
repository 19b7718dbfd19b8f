package release_test

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

func ExampleApply() {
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
	report, err := release.Apply(ctx, cfg, set.Objects, release.Options{
		Name:              "shop",
		Apply:             apply.Options{Namespace: "shop", Wait: wait.Options{Timeout: 5 * time.Minute}},
		RollbackOnFailure: true,
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(report.ExitCode, report.Release.Revision, report.Release.Outcome)
}
