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
	lines, err := logOf(pod, r.PathValue("container"), r.URL.Query().Get("previous") == "true")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if tail, err := strconv.Atoi(r.URL.Query().Get("tailLines")); err == nil && tail >= 0 {
		lines = lines[max(len(lines)-tail, 0):]
	}
	w.Header().Set("Content-Type", "text/plain")
	for _, line := range lines {
		_, _ = io.WriteString(w, line+"\n")
	}
}

// logOf picks a run as the kubelet does: a container that waits to be restarted shows its last run either way.
func logOf(pod *corev1.Pod, name string, previous bool) ([]string, error) {
	var status corev1.ContainerStatus
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if c.Name == name {
			status = c
		}
	}
	end := status.State.Terminated
	if previous || status.State.Running == nil && end == nil {
		if end = status.LastTerminationState.Terminated; end == nil {
			return nil, fmt.Errorf("the container %q of the pod %q has had no such run", name, pod.Name)
		}
	}

	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if i := slices.IndexFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == logVariable }); i >= 0 && c.Name == name {
			return strings.Split(c.Env[i].Value, "\n"), nil
		}
	}
	lines := []string{"simulating " + status.Image}
	if end != nil {
		lines = append(lines, fmt.Sprintf("exiting with code %d", end.ExitCode))
	}
	return lines, nil
}
