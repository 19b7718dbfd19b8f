// Package node simulates the scheduler, the kubelet and a volume provisioner.
// It never runs a container: the names of a pod's images decide which of the
// kubelet's sequences its status goes through.
package node

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	storagelisters "k8s.io/client-go/listers/storage/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

const (
	// Name is the Node that Start registers.
	Name = "sandbox"
	// Label marks the Nodes that are simulated. Creating another Node with
	// it adds capacity, as an autoscaler would.
	Label = "sandbox.upyet.dev/simulated"

	workers = 8
)

type resourceKind int

const (
	podKind resourceKind = iota
	nodeKind
	claimKind
)

type queueKey struct {
	kind resourceKind
	cache.ObjectName
}

type simulator struct {
	client  kubernetes.Interface
	queue   workqueue.TypedRateLimitingInterface[queueKey]
	pods    corelisters.PodLister
	nodes   corelisters.NodeLister
	claims  corelisters.PersistentVolumeClaimLister
	classes storagelisters.StorageClassLister
	states  store
	timing  timing
	// logPort is where the API server asks for logs.
	logPort int32
}

// Options choose how the node behaves.
type Options struct {
	// BackOff is the initial back-off, DefaultBackOff if zero. The maximum and the
	// node's own delays scale with it.
	BackOff time.Duration
}

// Start registers the node and returns once it accepts pods. The channel is
// closed when it has stopped, after ctx ends.
func Start(ctx context.Context, cfg *rest.Config, opts Options) (<-chan struct{}, error) {
	cfg = rest.CopyConfig(cfg)
	cfg.QPS, cfg.ContentType, cfg.UserAgent = -1, runtime.ContentTypeProtobuf, "upyet-sandbox-node"
	client, err := kubernetes.NewForConfig(cfg)
	if err != nil {
		return nil, err
	}
	factory := informers.NewSharedInformerFactory(client, 0)
	core := factory.Core().V1()
	s := &simulator{
		client:  client,
		timing:  timing(cmp.Or(opts.BackOff, DefaultBackOff)),
		queue:   workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[queueKey](10*time.Millisecond, time.Second)),
		pods:    core.Pods().Lister(),
		nodes:   core.Nodes().Lister(),
		claims:  core.PersistentVolumeClaims().Lister(),
		classes: factory.Storage().V1().StorageClasses().Lister(),
	}
	if err := s.serveLogs(ctx); err != nil {
		return nil, err
	}
	if err := s.register(ctx); err != nil {
		return nil, err
	}
	if err := s.ensureDefaultStorageClass(ctx); err != nil {
		return nil, err
	}
	for kind, informer := range map[resourceKind]cache.SharedIndexInformer{
		podKind:   core.Pods().Informer(),
		nodeKind:  core.Nodes().Informer(),
		claimKind: core.PersistentVolumeClaims().Informer(),
	} {
		if _, err := informer.AddEventHandler(s.enqueue(kind)); err != nil {
			return nil, err
		}
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	pods, _ := s.pods.List(labels.Everything())
	s.states.resume(pods, s.timing)

	var running sync.WaitGroup
	for range workers {
		running.Go(func() { s.runWorker(ctx) })
	}
	running.Go(func() { s.renewLeases(ctx) })
	stopped := make(chan struct{})
	go func() {
		<-ctx.Done()
		s.queue.ShutDown()
		running.Wait()
		close(stopped)
	}()
	return stopped, nil
}

func (s *simulator) enqueue(kind resourceKind) cache.ResourceEventHandler {
	add := func(obj any) {
		if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
			s.queue.Add(queueKey{kind, name})
		}
	}
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    add,
		UpdateFunc: func(_, obj any) { add(obj) },
		DeleteFunc: func(obj any) {
			if pod, ok := obj.(*corev1.Pod); ok {
				s.states.release(pod.UID)
			}
		},
	}
}

func (s *simulator) runWorker(ctx context.Context) {
	for {
		key, shutdown := s.queue.Get()
		if shutdown {
			return
		}
		if err := s.sync(ctx, key); err != nil && !apierrors.IsNotFound(err) {
			s.queue.AddRateLimited(key)
		} else {
			s.queue.Forget(key)
		}
		s.queue.Done(key)
	}
}

func (s *simulator) sync(ctx context.Context, key queueKey) error {
	switch key.kind {
	case podKind:
		return s.syncPod(ctx, key)
	case nodeKind:
		return s.syncNode(ctx, key.Name)
	case claimKind:
		return s.syncClaim(ctx, key.ObjectName)
	}
	return fmt.Errorf("unknown resource kind %d", key.kind)
}
