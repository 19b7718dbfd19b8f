package diagnose

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestLogIsFoundThoughTheStatusIsOutOfDate(t *testing.T) {
	c := tc.Start(t, tc.Options{})
	namespace := c.Namespace(t)
	c.Apply(t, namespace, tc.Pod("web", "crash:2s"))
	tc.Await(t, "a second run", func() bool {
		pod, err := c.Client.CoreV1().Pods(namespace).Get(t.Context(), "web", metav1.GetOptions{})
		tc.Must(t, err)
		statuses := pod.Status.ContainerStatuses
		return len(statuses) == 1 && statuses[0].RestartCount > 0 && statuses[0].State.Running != nil
	})

	proxy := c.Proxy(t)
	conn, err := kube.Connect(proxy.Config())
	tc.Must(t, err)
	defer conn.Close()
	log := func(run Run) string {
		pod := object.Ref{Kind: core("Pod"), Namespace: namespace, Name: "web"}
		text, err := (&Cluster{Conn: conn}).Log(t.Context(), Container{Pod: pod, Name: "app", Run: run})
		tc.Must(t, err)
		return text
	}
	if text := log(Ended); !strings.Contains(text, "exiting with code 1") {
		t.Errorf("after a restart it read %q, which is not the log of the crash", text)
	}

	proxy.Set(tc.Body("unable to retrieve container logs for containerd://0123").Times(1))
	if text := log(Previous); !strings.Contains(text, "simulating crash") {
		t.Errorf("for a run that has been cleaned up it read %q", text)
	}
}
