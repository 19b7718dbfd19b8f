package announce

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
	// maxQueued is how many Events wait out an outage. Past that the oldest are dropped.
	maxQueued = 256
	// maxMessage is the most that the events.k8s.io API takes for a note.
	maxMessage = 1024
	// flushLimit is how long the end of a manager waits for its last Events.
	flushLimit = 5 * time.Second
	// sendLimit is how long one try may take.
	sendLimit = 10 * time.Second

	namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
)

// A sender stands in for client-go's recorder, which loses what is queued when
// the process ends. The Event that explains a restart has to arrive.
type sender struct {
	conn   *kube.Conn
	log    logr.Logger
	events chan corev1.Event
}

func newSender(conn *kube.Conn, log logr.Logger) *sender {
	return &sender{conn: conn, log: log, events: make(chan corev1.Event, maxQueued)}
}

// ThisPod is the pod that this process runs in, as far as it can tell.
func ThisPod(fallbackNamespace string) corev1.ObjectReference {
	host, _ := os.Hostname()
	mounted, _ := os.ReadFile(namespaceFile)
	return corev1.ObjectReference{
		APIVersion: "v1", Kind: "Pod", UID: types.UID(os.Getenv("POD_UID")),
		Name:      cmp.Or(os.Getenv("POD_NAME"), host),
		Namespace: cmp.Or(os.Getenv("POD_NAMESPACE"), strings.TrimSpace(string(mounted)), fallbackNamespace, metav1.NamespaceDefault),
	}
}

func (s *sender) queue(eventType, reason, message string) {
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

// Send creates the Events in order, until ctx ends and those still queued have had their chance.
// They get none if it ends with a cause: a leader that has lost its lease must not linger.
func (s *sender) Send(ctx context.Context, subject corev1.ObjectReference) {
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	go func() {
		<-ctx.Done()
		if errors.Is(context.Cause(ctx), context.Canceled) {
			kube.Sleep(sending, flushLimit, nil)
		}
		cancel()
	}()

	var refusals kube.FailureTimer
	warned := false
	for sending.Err() == nil {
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
		err := s.deliver(sending, &event, &refusals, ctx.Done())
		if err != nil && !warned {
			s.log.Error(errors.New(kube.Describe(err)), "Cannot record Events; changes are still logged", "namespace", event.Namespace)
		}
		warned = err != nil
	}
}

// deliver retries until the Event is stored, or is refused for longer than a starting server would.
func (s *sender) deliver(ctx context.Context, event *corev1.Event, refusals *kube.FailureTimer, ending <-chan struct{}) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(event)
	if err != nil {
		return err
	}
	col := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("events"), Namespace: event.Namespace}
	var backoff kube.Backoff
	for {
		try, cancel := context.WithTimeout(ctx, sendLimit)
		_, err := s.conn.Create(try, col, &unstructured.Unstructured{Object: fields}, kube.WriteOptions{})
		cancel()
		refused := err != nil && (kube.Classify(err).IsPermanent() || apierrors.IsNotFound(err) || apierrors.IsInvalid(err))
		hopeless := refusals.Expired(refused)
		if err == nil || apierrors.IsAlreadyExists(err) {
			return nil
		}
		select {
		case <-ending:
			hopeless = refused
		default:
		}
		if hopeless || !kube.Sleep(ctx, backoff.Next(err), nil) {
			return err
		}
	}
}
