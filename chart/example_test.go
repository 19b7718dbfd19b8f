package chart_test

import (
	"context"
	"fmt"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/upyet/upyet/chart"
	"github.com/upyet/upyet/release"
)

func ExampleLoad() {
	ctx := context.Background()
	cfg, err := clientcmd.BuildConfigFromFlags("", clientcmd.RecommendedHomeFile)
	if err != nil {
		fmt.Println(err)
		return
	}
	c, err := chart.Load(ctx, chart.Input{Chart: "./chart", Values: []string{"prod.yaml"}, Set: []string{"image.tag=1.4"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	report, err := release.ApplyChart(ctx, cfg, c, release.Options{Name: "shop", RollbackOnFailure: true})
	fmt.Println(report.State, err)
}
