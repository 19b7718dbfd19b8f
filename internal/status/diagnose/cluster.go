package diagnose

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
)

// maxEventsRead is more than one object has: repeats are counted, not stored.
const maxEventsRead = 500

// Cluster is what outlasts one look at a cluster. It is safe for concurrent use.
type Cluster struct {
	Conn *kube.Conn
	APIs *apis.Client
	// logs are the last that were read, which outlive their pods. The keys are Containers.
	logs sync.Map
}

// Snapshot returns a Source that reads each thing once, and asks nothing until it is asked.
func (c *Cluster) Snapshot(env health.Env) Source { return &look{Cluster: c, env: env} }

type look struct {
	*Cluster
	env       health.Env
	objects   memo[object.Ref, *unstructured.Unstructured]
	kinds     memo[schema.GroupKind, apis.Resource]
	workloads memo[string, *object.Set]
}

// A memo does each piece of work once, however many ask at the same time.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, work func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.results == nil {
		m.results = map[K]func() (V, error){}
	}
	if m.results[key] == nil {
		m.results[key] = sync.OnceValues(work)
	}
	result := m.results[key]
	m.mu.Unlock()
	return result()
}

// builtIn is the collection of a kind that every cluster serves as v1.
func builtIn(kind schema.GroupKind, namespace string) kube.Collection {
	resource := kube.GuessResource(kind.WithVersion("v1"))
	// With no rules, so that no rule can have a Secret's data fetched here.
	return kube.Collection{Resource: resource, Kind: kind.Kind, Namespace: namespace, MetadataOnly: new(health.Rules).Method(kind).Data}
}

func (l *look) Get(ctx context.Context, ref object.Ref) (*unstructured.Unstructured, error) {
	return l.get(ctx, builtIn(ref.Kind, ref.Namespace), ref)
}

func (l *look) get(ctx context.Context, col kube.Collection, ref object.Ref) (*unstructured.Unstructured, error) {
	return l.objects.get(ref, func() (*unstructured.Unstructured, error) {
		obj, err := l.Conn.Get(ctx, col, ref.Name)
		if apierrors.IsForbidden(err) {
			// A wait needs only list and watch, so that may be all that was granted.
			found, _, listErr := l.Conn.List(ctx, col, kube.ByName(ref.Name))
			if listErr == nil {
				return cmp.Or(found...), nil
			}
		}
		if kube.ObjectNotFound(err, ref.Name) {
			err = nil
		}
		return obj, described(err)
	})
}

func (l *look) Events(ctx context.Context, obj *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	// Events about an object that has no namespace go to the default one.
	col := builtIn(core("Event"), cmp.Or(obj.GetNamespace(), metav1.NamespaceDefault))
	col.MetadataOnly = false
	filter := kube.Filter{Fields: fields.SelectorFromSet(fields.Set{"involvedObject.uid": string(obj.GetUID()), "type": corev1.EventTypeWarning}).String()}
	events, _, err := l.Conn.ListSome(ctx, col, filter, maxEventsRead)
	return events, described(err)
}

// Log gives the last that it has read, if the pod has gone since.
func (c *Cluster) Log(ctx context.Context, container Container) (string, error) {
	text, err := c.readRun(ctx, container)
	container.Run = Running
	if text != "" {
		c.logs.Store(container, strings.Join(lastLines(text), "\n"))
		return text, nil
	}
	if kept, ok := c.logs.Load(container); ok {
		text, _ = kept.(string)
		return text, nil
	}
	if kube.ObjectNotFound(err, container.Pod.Name) {
		return "", nil
	}
	return "", described(err)
}

// readRun allows for a container that has started or stopped since its status was read.
func (c *Cluster) readRun(ctx context.Context, container Container) (string, error) {
	if container.Run != Ended {
		text, err := c.readLog(ctx, container, container.Run == Previous)
		if text != "" || err != nil {
			return text, err
		}
	}
	present, err := c.readLog(ctx, container, false)
	if err != nil {
		return "", err
	}
	// The kubelet keeps one dead container. So if there is a previous run by
	// now, the present one is new, and has not got to the crash yet.
	previous, err := c.readLog(ctx, container, true)
	if text := cmp.Or(previous, present); text != "" {
		return text, nil
	}
	return "", err
}

// readLog is empty if the container has had no such run, or if that has been cleaned up.
func (c *Cluster) readLog(ctx context.Context, container Container, previous bool) (string, error) {
	text, err := c.Conn.Log(ctx, container.Pod.Namespace, container.Pod.Name, container.Name, previous, logLines)
	// The kubelet answers 200 with this text when the runtime has cleaned the log up.
	if apierrors.IsBadRequest(err) || strings.HasPrefix(text, "unable to retrieve container logs for ") {
		return "", nil
	}
	return text, err
}

func described(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(kube.Describe(err))
}
