package health_test

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
)

func ExampleJudge() {
	var deployment unstructured.Unstructured
	_ = deployment.UnmarshalJSON([]byte(`{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "generation": 2},
		"status": {"observedGeneration": 2, "replicas": 2, "updatedReplicas": 1, "availableReplicas": 1}
	}`))

	verdict := health.Judge(&deployment, health.Env{Now: time.Now()})
	fmt.Println(verdict.State, verdict.Reason+":", verdict.Message)
	// Output: NotYet RollingOut: 1 of 2 replicas are still the old version
}

func ExampleRules_Add() {
	var rules health.Rules
	if err := rules.Add(health.Rule{APIVersion: "example.com/v1", Kind: "Cache", Current: "status.warmShards == spec.shards"}); err != nil {
		fmt.Println(err)
	}
	cache := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Cache", "spec": map[string]any{"shards": int64(3)},
	}}
	v := health.Judge(cache, health.Env{Rules: &rules})
	fmt.Printf("%s, by %s: %s\n", v.State, v.DecidedBy, v.Message)
	// Output: NotYet, by userRule: the rule reads status.warmShards, which is not there yet
}
