// Package node stands in for the scheduler, the kubelet and a volume
// provisioner. It never runs a container: the names of a pod's images decide
// which of the kubelet's sequences its status goes through.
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

type subject int

const (
	podSubject subject = iota
	nodeSubject
	claimSubject
)

type task struct {
	subject subject
	cache.ObjectName
}

type simulator struct {
	client  kubernetes.Interface
	queue   workqueue.TypedRateLimitingInterface[task]
	pods    corelisters.PodLister
	nodes   corelisters.NodeLister
	claims  corelisters.PersistentVolumeClaimLister
	classes storagelisters.StorageClassLister
	states  store
	pace    pace
	// logPort is where the API server asks for logs.
	logPort int32
}

// Options choose how the node behaves.
type Options struct {
	// BackOff is the first step of the back-off, DefaultBackOff if zero. Its
	// cap and the node's own delays scale with it.
	BackOff time.Duration
}

// Start registers the node and returns once it takes pods. The channel closes
// when it has stopped, after ctx ends.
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
		pace:    pace(cmp.Or(opts.BackOff, DefaultBackOff)),
		queue:   workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[task](10*time.Millisecond, time.Second)),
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
	if err := s.offerStorage(ctx); err != nil {
		return nil, err
	}
	for subject, informer := range map[subject]cache.SharedIndexInformer{
		podSubject:   core.Pods().Informer(),
		nodeSubject:  core.Nodes().Informer(),
		claimSubject: core.PersistentVolumeClaims().Informer(),
	} {
		if _, err := informer.AddEventHandler(s.enqueue(subject)); err != nil {
			return nil, err
		}
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	pods, _ := s.pods.List(labels.Everything())
	s.states.resume(pods, s.pace)

	var running sync.WaitGroup
	for range workers {
		running.Go(func() { s.work(ctx) })
	}
	running.Go(func() { s.heartbeat(ctx) })
	stopped := make(chan struct{})
	go func() {
		<-ctx.Done()
		s.queue.ShutDown()
		running.Wait()
		close(stopped)
	}()
	return stopped, nil
}

func (s *simulator) enqueue(subject subject) cache.ResourceEventHandler {
	add := func(obj any) {
		if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
			s.queue.Add(task{subject, name})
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

func (s *simulator) work(ctx context.Context) {
	for {
		t, shutdown := s.queue.Get()
		if shutdown {
			return
		}
		if err := s.sync(ctx, t); err != nil && !apierrors.IsNotFound(err) {
			s.queue.AddRateLimited(t)
		} else {
			s.queue.Forget(t)
		}
		s.queue.Done(t)
	}
}

func (s *simulator) sync(ctx context.Context, t task) error {
	switch t.subject {
	case podSubject:
		return s.syncPod(ctx, t)
	case nodeSubject:
		return s.syncNode(ctx, t.Name)
	case claimSubject:
		return s.syncClaim(ctx, t.ObjectName)
	}
	return fmt.Errorf("unknown subject %d", t.subject)
}
