package node

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// logVariable is the environment variable whose lines a container logs.
const logVariable = "SANDBOX_LOG"

// serveLogs answers the one kubelet request that the API server needs for pods/log.
func (s *simulator) serveLogs(ctx context.Context) error {
	// The API server checks a kubelet's certificate only if it is told to.
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{NotAfter: time.Now().AddDate(1, 0, 0)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return err
	}
	listener, err := tls.Listen("tcp", net.JoinHostPort(hostIP, "0"), &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}},
	})
	if err != nil {
		return fmt.Errorf("listen for log requests: %w", err)
	}
	s.logPort = int32(netip.MustParseAddrPort(listener.Addr().String()).Port())

	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", s.writeLog)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return nil
}

func (s *simulator) writeLog(w http.ResponseWriter, r *http.Request) {
	// The cache may not have the status yet that the client has just seen.
	pod, err := s.client.CoreV1().Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	text, err := logOf(pod, r.PathValue("container"), r.URL.Query().Get("previous") == "true")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	lines := slices.Collect(strings.Lines(text))
	if tail, err := strconv.Atoi(r.URL.Query().Get("tailLines")); err == nil && tail >= 0 {
		lines = lines[max(len(lines)-tail, 0):]
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, strings.Join(lines, ""))
}

// logOf returns a container's log. It picks the run as the kubelet does: a
// container that waits to be restarted shows its last run, with or without
// previous.
func logOf(pod *corev1.Pod, name string, previous bool) (string, error) {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	i := slices.IndexFunc(statuses, func(c corev1.ContainerStatus) bool { return c.Name == name })
	if i < 0 {
		return "", fmt.Errorf("container %q in pod %q is not available", name, pod.Name)
	}
	switch state, last := statuses[i].State, statuses[i].LastTerminationState.Terminated; {
	case previous && last == nil:
		return "", fmt.Errorf("previous terminated container %q in pod %q not found", name, pod.Name)
	case previous && state.Terminated != nil:
		// The kubelet keeps one dead container, and has sent its 200 by the time it misses the older one.
		return "unable to retrieve container logs for " + last.ContainerID, nil
	case previous, state.Waiting != nil && last != nil:
		return runLog(pod, statuses[i], last), nil
	case state.Waiting != nil:
		return "", fmt.Errorf("container %q in pod %q is waiting to start: %s", name, pod.Name, waitingMessage(state.Waiting.Reason))
	default:
		return runLog(pod, statuses[i], state.Terminated), nil
	}
}

func waitingMessage(reason string) string {
	switch reason {
	case "ErrImagePull":
		return "image can't be pulled"
	case "ImagePullBackOff":
		return "trying and failing to pull image"
	}
	return reason
}

// runLog returns what a run has logged. ended is nil while it is running.
func runLog(pod *corev1.Pod, status corev1.ContainerStatus, ended *corev1.ContainerStateTerminated) string {
	if ended != nil && ended.Reason == reasonStartError {
		return ""
	}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if i := slices.IndexFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == logVariable }); i >= 0 && c.Name == status.Name {
			return c.Env[i].Value + "\n"
		}
	}
	text := "simulating " + status.Image + "\n"
	if ended != nil {
		text += fmt.Sprintf("exiting with code %d\n", ended.ExitCode)
	}
	return text
}
