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
