package node

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// apiServerIP is the last address of the pod range. Nothing listens on it.
const apiServerIP = "198.19.255.254"

// publishAPIServer creates an EndpointSlice for the Service "kubernetes",
// unless it has one. An API server on loopback cannot publish its own.
func (s *simulator) publishAPIServer(ctx context.Context) error {
	const name = "kubernetes"
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Name: name, Labels: map[string]string{discoveryv1.LabelServiceName: name}},
		AddressType: discoveryv1.AddressTypeIPv4,
		Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{apiServerIP}}},
		Ports:       []discoveryv1.EndpointPort{{Name: new("https"), Port: new(int32(443)), Protocol: new(corev1.ProtocolTCP)}},
	}
	// A server that has just started may not have made the namespace yet.
	err := retry.OnError(wait.Backoff{Steps: 100, Duration: 50 * time.Millisecond}, apierrors.IsNotFound, func() error {
		_, err := s.client.DiscoveryV1().EndpointSlices(metav1.NamespaceDefault).Create(ctx, slice, metav1.CreateOptions{})
		return err
	})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("create EndpointSlice %s: %w", name, err)
	}
	return nil
}
