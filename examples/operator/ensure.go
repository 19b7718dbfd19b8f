package main

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	operatorName = "monitor-operator"
	managedBy    = "app.kubernetes.io/managed-by"
)

// ensure creates or updates the Monitor's object of one kind. It returns an
// error if someone else's object has that name.
func ensure(ctx context.Context, c client.Client, m *Monitor, obj client.Object, mutate func()) error {
	obj.SetNamespace(m.Namespace)
	obj.SetName(m.Name)
	_, err := controllerutil.CreateOrUpdate(ctx, c, obj, func() error {
		if obj.GetUID() != "" && obj.GetLabels()[managedBy] != operatorName && !metav1.IsControlledBy(obj, m) {
			return fmt.Errorf("%s exists, and was not made by this operator; delete it, or rename the Monitor", client.ObjectKeyFromObject(obj))
		}
		obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set{managedBy: operatorName}))
		mutate()
		return controllerutil.SetControllerReference(m, obj, c.Scheme(), controllerutil.WithBlockOwnerDeletion(false))
	})
	return err
}

func jobName(m *Monitor) string { return m.Namespace + "/" + m.Name }
