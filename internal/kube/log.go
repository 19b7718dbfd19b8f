package kube

import (
	"context"
	"io"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// maxLogBytes bounds a log whose few lines are huge.
const maxLogBytes = 1 << 20

// Log reads the last lines of a container's current or previous instance.
func (c *Conn) Log(ctx context.Context, namespace, pod, container string, previous bool, lines int) (text string, err error) {
	req := c.request(http.MethodGet, Collection{Resource: corev1.SchemeGroupVersion.WithResource("pods"), Namespace: namespace}).
		Name(pod).SubResource("log").SetHeader("Accept", jsonType+", */*").
		Param("container", container).Param("previous", strconv.FormatBool(previous)).Param("tailLines", strconv.Itoa(lines))
	err = c.stream(ctx, req, 0, func(body io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(body, maxLogBytes))
		text = string(data)
		return err
	})
	return text, err
}
