package operand_test

import (
	"context"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/upyet/upyet/operand"
)

func ExampleChecker_Check() {
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "settings"}}
	migrate := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "migrate"},
		Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{
			{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: "BackoffLimitExceeded"},
		}},
	}
	reader := fake.NewClientBuilder().WithObjects(settings, migrate).Build() // In a reconciler, this is its client.

	report := operand.Checker{Reader: reader}.Check(context.Background(), settings, migrate)
	condition := report.Condition("Available", 1)
	fmt.Println(condition.Status, condition.Reason)
	// Output: False BackoffLimitExceeded
}
