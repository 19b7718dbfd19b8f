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
	"github.com/upyet/upyet/internal/oncemap"
)

// maxEventsRead is more than one object has: repeats are counted, not stored.
const maxEventsRead = 500

// Cluster holds what is kept from one Snapshot of a cluster to the next. It is safe for concurrent use.
type Cluster struct {
	Conn *kube.Conn
	APIs *apis.Client
	// logs are the last that were read, which outlive their pods. The keys are Containers.
	logs sync.Map
}

// Snapshot returns a Source that reads each object at most once, and only on demand.
func (c *Cluster) Snapshot(env health.Env) Source { return &snapshot{Cluster: c, env: env} }

type snapshot struct {
	*Cluster
	env       health.Env
	objects   oncemap.Map[object.Ref, *unstructured.Unstructured]
	kinds     oncemap.Map[schema.GroupKind, apis.Resource]
	workloads oncemap.Map[string, *object.Set]
}

// builtIn returns the collection of a kind that every cluster serves as v1.
func builtIn(kind schema.GroupKind, namespace string) kube.Collection {
	resource := kube.GuessResource(kind.WithVersion("v1"))
	// The user's rules are left out, so that none can cause a Secret's data to be fetched here.
	return kube.Collection{Resource: resource, Kind: kind.Kind, Namespace: namespace, MetadataOnly: new(health.Rules).Method(kind).Data}
}

func (s *snapshot) Get(ctx context.Context, ref object.Ref) (*unstructured.Unstructured, error) {
	return s.get(ctx, builtIn(ref.Kind, ref.Namespace), ref)
}

func (s *snapshot) get(ctx context.Context, col kube.Collection, ref object.Ref) (*unstructured.Unstructured, error) {
	return s.objects.Do(ref, func() (*unstructured.Unstructured, error) {
		obj, err := s.Conn.Get(ctx, col, ref.Name)
		if apierrors.IsForbidden(err) {
			// A wait needs only list and watch, so that may be all that was granted.
			found, _, listErr := s.Conn.List(ctx, col, kube.ByName(ref.Name))
			if listErr == nil {
				return cmp.Or(found...), nil
			}
		}
		if kube.ObjectNotFound(err, ref.Name) {
			err = nil
		}
		return obj, describeError(err)
	})
}

func (s *snapshot) Events(ctx context.Context, obj *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	// Events about an object that has no namespace go to the default one.
	col := builtIn(core("Event"), cmp.Or(obj.GetNamespace(), metav1.NamespaceDefault))
	col.MetadataOnly = false
	filter := kube.Filter{Fields: fields.SelectorFromSet(fields.Set{"involvedObject.uid": string(obj.GetUID()), "type": corev1.EventTypeWarning}).String()}
	events, _, err := s.Conn.ListSome(ctx, col, filter, maxEventsRead)
	return events, describeError(err)
}

// Log returns the end of a container's log. If the pod has gone, it returns what it read last.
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
	return "", describeError(err)
}

// readRun allows for a container that has started or stopped since its status was read.
func (c *Cluster) readRun(ctx context.Context, container Container) (string, error) {
	if container.Run != Ended {
		text, err := c.readLog(ctx, container, container.Run == Previous)
		if text != "" || err != nil {
			return text, err
		}
	}
	current, err := c.readLog(ctx, container, false)
	if err != nil {
		return "", err
	}
	// The kubelet keeps one dead container. So if there is a previous run by
	// now, the current one is new, and has not got to the crash yet.
	previous, err := c.readLog(ctx, container, true)
	if text := cmp.Or(previous, current); text != "" {
		return text, nil
	}
	return "", err
}

// readLog returns nothing if the container has had no such run, or if that has been cleaned up.
func (c *Cluster) readLog(ctx context.Context, container Container, previous bool) (string, error) {
	text, err := c.Conn.Log(ctx, container.Pod.Namespace, container.Pod.Name, container.Name, previous, logLines)
	// The kubelet answers 200 with this text when the runtime has cleaned the log up.
	if apierrors.IsBadRequest(err) || strings.HasPrefix(text, "unable to retrieve container logs for ") {
		return "", nil
	}
	return text, err
}

func describeError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(kube.Describe(err))
}
