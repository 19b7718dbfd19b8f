package hub

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

// longestRelist is the longest time between two lists while a watch fails.
const longestRelist = 5 * time.Second

// A Handler is called, from one goroutine, with what a watch sees. It may keep the objects.
type Handler struct {
	// OnList gets each list, or its error. There is one at the start, and one after each watch that has failed.
	OnList  func([]*unstructured.Unstructured, error)
	OnEvent func(watch.EventType, *unstructured.Unstructured)
}

// WatchWorks follows the member's Works until ctx ends.
func (h Hub) WatchWorks(ctx context.Context, handler Handler) {
	h.watch(ctx, h.works(), kube.Filter{}, handler)
}

// WatchMemberCluster follows the member's InternalMemberCluster until ctx ends.
func (h Hub) WatchMemberCluster(ctx context.Context, handler Handler) {
	h.watch(ctx, h.memberClusters(), kube.ByName(h.Member), handler)
}

func (h Hub) watch(ctx context.Context, col kube.Collection, filter kube.Filter, handler Handler) {
	loop := listwatch.Loop{
		Backoff: kube.Backoff{Longest: longestRelist},
		List: func(ctx context.Context, _ string) (string, error) {
			objects, version, err := h.Conn.List(ctx, col, filter)
			handler.OnList(objects, err)
			return version, err
		},
		Watch: func(ctx context.Context, version string) (string, error) {
			opts := listwatch.FollowOptions{RenewEarlyClose: true}
			return listwatch.Follow(ctx, listwatch.Objects(h.Conn, col, filter), version, opts, func(event watch.EventType, obj *unstructured.Unstructured) {
				if event != watch.Bookmark {
					handler.OnEvent(event, obj)
				}
			})
		},
	}
	loop.Run(ctx)
}
