package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/upyet/upyet/internal/kube"
)

const (
	// maxQueued is how many Events are buffered during an outage. Beyond that the oldest are dropped.
	maxQueued = 256
	// maxMessage is the events.k8s.io API's limit for a note, in bytes.
	maxMessage = 1024
	// flushTimeout is how long a stopping manager waits for its last Events to be sent.
	flushTimeout = 5 * time.Second
	// sendTimeout bounds one attempt to create an Event.
	sendTimeout = 10 * time.Second

	namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
)

// A sender replaces client-go's event broadcaster, which loses its queue when
// the process ends. The Event that explains a restart has to arrive.
type sender struct {
	conn   *kube.Conn
	log    logr.Logger
	events chan corev1.Event
}

func newSender(conn *kube.Conn, log logr.Logger) *sender {
	return &sender{conn: conn, log: log, events: make(chan corev1.Event, maxQueued)}
}

// ThisPod returns a best-effort reference to the pod that this process runs in.
func ThisPod(fallbackNamespace string) corev1.ObjectReference {
	host, _ := os.Hostname()
	mounted, _ := os.ReadFile(namespaceFile)
	return corev1.ObjectReference{
		APIVersion: "v1", Kind: "Pod", UID: types.UID(os.Getenv("POD_UID")),
		Name:      cmp.Or(os.Getenv("POD_NAME"), host),
		Namespace: cmp.Or(os.Getenv("POD_NAMESPACE"), strings.TrimSpace(string(mounted)), fallbackNamespace, metav1.NamespaceDefault),
	}
}

func (s *sender) enqueue(eventType, reason, message string) {
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "")
	}
	now := metav1.Now()
	event := corev1.Event{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
		// The name sorts by time, and makes a repeated create harmless.
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("upyet-gate.%x.%s", now.UnixNano(), rand.String(5))},
		Type:       eventType, Reason: reason, Message: message, Source: corev1.EventSource{Component: "upyet-gate"},
		Count: 1, FirstTimestamp: now, LastTimestamp: now,
	}
	for {
		select {
		case s.events <- event:
			return
		default:
		}
		select {
		case <-s.events:
		default:
		}
	}
}

// Send creates the queued Events in order until ctx ends, and then flushes the
// queue for up to flushTimeout. It skips the flush if ctx ends with an error as
// its cause: a leader that has lost its lease must exit at once.
func (s *sender) Send(ctx context.Context, subject corev1.ObjectReference) {
	sendCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	go func() {
		<-ctx.Done()
		if errors.Is(context.Cause(ctx), context.Canceled) {
			kube.Sleep(sendCtx, flushTimeout, nil)
		}
		cancel()
	}()

	var rejections kube.FailureTimer
	warned := false
	for sendCtx.Err() == nil {
		var event corev1.Event
		select {
		case event = <-s.events:
		case <-ctx.Done():
			if len(s.events) == 0 {
				return
			}
			continue
		}
		event.InvolvedObject, event.Namespace = subject, cmp.Or(subject.Namespace, metav1.NamespaceDefault)
		err := s.create(sendCtx, &event, &rejections, ctx.Done())
		if err != nil && !warned {
			s.log.Error(errors.New(kube.Describe(err)), "Cannot record Events; changes are still logged", "namespace", event.Namespace)
		}
		warned = err != nil
	}
}

// create retries until the Event is stored, or has been rejected for longer
// than a starting API server would reject it.
func (s *sender) create(ctx context.Context, event *corev1.Event, rejections *kube.FailureTimer, stopping <-chan struct{}) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(event)
	if err != nil {
		return err
	}
	col := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("events"), Namespace: event.Namespace}
	var backoff kube.Backoff
	for {
		attemptCtx, cancel := context.WithTimeout(ctx, sendTimeout)
		_, err := s.conn.Create(attemptCtx, col, &unstructured.Unstructured{Object: fields}, kube.WriteOptions{})
		cancel()
		rejected := err != nil && (kube.Classify(err).IsPermanent() || apierrors.IsNotFound(err) || apierrors.IsInvalid(err))
		giveUp := rejections.Expired(rejected)
		if err == nil || apierrors.IsAlreadyExists(err) {
			return nil
		}
		select {
		case <-stopping:
			giveUp = rejected
		default:
		}
		if giveUp || !kube.Sleep(ctx, backoff.Next(err), nil) {
			return err
		}
	}
}
